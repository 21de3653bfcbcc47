package ceedump

import (
	"strings"
	"testing"

	"corestack/internal/ebcdic"
	"corestack/internal/report"
)

func TestWithoutSecrets(t *testing.T) {
	tests := []struct {
		name, text, want string
	}{
		{name: "a variable", text: "  HOME=/u/oper next", want: "  HOME=******* next\n"},
		{name: "values in quotes", text: `A="b c" _D1='e f'`, want: "A=***** _D1=*****\n"},
		{name: "a variable in a run-time option", text: `ENVAR("DB=prod")`, want: `ENVAR("DB=****")` + "\n"},
		{name: "a secret option", text: "shop --password=tulip --size=3", want: "shop --password=***** --size=3\n"},
		{name: "the system's own fields", text: "ABEND=S0C4 REASON=04 NAME=SHOP", want: "ABEND=S0C4 REASON=04 NAME=SHOP\n"},
		{name: "storage", text: "one\n+0000 20001000 A3A49389 |tuli|  \r\ntwo", want: "one\ntwo\n"},
		{name: "EBCDIC", text: string(inEBCDIC("CEE3DMP\nDB=prod\n")), want: "CEE3DMP\nDB=****\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, err := WithoutSecrets([]byte(test.text), 0, ebcdic.Default.Table())
			if err != nil {
				t.Fatal(err)
			}
			expectEqual(t, "text", got, test.want)
		})
	}
}

func TestWithoutSecretsGivesTheSameReport(t *testing.T) {
	original := protectionDump + otherProtectionDump + sampleCEEDUMP("SHOPJOB", protection) +
		"DB_USER=tulip\nIEF472I SHOPJOB NEXT - COMPLETION CODE - SYSTEM=B37 USER=0000\n"
	masked, err := WithoutSecrets([]byte(original), 0, ebcdic.Default.Table())
	if err != nil || strings.Contains(masked, "tulip") {
		t.Fatalf("got %q, %v; want a text without the variable's value", masked, err)
	}
	expectEqual(t, "result", readSample(t, masked), readSample(t, original))
}

func TestWithoutSecretsRefusesWhatItCannotDecode(t *testing.T) {
	_, err := WithoutSecrets(inEBCDIC("CEE3DMP DB=prod"), 0, ebcdic.Default.Table())
	expectFailure(t, err, report.Damaged, "lost the ends of its lines")
}
