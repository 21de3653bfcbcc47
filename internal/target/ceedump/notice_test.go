package ceedump

import (
	"strings"
	"testing"

	"corestack/internal/report"
)

// sampleConsoleMessage is for a call through a null pointer from SHOPMAIN+0x120.
const sampleConsoleMessage = `CEE0374C CONDITION = CEE3201S TOKEN = 00030C81 59C3C5C5 00000000
         WHILE RUNNING PROGRAM SHOPMAIN WHICH STARTS AT A0004000
         AT THE TIME OF INTERRUPT
         PSW     078D0000 80000002
         GPR C-F 00015A80 00025168 A0004120 00000000
`

// sampleListing fails at CVB R2,32(,R12), 0x14 past the entry point. D7C1E2E2 is storage that the report does not need.
const sampleListing = `1JOB SHOPLIST         STEP LOAD            TIME 070809   DATE 25126    ID = 000    CPUID = 000000000001       PAGE 0001
0COMPLETION CODE      SYSTEM = 0C7      REASON CODE = 00000007
0PSW AT ENTRY TO ABEND  078D0000 000A0020        ILC 4   INTC 0007
 CDE
     9AC100       NCDE 009AC200   RBP 00000000 NM OTHER      EPA 000B0000   XL/MJ 009AC120   USE 00010000   ATTR 09A0000
     9AC200       NCDE 00000000   RBP 009AC300 NM SHOPLOAD   EPA 000A0008   XL/MJ 009AC220   USE 00010000   ATTR 09A0000
1JOB SHOPLIST         STEP LOAD            TIME 070809   DATE 25126    ID = 000                              PAGE 0002
 XL
     9AC120   SZ 00000010   NO 00000001       80000100    000B0000
     9AC220   SZ 00000010   NO 00000001       80000100    000A0000
 REGS AT ENTRY TO ABEND
     REGS 8-15     00000000   00000000   00000000   00000000           000A0000   00000000   00000000   00000000
     REGS 0-7      00000000   00000000   00000000   00000000           00000000   00000000   00000000   00000000
     REGS 8-15     00000000   00000000   00000000   00000000           000A0000   00000000   00000000   00000000
 0A0000   07000700 07000700 07000700 07000700    07000700 07000700 07000700 4F20C020   *................................*
 0A0020   40404040 40404040 D7C1E2E2 00000000    00000000 00000000 00000000 00000000   *        PASS CEE3204S Not one...*
`

// facts is what a text of one failure says of it.
type facts struct {
	Summary     string
	Reason      *report.Address
	Job         string
	Occasion    report.Occasion
	Module      string
	InModule    *report.Address
	Unit        string
	InUnit      *report.Offset
	Statement   string
	MessageHead string
}

func factsOf(t *testing.T, text *Text, messageLength int) facts {
	traceback := soleTraceback(t, text)
	got := facts{Summary: summarize(text)[0], Reason: traceback.Crash.Reason, Job: text.Dump.Job, Occasion: text.Dump.Occasion}
	got.MessageHead = firstBytes(traceback.Crash.Message, messageLength)
	if frames := traceback.Thread.Frames; len(frames) > 0 {
		got.Module = frames[0].Module
		got.InModule = frames[0].ModuleAddress
		got.Unit = frames[0].CompileUnit
		got.InUnit = frames[0].CompileUnitOffset
		got.Statement = frames[0].Statement
	}
	return got
}

