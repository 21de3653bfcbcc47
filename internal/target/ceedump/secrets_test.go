package ceedump

import (
	"strings"
	"testing"
)

func TestMaskLine(t *testing.T) {
	tests := []struct {
		name, text, want string
	}{
		{name: "a variable", text: "  HOME=/u/oper next", want: "  HOME=******* next"},
		{name: "values in quotes", text: `A="b c" _D1='e f'`, want: "A=***** _D1=*****"},
		{name: "a variable in a run-time option", text: `ENVAR("DB=prod")`, want: `ENVAR("DB=****")`},
		{name: "a secret option", text: "shop --password=tulip --size=3", want: "shop --password=***** --size=3"},
		{name: "the system's own fields", text: "ABEND=S0C4 REASON=04 NAME=SHOP ONCODE=8094", want: "ABEND=S0C4 REASON=04 NAME=SHOP ONCODE=8094"},
	}
	for _, test := range tests {
		expectEqual(t, test.name, maskLine(test.text), test.want)
	}
}

func TestAMaskedTextGivesTheSameReport(t *testing.T) {
	// A3A49389 spells "tuli".
	const secrets = "DB_USER=tulip\n+0000 20005000 A3A49389 |tuli|  \r\n"
	original := strings.Replace(badDataCEEDUMP, endMessage, secrets+endMessage, 1) + otherProtectionDump + sampleListing +
		sampleConsoleMessage + "IEF472I SHOPJOB NEXT - COMPLETION CODE - SYSTEM=B37 USER=0000\n"
	for name, saved := range map[string]string{"UTF-8": original, "EBCDIC": string(inEBCDIC(original))} {
		t.Run(name, func(t *testing.T) {
			p := newParser()
			p.masked = &maskedText{}
			text, err := p.read(sourceOf(saved))
			if err != nil {
				t.Fatal(err)
			}
			want := findingsOf(t, text)
			masked := p.masked.withUsedStorage(text.Tracebacks)
			for _, secret := range []string{"tuli", "A3A49389", "D7C1E2E2"} {
				expectEqual(t, "holds "+secret, strings.Contains(masked, secret), false)
			}
			got := findingsOf(t, readSample(t, masked))
			expectEqual(t, "threads", got.Threads, want.Threads)
			for i := range want.Failures {
				expectEqual(t, "crash", got.Failures[i].Crash, want.Failures[i].Crash)
			}
			expectEqual(t, "operands", len(got.Failures[0].Crash.Operands), 2)
		})
	}
}
