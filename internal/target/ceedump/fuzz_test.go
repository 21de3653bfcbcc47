package ceedump

import (
	"testing"

	"corestack/internal/ebcdic"
	"corestack/internal/target"
)

// FuzzMessages reaches the readers faster than the fuzzer of the whole command does.
func FuzzMessages(f *testing.F) {
	for _, seed := range []string{
		badDataCEEDUMP, sampleListing, sampleConsoleMessage, protectionDump + sampleMessage(protection, "price") + leEndingDump,
		"IGZ0201W Odd.\nIGZ0020S Bad file in program PRICE at relative location X'0366'.\nIEF450I SHOP RUN - ABEND=S000 U4038 REASON=00000001\n",
		"DFHSR0001 A An abend (code 0C7/AKEA) has occurred at offset X'00000A12' in program P.\nDFHAC2236 A Transaction T abend ASRA in program P.\n",
		"IDI0002I Module M, program P, offset X'3D4': Abend S0C4-X'4'\nRIDS/M#L AB/S00C4 PRCS/00000011\nCEE3798I ATTEMPTING TO TAKE A DUMP FOR ABEND U4087\n",
		"DSA Addr Program Unit\n30000200 price.c 20001000 +00000140 pri\nprice 20001100 +00000040 17 SHOP Exce\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		p := newParser()
		p.masked = &maskedText{}
		text, err := p.read(sourceOf(data))
		if err != nil {
			return
		}
		findings, err := text.findings(target.Options{CodePage: ebcdic.Default, Details: target.Details{Registers: true, Explanations: true}})
		if err != nil {
			t.Fatal(err)
		}
		p.masked.withUsedStorage(text.Tracebacks)
		for _, failure := range findings.Failures {
			if crash := failure.Crash; crash != nil && crash.Frame != nil && *crash.Frame >= len(failure.Thread.Frames) {
				t.Errorf("frame %d is blamed, of %d", *crash.Frame, len(failure.Thread.Frames))
			}
		}
	})
}
