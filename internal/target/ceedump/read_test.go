package ceedump

import (
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
)

const noConditionDoubt = "the text does not say which condition was raised"

func TestConditionBlock(t *testing.T) {
	const original = "\n      Original Condition:\n        "
	machineState := func(code, psw string) string {
		return "      Machine State:\n        ILC..... 0004    Interruption Code..... " + code + "\n        PSW..... " + psw + "\n"
	}
	tests := []struct {
		name, text string
		want       string
		wantReason *report.Address
		wantPC     *report.Address
		wantDoubt  string
	}{
		{name: "a current condition", text: sampleBlock(protection), want: "price: CEE3204S S0C4"},
		{name: "the original of an unhandled one", text: sampleBlock(unhandled + original + protection), want: "price: CEE3204S S0C4"},
		{name: "a current one that names a cause", text: sampleBlock("IBM0534S ONCODE=8094" + original + protection), want: "price: IBM0534S S0C4"},
		{name: "only an original", text: strings.Replace(sampleBlock(protection), "Current", "Original", 1), want: "price: CEE3204S S0C4"},
		{name: "unhandled, with no original", text: sampleBlock(unhandled), want: "price: CEE0198S", wantDoubt: noConditionDoubt},
		{name: "no message", text: sampleBlock(""), want: "price:", wantDoubt: noConditionDoubt},
		{name: "an empty block is left out", text: "Condition Information for a.c\n" + sampleBlock(protection) + "Condition Information for b.c\n", want: "price: CEE3204S S0C4"},
		{name: "no location", text: cutBefore(t, sampleBlock(protection), "Location:"), want: ": CEE3204S S0C4"},
		{
			name: "an abend", text: sampleBlock("CEE3250C The system or user abend U0042 R=0000001C was issued."),
			want: "price: CEE3250C U0042", wantReason: new(report.Address(0x1c)),
		},
		{
			name: "an abend with no reason", text: sampleBlock("CEE3250C The system or user abend S806 R=NULL was issued."),
			want: "price: CEE3250C S806",
		},
		{
			name: "a 31-bit machine state", text: sampleBlock(protection) + machineState("0011", "078D1400 A0001144"),
			want: "price: CEE3204S S0C4", wantReason: new(report.Address(0x11)), wantPC: new(report.Address(0x20001144)),
		},
		{
			name: "a 64-bit machine state", text: sampleBlock(protection) + machineState("0004", "0785240180000000 0000005000001144"),
			want: "price: CEE3204S S0C4", wantReason: new(report.Address(4)), wantPC: new(report.Address(0x50_0000_1144)),
		},
		{
			name: "an interruption code of another abend", text: sampleBlock(protection) + machineState("0007", "078D1400 A0001144"),
			want: "price: CEE3204S S0C4", wantPC: new(report.Address(0x20001144)),
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			traceback := soleTraceback(t, text)
			expectEqual(t, "traceback", summarize(text), []string{test.want})
			expectEqual(t, "reason", traceback.Crash.Reason, test.wantReason)
			expectEqual(t, "doubt", traceback.Doubt, test.wantDoubt)
			if test.wantPC != nil {
				expectEqual(t, "pc", soleFrame(t, text).PC, test.wantPC)
			}
			expectWarnings(t, text)
		})
	}
}

func TestAConditionBlockAloneGivesAFrame(t *testing.T) {
	wrapped := strings.NewReplacer("a protection", "a\n   protection", " Entry:", "\n   Entry:").Replace(sampleBlock(protection))
	text := readSample(t, wrapped)
	expectEqual(t, "frame", soleFrame(t, text), &report.Frame{
		Symbol: "price", Function: "price", Offset: new(report.Offset(0x40)), Method: report.ByReport, Trust: report.Exact,
		ZOSFrame: report.ZOSFrame{CompileUnit: "price.c", Statement: "17", DSA: new(report.Address(0x30000200)), CIB: 0x30000400},
	})
	expectEqual(t, "message", text.Tracebacks[0].Crash.Message, protectionText)
	expectEqual(t, "stop", text.Tracebacks[0].Thread.Stop, report.EndOfText)
}

