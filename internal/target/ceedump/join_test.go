package ceedump

import (
	"strings"
	"testing"

	"corestack/internal/report"
)

var (
	protectionDump      = sampleSymptomDump("SYSTEM COMPLETION CODE=0C4  REASON CODE=00000004", "078D0000   A0001144  ILC 4  INTC 04")
	otherProtectionDump = sampleSymptomDump("SYSTEM COMPLETION CODE=0C4  REASON CODE=00000004", "078D0000   A0009990  ILC 4  INTC 04")
	leEndingDump        = sampleSymptomDump("USER COMPLETION CODE=4039 REASON CODE=00000000", "078D0000   8A000100  ILC 2  INTC 0D")
)

func TestWhichAccountsAreOfOneFailure(t *testing.T) {
	const inDump = "CEEHDSP price main: CEE3204S S0C4"
	dump := sampleCEEDUMP("SHOPJOB", protection)
	message := sampleMessage(protection, "price")
	tests := []struct {
		name, text string
		want       []string
	}{
		{name: "every kind of account", text: protectionDump + message + dump, want: []string{inDump}},
		{name: "a message after its dump", text: dump + message, want: []string{inDump}},
		{name: "a message names a table's condition", text: message + sampleTraceback, want: []string{inDump}},
		{name: "a message names a vague block's condition", text: message + sampleCEEDUMP("SHOPJOB", unhandled), want: []string{inDump}},
		{name: "a vague message", text: sampleMessage(unhandled, "price") + dump, want: []string{inDump}},
		{name: "a language's own id", text: sampleMessage("IBM0534S ONCODE=8094", "price") + dump, want: []string{inDump}},
		{name: "a name that was shortened", text: sampleMessage(protection, "pri...") + dump, want: []string{inDump}},
		{name: "a message with no entry offset", text: strings.Replace(message, "at entry offset\n          +00000040", "", 1) + dump, want: []string{inDump}},
		{name: "a repeated message", text: message + message, want: []string{"price: CEE3204S S0C4"}},
		{name: "a message with loose rows", text: message + sampleRow{number: 1, entry: "price", offset: "+00000040"}.String() + callRow(2, "main"), want: []string{"price main: CEE3204S S0C4"}},
		{name: "a repeated symptom dump", text: protectionDump + protectionDump, want: []string{"?: S0C4"}},
		{name: "a repeated symptom dump with its CEEDUMP", text: protectionDump + protectionDump + dump, want: []string{inDump}},

		{name: "another condition at the same place", text: sampleMessage(dataException, "price") + dump, want: []string{inDump, "price: CEE3207S S0C7"}},
		{name: "another routine", text: sampleMessage(protection, "tax") + dump, want: []string{inDump, "tax: CEE3204S S0C4"}},
		{name: "another entry offset", text: strings.Replace(message, "+00000040", "+00000044", 1) + dump, want: []string{inDump, "price: CEE3204S S0C4"}},
		{name: "another unit offset", text: strings.Replace(message, "+00000140", "+00000940", 1) + dump, want: []string{inDump, "price: CEE3204S S0C4"}},
		{name: "two messages", text: message + sampleMessage(protection, "tax"), want: []string{"price: CEE3204S S0C4", "tax: CEE3204S S0C4"}},
		{name: "a symptom dump of another abend", text: strings.Replace(protectionDump, "0C4", "0C1", 1) + dump, want: []string{inDump, "?: S0C1"}},
		{name: "a second symptom dump at another address", text: protectionDump + otherProtectionDump + dump, want: []string{inDump, "?: S0C4"}},
		{name: "two symptom dumps", text: protectionDump + otherProtectionDump, want: []string{"?: S0C4", "?: S0C4"}},
		{name: "LE's abend with no account from LE", text: protectionDump + leEndingDump, want: []string{"?: S0C4", "?: U4039"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			expectEqual(t, "tracebacks", summarize(text), test.want)
			if len(test.want) == 1 {
				expectWarnings(t, text)
			} else {
				expectWarnings(t, text, twoReportsWarning)
			}
		})
	}
}