func TestEachKindOfMessageIsAReportByItself(t *testing.T) {
	address := func(value report.Address) *report.Address { return &value }
	offset := func(value report.Offset) *report.Offset { return &value }
	const fileError = "A logic error occurred for file RATES in program PRICE at relative location X'0366'. The status code was 42."
	tests := []struct {
		name, text string
		want       facts
	}{
		{name: "a severe message", text: subscriptRange + "\nother output.", want: facts{Summary: ": IGZ0006S", MessageHead: "The reference to table RATES was out of range."}},
		{name: "an old message for a program check", text: "CEE3207S The system detected a data exception.", want: facts{Summary: ": CEE3207S S0C7"}},
		{name: "a relative location", text: "IGZ0020S " + fileError, want: facts{Summary: "PRICE: IGZ0020S", Unit: "PRICE", InUnit: offset(0x366), MessageHead: fileError}},
		{
			name: "a block's location after its message", text: dataException + "\nProgram Unit: PRICE Entry: price Statement: 17 Offset: +00000040",
			want: facts{Summary: "price: CEE3207S S0C7", Unit: "PRICE", Statement: "17"},
		},
		{
			name: "IEF450I", text: "IEF450I $SHOP1 GO NIGHT - ABEND=S806 U0000 REASON=00000004 TIME=07.08.09",
			want: facts{Summary: ": S806", Reason: address(4), Job: "$SHOP1", Occasion: report.Occasion{Step: "GO", TimeOfDay: "07:08:09"}},
		},
		{name: "IEF450I for a step with no name", text: "IEF450I SHOP - ABEND S000 U0042", want: facts{Summary: ": U0042", Job: "SHOP"}},
		{name: "IEF450I, cut in its reason", text: "IEF450I SHOP - ABEND=S806 U0000 REASON=0000", want: facts{Summary: ": S806", Job: "SHOP"}},
		{name: "IEF450I, cut in its names", text: "IEF450I SHO", want: facts{Summary: ":"}},
		{name: "IEF450I, cut in its code", text: "IEF450I SHOP - ABEND=S000 U40", want: facts{Summary: ":", Job: "SHOP"}},
		{
			name: "IEF472I", text: "IEF472I SHOP RUN - COMPLETION CODE - SYSTEM=B37 USER=0000 REASON=00000008",
			want: facts{Summary: ": SB37", Reason: address(8), Job: "SHOP", Occasion: report.Occasion{Step: "RUN"}},
		},
		{
			name: "a transaction's abend", text: "DFHAC2206 07:08:09 CICSA Transaction SHOP has failed with abend AEI0. Resource backout was successful.\nWhat does DFHAC2206 mean?",
			want: facts{Summary: ": AEI0", Occasion: report.Occasion{Transaction: "SHOP", TimeOfDay: "07:08:09"}},
		},
		{
			name: "a transaction's user abend", text: "DFHAC2236 CICSA Transaction SHOP transaction number 12 abend 4038 in program PRICE term T1.",
			want: facts{Summary: ": U4038", Occasion: report.Occasion{Transaction: "SHOP"}},
		},
		{
			name: "a program check under CICS", text: "DFHSR0001 CICSA An abend (code 0C7/AKEA) has occurred at offset X'00000A12' in program PRICE.",
			want: facts{Summary: "?: S0C7", Module: "PRICE", InModule: address(0xa12)},
		},
		{name: "an offset that CICS lacks", text: "DFHSR0001 CICSA An abend (code 0C4/AKEA) has occurred at offset X'FFFFFFFF' in program PRICE.", want: facts{Summary: ": S0C4"}},
		{
			name: "Fault Analyzer's offset", text: "IDI0002I Module SHOP, program PRICE, offset X'3D4': Abend S0C4-X'11' (Translation Exception)",
			want: facts{Summary: "?: S0C4", Reason: address(0x11), Module: "SHOP", Unit: "PRICE", InUnit: offset(0x3d4)},
		},
		{
			name: "Fault Analyzer's line", text: "IDI0002I Module SHOP, program PRICE, source line # 31: CICS abend ASRA",
			want: facts{Summary: "?: ASRA", Module: "SHOP", Unit: "PRICE", Statement: "31"},
		},
		{name: "Fault Analyzer's module", text: "IDI0002I Module SHOP offset X'280': Abend U0042", want: facts{Summary: "?: U0042", Module: "SHOP", InModule: address(0x280)}},
		{
			name: "a symptom string", text: "RIDS/SHOP#L RIDS/PRICE AB/S00C4 PRCS/00000011\n AB/S00C4  System abend code: 00C4",
			want: facts{Summary: ": S0C4", Reason: address(0x11), MessageHead: "RIDS/SHOP#L RIDS/PRICE AB/S00C4 PRCS/00000011"},
		},
		{
			name: "a listing", text: "JOB SHOP STEP RUN TIME 070809 DATE 25126 ID = 000\nCOMPLETION CODE USER = 0042\n" +
				"PSW AT ENTRY TO ABEND 078D0000 A0001144 ILC 02 INTC 000D\nPSW MODULE ADDRESS = 00000000_20000000 OFFSET = 00001144\nNAME=SHOP",
			want: facts{Summary: "?: U0042", Job: "SHOP", Occasion: report.Occasion{Step: "RUN", Time: "2025-05-06T07:08:09"}, Module: "SHOP", InModule: address(0x1144)},
		},
	}
	for _, test := range tests {
		forms := map[string]string{
			"":                    test.text + "\n",
			" wrapped":            strings.ReplaceAll(test.text, " ", "\n") + "\n",
			" in EBCDIC":          string(inEBCDIC(test.text + "\n")),
			" in a log":           eachLine("one\n"+test.text+"\n", func(line string) string { return "07.08.09 JOB00001  " + line + "\r" }),
			" with ASA's control": eachLine(test.text, func(line string) string { return "0" + line }),
		}
		for form, saved := range forms {
			t.Run(test.name+form, func(t *testing.T) {
				text := readSample(t, saved)
				expectEqual(t, "facts", factsOf(t, text, len(test.want.MessageHead)), test.want)
				expectWarnings(t, text)
			})
		}
	}
}