func TestMessageLocation(t *testing.T) {
	inUnit := new(report.Offset(0x140))
	tests := []struct {
		name, location string
		wantOffset     *report.Offset
		wantEntry      *report.Address
		want           report.ZOSFrame
		wantArch       arch.Name
		wantWarnings   []string
	}{
		{
			name: "every part",
			location: "From compile unit price.c at entry point price at statement 17 at compile unit offset +00000140 " +
				"at entry offset +00000040 at address 20001140.",
			wantOffset: new(report.Offset(0x40)), wantEntry: new(report.Address(0x20001100)), wantArch: "s390",
			want: report.ZOSFrame{
				CompileUnit: "price.c", Statement: "17", CallInstruction: new(report.Address(0x20001140)), CompileUnitAddress: 0x20001000, CompileUnitOffset: inUnit,
			},
		},
		{
			name: "64-bit, with a negative offset",
			location: "From entry point price at compile unit offset +0000000020001140 at entry offset -0000000000000010 " +
				"at address 0000000020001140.",
			wantOffset: new(report.Offset(-0x10)), wantEntry: new(report.Address(0x20001150)), wantArch: "s390x",
			want: report.ZOSFrame{CallInstruction: new(report.Address(0x20001140))},
		},
		{
			name:     "no entry offset",
			location: "FROM ENTRY POINT price AT COMPILE UNIT OFFSET +00000140 AT ADDRESS 20001140.",
			wantArch: "s390",
			want:     report.ZOSFrame{CallInstruction: new(report.Address(0x20001140)), CompileUnitAddress: 0x20001000, CompileUnitOffset: inUnit},
		},
		{
			name:       "cut inside the address",
			location:   "From entry point price at compile unit offset +00000140 at entry offset +00000040 at address 2000",
			wantOffset: new(report.Offset(0x40)), want: report.ZOSFrame{CompileUnitOffset: inUnit}, wantWarnings: []string{cutLocationWarning},
		},
		{
			name: "only an entry offset", location: "From entry point price at entry offset +00000040 at address 20001140.",
			wantOffset: new(report.Offset(0x40)), wantEntry: new(report.Address(0x20001100)), wantArch: "s390",
			want: report.ZOSFrame{CallInstruction: new(report.Address(0x20001140))},
		},
		{name: "cut inside the statement", location: "From entry point price at statement 1", wantWarnings: []string{cutLocationWarning}},
		{
			name: "cut after the statement", location: "From entry point price at statement 17 at compile",
			want: report.ZOSFrame{Statement: "17"}, wantWarnings: []string{cutLocationWarning},
		},
		{
			name: "cut in the middle of a long offset", location: "From entry point price at compile unit offset +0000000020001140 at entry offset +00000000",
			wantWarnings: []string{cutLocationWarning},
		},
	}
	for _, test := range tests {
		for form, blank := range map[string]string{" on one line": " ", " wrapped at every blank": "\n    "} {
			t.Run(test.name+form, func(t *testing.T) {
				text := readSample(t, protection+"\n"+strings.ReplaceAll(test.location, " ", blank))
				f := soleFrame(t, text)
				expectEqual(t, "traceback", summarize(text), []string{"price: CEE3204S S0C4"})
				expectEqual(t, "offset", f.Offset, test.wantOffset)
				expectEqual(t, "entry", f.Entry, test.wantEntry)
				expectEqual(t, "fields", f.ZOSFrame, test.want)
				expectEqual(t, "arch", text.Dump.Arch, test.wantArch)
				expectWarnings(t, text, test.wantWarnings...)
			})
		}
	}
}

func TestWhichMessageALocationBelongsTo(t *testing.T) {
	tests := []struct {
		name, before        string
		wantID, wantMessage string
	}{
		{name: "the last before it", before: "IGZ0083W A warning.\n" + protection, wantID: "CEE3204S", wantMessage: protectionText},
		{name: "none", before: "No id here."},
		{name: "one too far back", before: "IGZ0083W " + strings.Repeat("word ", 200)},
		{
			name: "a long one is cut at a full stop", before: "IGZ0006S One. Two. " + strings.Repeat("word ", 110),
			wantID: "IGZ0006S", wantMessage: "One. Two.",
		},
		{
			name: "a long one is not cut inside a character", before: "IGZ0006S x" + strings.Repeat("é", 300),
			wantID: "IGZ0006S", wantMessage: "x" + strings.Repeat("é", 249),
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			crash := soleTraceback(t, readSample(t, sampleMessage(test.before, "price"))).Crash
			expectEqual(t, "id", crash.Condition, test.wantID)
			expectEqual(t, "message", crash.Message, test.wantMessage)
		})
	}
}