func TestJoinedAccountsFillInEachOther(t *testing.T) {
	table := entryHeading + sampleRow{number: 1, entry: "price", offset: "+00000040", module: "SHOP", status: "Exception"}.String()
	text := readSample(t, protectionDump+sampleMessage(protection, "price")+table+sampleBlock(protection))
	expectEqual(t, "frame", soleFrame(t, text), &report.Frame{
		Symbol: "price", Function: "price", Offset: new(report.Offset(0x40)), Module: "SHOP", Entry: new(report.Address(0x20001100)),
		PC: new(report.Address(0x20001144)), ModuleAddress: new(report.Address(0x1144)), Method: report.ByReport, Trust: report.Exact,
		ZOSFrame: report.ZOSFrame{
			CompileUnit: "price.c", Statement: "17", CompileUnitAddress: 0x20001000, CallInstruction: new(report.Address(0x20001140)),
			DSA: new(report.Address(0x30000200)), CIB: 0x30000400, CompileUnitOffset: new(report.Offset(0x140)),
		},
	})
	expectEqual(t, "reason", text.Tracebacks[0].Crash.Reason, new(report.Address(4)))
}

func TestWhichFrameFailed(t *testing.T) {
	priceRow := func(number int, status string) string {
		return sampleRow{number: number, entry: "price", offset: "+00000040", status: status}.String()
	}
	recursion := entryHeading + callRow(1, "CEEHDSP") + priceRow(2, "Call")
	const addresses = addressHeading +
		"1 30000400 0A000000 0A000000 +00000010 20250304 CEL\n" +
		"2 30000300 20001100 20001000 +00000140 20250304 C/C++\n" +
		"3 30000200 20001100 20001000 +00000140 20250304 C/C++\n"
	block := sampleBlock(protection)
	blockInHandler := "Condition Information for CEEHDSP (DSA address 30000300)\nCurrent Condition:\n" + dataException + "\n"
	tests := []struct {
		name, text string
		want       string
		wantFrame  int
		wantGap    bool
	}{
		{name: "by its status alone", text: sampleTraceback, want: "CEEHDSP price main:", wantFrame: 1},
		{name: "in a recursion, by its status", text: recursion + priceRow(3, "Exception") + block, want: "CEEHDSP price price: CEE3204S S0C4", wantFrame: 2},
		{name: "in a recursion, by its DSA", text: recursion + priceRow(3, "Call") + addresses + block, want: "CEEHDSP price price: CEE3204S S0C4", wantFrame: 2},
		{
			name: "a block with no location, by its DSA", text: recursion + priceRow(3, "Call") + addresses + cutBefore(t, block, "Location:"),
			want: "CEEHDSP price price: CEE3204S S0C4", wantFrame: 2,
		},
		{name: "the oldest of nested conditions", text: sampleTraceback + blockInHandler + block, want: "CEEHDSP price main: CEE3204S S0C4", wantFrame: 1},
		{name: "a row that the table lacks", text: entryHeading + callRow(1, "CEEHDSP") + block, want: "CEEHDSP price: CEE3204S S0C4", wantFrame: 1, wantGap: true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			traceback := soleTraceback(t, text)
			_, faultFrame := traceback.Crash.First()
			expectEqual(t, "traceback", summarize(text), []string{test.want})
			expectEqual(t, "frame", faultFrame, test.wantFrame)
			expectEqual(t, "gap", traceback.Thread.Frames[faultFrame].MayFollowGap, test.wantGap)
		})
	}
}

func TestLEEndsAFailureWithAnAbendOfItsOwn(t *testing.T) {
	text := readSample(t, leEndingDump+sampleMessage(protection, "price"))
	expectEqual(t, "tracebacks", summarize(text), []string{"price: CEE3204S U4039"})
	first := text.Tracebacks[0]
	original, _ := first.Crash.First()
	expectEqual(t, "the thread's abend", first.Thread.Abend, "U4039")
	expectEqual(t, "the original abend", original.Code, "S0C4")
}