func TestAnOldListing(t *testing.T) {
	findings := findingsOf(t, readSample(t, sampleListing))
	expectEqual(t, "failures", len(findings.Failures), 1)
	f := findings.Threads[0].Frames[0]
	expectEqual(t, "module", f.Module, "SHOPLOAD")
	expectEqual(t, "offset", f.Offset, new(report.Offset(0x14)))
	expectEqual(t, "offset in the module", f.ModuleAddress, new(report.Address(0x20)))
	expectEqual(t, "operands", findings.Failures[0].Crash.Operands, []report.Operand{{Address: 0xa0020, Length: 8, Bytes: "4040404040404040", NotPacked: report.IsBlanks}})
}

func TestAnAddressOutsideTheRoutineIsAFrameOfItsOwn(t *testing.T) {
	const wildMessage = "CEE3201S The system detected an operation exception (System Completion Code=0C1).\n" +
		"From compile unit SHOPMAIN at entry point SHOPMAIN at compile unit offset -20004000 at entry offset -20004000 at address 00000000.\n" +
		"Possible Bad Branch:  Statement: 31  Offset: +0000011E\n"
	inLibrary := edited(sampleConsoleMessage, "CEE3201S", "CEE3204S", "80000002", "8A000100")
	tests := []struct {
		name, text string
		want       string
		wantKind   report.Kind
		wantPC     *report.Address
		wantOffset *report.Offset
	}{
		{name: "on the console", text: sampleConsoleMessage, want: "? SHOPMAIN: CEE3201S S0C1", wantKind: report.BadCall, wantPC: new(report.Address(0x20004120))},
		{name: "with a stale R14", text: edited(sampleConsoleMessage, "A0004120", "8A000000"), want: "? SHOPMAIN: CEE3201S S0C1", wantKind: report.BadCall},
		{name: "in code with no frame", text: inLibrary, want: "? SHOPMAIN: CEE3204S S0C4", wantKind: report.BadAccess, wantPC: new(report.Address(0x20004120))},
		{
			name: "inside the routine", text: edited(inLibrary, "8A000100", "A0004200"),
			want: "SHOPMAIN: CEE3204S S0C4", wantKind: report.BadAccess, wantPC: new(report.Address(0x20004200)),
		},
		{name: "in a message", text: wildMessage, want: "? SHOPMAIN: CEE3201S S0C1", wantKind: report.IllegalInstruction, wantOffset: new(report.Offset(0x11e))},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			expectEqual(t, "traceback", summarize(text), []string{test.want})
			failure := findingsOf(t, text).Failures[0]
			blamed := failure.Thread.Frames[*failure.Crash.Frame]
			expectEqual(t, "kind", failure.Crash.Kind, test.wantKind)
			expectEqual(t, "blamed", blamed.Symbol, "SHOPMAIN")
			expectEqual(t, "pc", blamed.PC, test.wantPC)
			expectEqual(t, "offset", blamed.Offset, test.wantOffset)
		})
	}
}