func TestSymptomDumpFields(t *testing.T) {
	tests := []struct {
		name, completion, psw string
		wantCode              string
		wantReason, wantCall  *report.Address
		wantPC                report.Address
		wantArch              arch.Name
	}{
		{
			name:       "the PSW is after a program check",
			completion: "SYSTEM COMPLETION CODE=0C7  REASON CODE=00000007", psw: "078D0000   A0001144  ILC 6  INTC 07",
			wantCode: "S0C7", wantReason: new(report.Address(7)), wantPC: 0x20001144, wantCall: new(report.Address(0x2000113e)), wantArch: "s390",
		},
		{
			name:       "the PSW is at a translation fault",
			completion: "SYSTEM COMPLETION CODE=0C4  REASON CODE=00000011", psw: "078D0000   A0001144  ILC 4  INTC 11",
			wantCode: "S0C4", wantReason: new(report.Address(0x11)), wantPC: 0x20001144, wantCall: new(report.Address(0x20001144)), wantArch: "s390",
		},
		{
			name:       "the ABEND macro",
			completion: "USER COMPLETION CODE=0042", psw: "078D0000   A0001144  ILC 2  INTC 0D",
			wantCode: "U0042", wantPC: 0x20001144, wantCall: new(report.Address(0x20001142)), wantArch: "s390",
		},
		{
			name:       "no instruction causes a time-out",
			completion: "SYSTEM COMPLETION CODE=322", psw: "078D0000   A0001144  ILC 2  INTC 01",
			wantCode: "S322", wantPC: 0x20001144, wantArch: "s390",
		},
		{
			name:       "a long PSW with no instruction length",
			completion: "SYSTEM COMPLETION CODE=0C1", psw: "07850001 80000000\n 00000050_00001144",
			wantCode: "S0C1", wantPC: 0x50_0000_1144, wantArch: "s390x",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, sampleSymptomDump(test.completion, test.psw))
			expectEqual(t, "frame", soleFrame(t, text), &report.Frame{
				PC: &test.wantPC, Module: "SHOP", ModuleAddress: new(report.Address(0x1144)), Method: report.ByReport, Trust: report.Exact,
				ZOSFrame: report.ZOSFrame{CallInstruction: test.wantCall},
			})
			expectEqual(t, "abend", text.Tracebacks[0].Crash.Code, test.wantCode)
			expectEqual(t, "reason", text.Tracebacks[0].Crash.Reason, test.wantReason)
			expectEqual(t, "arch", text.Dump.Arch, test.wantArch)
			expectEqual(t, "ASID", text.Dump.ASID, 0x2a)
			expectWarnings(t, text)
		})
	}
}

func TestASymptomDumpThatLacksSomething(t *testing.T) {
	whole := sampleSymptomDump("SYSTEM COMPLETION CODE=0C1", "078D0000   A0001144  ILC 2  INTC 01")
	tests := []struct {
		name, text, want string
	}{
		{name: "an unknown module", text: strings.Replace(whole, "NAME=SHOP", "NAME=UNKNOWN", 1), want: "?: S0C1"},
		{name: "cut before the module", text: cutBefore(t, whole, "ACTIVE"), want: "?: S0C1"},
		{name: "cut before the PSW", text: cutBefore(t, whole, "PSW"), want: ": S0C1"},
		{name: "what follows its end is not its own", text: strings.Replace(whole, " PSW", " END OF SYMPTOM DUMP\n PSW", 1), want: ": S0C1"},
		{name: "a code of zero is no failure", text: "USER COMPLETION CODE=0000\n" + cutBefore(t, whole, "PSW"), want: ": S0C1"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			expectEqual(t, "traceback", summarize(text), []string{test.want})
			expectEqual(t, "modules", text.Modules, nil)
		})
	}
}

func TestACutFieldOfASymptomDumpIsUnknown(t *testing.T) {
	whole := sampleSymptomDump("SYSTEM COMPLETION CODE=0C4  REASON CODE=00000011", "078D0000   A0001144  ILC 4  INTC 11")
	text := readSample(t, edited(whole, "CODE=00000011", "CODE=0000001", "INTC 11", "INTC 1", "OFFSET=00001144", "OFFSET=000011", "ASID=002A", "ASID=002"))
	expectEqual(t, "frame", soleFrame(t, text), &report.Frame{PC: new(report.Address(0x20001144)), Module: "SHOP", Method: report.ByReport, Trust: report.Exact})
	expectEqual(t, "reason", text.Tracebacks[0].Crash.Reason, nil)
	expectEqual(t, "ASID", text.Dump.ASID, 0)

	for _, psw := range []string{"07850001 80000000", "07850001 80000000 00000050", "078D0000   A00011"} {
		expectEqual(t, psw, summarize(readSample(t, sampleSymptomDump("SYSTEM COMPLETION CODE=0C4", psw))), []string{": S0C4"})
	}
}

func TestALocationWhoseLinesAreCut(t *testing.T) {
	text := readSample(t, protection+"\nFrom compile unit PRICE at entry point PRICE at sta\n17 at compile unit offset +00000140 at address 20001140.\n")
	f := soleFrame(t, text)
	expectEqual(t, "fields", entryFieldsOf(f), entryFields{Unit: "PRICE"})
	expectEqual(t, "offset", f.CompileUnitOffset, new(report.Offset(0x140)))
}