func TestAWarningIsNeverTheFailure(t *testing.T) {
	const warning = "IGZ0201W A file attribute mismatch was detected."
	related := []report.Message{{ID: "IGZ0201W", Text: "A file attribute mismatch was detected."}}
	failure := sampleMessage(subscriptRange, "price")
	tests := []struct {
		name, text  string
		wantRelated []report.Message
	}{
		{name: "just before it", text: warning + "\n" + failure, wantRelated: related},
		{name: "with a location", text: sampleMessage(warning, "tax") + failure, wantRelated: related},
		{name: "long before it", text: warning + strings.Repeat("\noutput", maxMessageSpan) + failure},
		{name: "after it", text: failure + sampleMessage(warning, "tax")},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			expectEqual(t, "tracebacks", summarize(text), []string{"price: IGZ0006S"})
			expectEqual(t, "related", text.Tracebacks[0].Thread.RelatedMessages, test.wantRelated)
		})
	}
}

func TestMessagesWithNoTracebackJoinEachOther(t *testing.T) {
	const check = "DFHSR0001 CICSA An abend (code 0C7/AKEA) has occurred at offset X'00000A12' in program PRICE.\n"
	tests := []struct {
		name, text string
		want       string
	}{
		{name: "a step's two messages", text: "IEF450I SHOP RUN - ABEND=S806 U0000\nIEF472I SHOP RUN - COMPLETION CODE - SYSTEM=806 USER=0000\n", want: ": S806"},
		{name: "CICS's", text: check + "DFHAC2236 CICSA Transaction SHOP abend ASRA in program PRICE.\nDFHAC2206 CICSA Transaction SHOP failed with abend ASRA.\n", want: "?: S0C7"},
		{name: "LE's dump of a step's abend", text: leEndingDump + "IEF450I SHOP RUN - ABEND=S0C7 U0000\n", want: ": U4039"},
		{name: "LE says why it cannot start", text: "IGZ0011C Module IGZEINI was not a proper module.\n" + leDump("USER COMPLETION CODE=4093"), want: ": IGZ0011C U4093"},
		{
			name: "a fault in LE's handler", want: "? SHOPMAIN: CEE3201S U4087",
			text: "CEE3798I ATTEMPTING TO TAKE A DUMP FOR ABEND U4087 TO DATA SET: X\n" + sampleConsoleMessage +
				edited(sampleConsoleMessage, "CEE3201S", "CEE3204S") + "IEF450I SHOP RUN - ABEND=S000 U4087\n",
		},
		{name: "a message and its symptom dump", text: protection + "\n" + protectionDump, want: "?: CEE3204S S0C4"},
		{name: "a listing and its symptom dump", text: sampleListing + "SYSTEM COMPLETION CODE=0C7\nPSW AT TIME OF ERROR 078D0000 000A0020\n", want: "?: S0C7"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			expectEqual(t, "tracebacks", summarize(readSample(t, test.text)), []string{test.want})
		})
	}
}

func TestAFailureTakesItsJobOnlyFromAMessageThatMustBeItsOwn(t *testing.T) {
	const jobA, jobB = "IEF450I JOBA RUN - ABEND=S0C4 U0000\n", "IEF450I JOBB RUN - ABEND=S0C4 U0000\n"
	message := sampleMessage(protection, "price")
	expectEqual(t, "one of each", readSample(t, jobA+message).Dump.Job, "JOBA")
	expectEqual(t, "two jobs", readSample(t, jobA+jobB+message).Dump.Job, "")
	expectEqual(t, "two failures", readSample(t, jobA+message+sampleMessage(protection, "tax")).Dump.Job, "")
}

// A known list holds the signature of a CEEDUMP, which may or may not be saved with the job's log.
func TestOtherMessagesDoNotChangeWhatATracebackIsSignedBy(t *testing.T) {
	dump := sampleCEEDUMP("SHOPJOB", "IBM0534S ONCODE=8094 Protection exception")
	for _, log := range []string{"", protectionDump, "IEF450I SHOPJOB RUN - ABEND=S0C4 U0000\n", "IEF450I SHOPJOB RUN - ABEND=S000 U4038\n"} {
		failures := findingsOf(t, readSample(t, log+dump)).Failures
		expectEqual(t, "failures", len(failures), 1)
		fault, _ := failures[0].Crash.First()
		expectEqual(t, "the original abend", fault.Code, "")
		expectEqual(t, "kind", failures[0].Crash.Kind, report.OtherAbend)
	}
}
