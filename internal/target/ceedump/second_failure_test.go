package ceedump

import (
	"slices"
	"strings"
	"testing"

	"corestack/internal/report"
)

// A second failure in a text must become a crash of its own, and one failure must stay one however often it is told.

const (
	subscriptRange = "IGZ0006S The reference to table RATES was out of range."
	systemAbend    = "CEE3250C The system or user abend S806 R=00000004 was issued."

	// These are the summaries of sampleCEEDUMP and sampleMessage for a protection exception.
	protectionInDump    = "CEEHDSP price main: CEE3204S S0C4"
	protectionInMessage = "price: CEE3204S S0C4"
)

// edited replaces each old text with the new one that follows it.
func edited(text string, oldAndNew ...string) string {
	return strings.NewReplacer(oldAndNew...).Replace(text)
}

// leDump is the symptom dump of an abend that LE issues from its own module.
func leDump(completion string) string {
	return edited(sampleSymptomDump(completion, "078D0000   8A001144  ILC 2  INTC 0D"), "NAME=SHOP", "NAME=CEEPLPKA")
}

// raisedForCaller shows a library raising a condition for "price", as COBOL's does.
var raisedForCaller = entryHeading + callRow(1, "CEEHDSP") +
	sampleRow{number: 2, entry: "CEEHSGLT", offset: "+0000005C", status: "Exception"}.String() +
	sampleRow{number: 3, entry: "price", offset: "+00000040"}.String()

func raisedBlock(message string) string {
	return edited(sampleBlock(message), "Unit: price.c Entry: price Statement: 17 Offset: +00000040", "Unit: Entry: CEEHSGLT Statement: Offset: +0000005C")
}

func TestASecondFailureBecomesACrash(t *testing.T) {
	message := sampleMessage(protection, "price")
	dump := sampleCEEDUMP("SHOPJOB", protection)
	taxBlock := edited(sampleBlock(dataException), "price", "tax", "30000200", "40000200")
	inMain := edited(sampleMessage(dataException, "main"),
		"price.c", "shop.c", "statement 17", "statement 5", "+00000140", "+00000080", "+00000040", "+00000080", "20001140", "20000080")
	tests := []struct {
		name, text string
		want       []string
	}{
		{
			name: "another abend at one place", text: sampleMessage(systemAbend, "price") + sampleMessage(edited(systemAbend, "S806", "S913"), "price"),
			want: []string{"price: CEE3250C S806", "price: CEE3250C S913"},
		},
		{
			name: "another reason", text: sampleMessage(systemAbend, "price") + sampleMessage(edited(systemAbend, "04", "0C"), "price"),
			want: []string{"price: CEE3250C S806", "price: CEE3250C S806"},
		},
		{name: "an id of another facility", text: message + sampleMessage(subscriptRange, "price"), want: []string{protectionInMessage, "price: IGZ0006S"}},
		{
			name: "PL/I's id for another program check", text: message + sampleMessage("IBM0537S ONCODE=8097 Data exception", "price"),
			want: []string{protectionInMessage, "price: IBM0537S S0C7"},
		},
		{name: "a longer name", text: message + sampleMessage(protection, "price_all"), want: []string{protectionInMessage, "price_all: CEE3204S S0C4"}},
		{name: "another unit", text: message + edited(message, "price.c", "oldprice.c"), want: []string{protectionInMessage, protectionInMessage}},
		{name: "another address", text: message + edited(message, "20001140", "30001140"), want: []string{protectionInMessage, protectionInMessage}},
		{name: "another statement", text: dump + edited(message, "statement 17", "statement 71"), want: []string{protectionInDump, protectionInMessage}},
		{
			name: "a routine with no name", text: cutBefore(t, sampleTraceback, addressHeading) + sampleBlock(protection) + sampleMessage(protection, noName),
			want: []string{protectionInDump, "?: CEE3204S S0C4"},
		},
		{
			name: "a name after a routine with none", text: sampleMessage(protection, noName) + edited(message, "20001140", "30001140"),
			want: []string{"?: CEE3204S S0C4", protectionInMessage},
		},

		{name: "a symptom dump at another address", text: message + otherProtectionDump, want: []string{protectionInMessage, "?: S0C4"}},
		{name: "a symptom dump in another module", text: dump + edited(protectionDump, "SHOP", "OTHER"), want: []string{protectionInDump, "?: S0C4"}},
		{name: "a symptom dump in another address space", text: dump + edited(protectionDump, "002A", "003B"), want: []string{protectionInDump, "?: S0C4"}},
		{name: "two modules at one address", text: protectionDump + edited(protectionDump, "SHOP", "OTHER"), want: []string{"?: S0C4", "?: S0C4"}},
		{name: "LE fails to start", text: message + leDump("USER COMPLETION CODE=4093"), want: []string{protectionInMessage, "?: U4093"}},
		{
			name: "a program issues LE's code", text: message + edited(leDump("USER COMPLETION CODE=4038"), "CEEPLPKA", "OTHER"),
			want: []string{protectionInMessage, "?: U4038"},
		},
		{name: "an ending in another address space", text: dump + edited(leEndingDump, "002A", "003B"), want: []string{protectionInDump, "?: U4039"}},
		{
			name: "a second ending", text: message + leEndingDump + edited(leEndingDump, "SEQ=00001", "SEQ=00002"),
			want: []string{"price: CEE3204S U4039", "?: U4039"},
		},
		{
			name: "an ending that either failure may have had", text: leEndingDump + message + sampleMessage(dataException, "tax"),
			want: []string{protectionInMessage, "tax: CEE3207S S0C7"},
		},
		{
			name: "an ending in the second failure's address space", text: edited(dump, "002A", "003B") + sampleCEEDUMP("NEXTJOB", dataException) + leEndingDump,
			want: []string{protectionInDump, "CEEHDSP price main: CEE3207S U4039"},
		},
		{
			name: "an ending after a snapshot", text: samplePageHeading("Snapshot", "SHOPJOB", 1) + entryHeading + callRow(1, "wait") + leEndingDump,
			want: []string{"?: U4039", "wait"},
		},

		{name: "two blocks", text: sampleBlock(protection) + taxBlock, want: []string{protectionInMessage, "tax: CEE3207S S0C7"}},
		{name: "two blocks at one place", text: sampleBlock(protection) + sampleBlock(dataException), want: []string{protectionInMessage, "price: CEE3207S S0C7"}},
		{name: "a block of another stack", text: sampleTraceback + sampleBlock(protection) + taxBlock, want: []string{protectionInDump, "tax: CEE3207S S0C7"}},
		{
			name: "a second block with no location", text: sampleBlock(protection) + cutBefore(t, taxBlock, "Location:"),
			want: []string{protectionInMessage, ": CEE3207S S0C7"},
		},
		{name: "a message at a row that only calls", text: sampleTraceback + inMain + message, want: []string{protectionInDump, "main: CEE3207S S0C7"}},
		{
			name: "another condition than the library raised", text: raisedForCaller + raisedBlock(subscriptRange) + message,
			want: []string{"CEEHDSP CEEHSGLT price: IGZ0006S", protectionInMessage},
		},
		{
			name: "loose rows after a finished table",
			text: sampleTraceback + message + sampleRow{number: 7, entry: "tax", offset: "+00000020", status: "Exception"}.String(),
			want: []string{protectionInDump, "tax:"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			expectEqual(t, "tracebacks", summarize(text), test.want)
			isUnread := func(w report.Warning) bool { return w.Code == report.UnreadFailure }
			expectEqual(t, "warns of an unread failure", slices.ContainsFunc(text.Warnings, isUnread), false)
		})
	}
}

func TestASecondFailureWithFewFactsIsStillACrash(t *testing.T) {
	message := sampleMessage(protection, "price")
	dump := sampleCEEDUMP("SHOPJOB", protection)
	underCICS := edited(dump, "Job name: SHOPJOB", "Transaction ID: SHOP")
	rows := "1 tax +00000040 SHOP tax.c Exception\n2 main +00000080 SHOP shop.c Call\n"
	tests := []struct {
		name, first, second string
		want                string
	}{
		{name: "LE fails to start", first: message, second: "IEF450I OTHERJOB RUN - ABEND=S000 U4093 REASON=0000001C", want: ": U4093"},
		{name: "another job ends as LE ends one", first: dump, second: "IEF450I OTHERJOB RUN - ABEND=S000 U4038", want: ": U4038"},
		{name: "another step has the same abend", first: dump, second: "IEF450I SHOPJOB NEXT - ABEND=S0C4 U0000", want: ": S0C4"},
		{name: "two jobs have the same abend", first: message + "IEF450I JOBA RUN - ABEND=S0C4 U0000\n", second: "IEF450I JOBB RUN - ABEND=S0C4 U0000", want: ": S0C4"},
		{
			name: "a step ends twice", first: message + "IEF450I JOBA RUN - ABEND=S0C4 U0000\n",
			second: "IEF472I JOBA RUN - COMPLETION CODE - SYSTEM=000 USER=4038", want: ": U4038",
		},
		{name: "the same id with another abend", first: sampleMessage(systemAbend, "price"), second: edited(systemAbend, "S806", "U0042"), want: ": CEE3250C U0042"},
		{name: "the same id with another text", first: sampleMessage(subscriptRange, "price"), second: edited(subscriptRange, "RATES", "TAXES"), want: ": IGZ0006S"},
		{name: "more copies than failures", first: message + protection + "\n", second: protection, want: ": CEE3204S S0C4"},
		{name: "a block that lost its heading", first: sampleBlock(protection), second: "Original Condition:\n" + dataException, want: ": CEE3207S S0C7"},
		{name: "another condition on the console", first: message, second: "CEE0374C CONDITION=CEE3207S TOKEN=0", want: ": CEE3207S S0C7"},
		{name: "another program on the console", first: message, second: "CEE0374C CONDITION=CEE3204S TOKEN=0\n WHILE RUNNING PROGRAM OTHER", want: "OTHER: CEE3204S S0C4"},
		{name: "another CICS abend", first: message, second: "DFHAC2236 Transaction SHOP abend AEY9 in program price.", want: ": AEY9"},
		{name: "another CICS program", first: message, second: "DFHAC2236 Transaction OTHR abend ASRA in program OTHER.", want: ": ASRA"},
		{name: "one that is wrapped and cut", first: message, second: "DFHAC2236 Transaction OTHR abend\nASRA in program OTHER", want: ": ASRA"},
		{name: "another transaction", first: underCICS, second: "DFHAC2206 Transaction OTHR failed with abend ASRA.", want: ": ASRA"},
		{name: "another program check under CICS", first: message, second: "DFHAP0001 CICSA An abend (code 0C7/AKEA) has occurred", want: ": S0C7"},
		{name: "another abend from Fault Analyzer", first: message, second: "IDI0002I Module SHOP, program price: Abend S0C7", want: "?: S0C7"},
		{name: "another abend in a symptom string", first: message, second: "AB/S00C7", want: ": S0C7"},
		{
			name: "a symptom dump that cannot be read", first: message,
			second: "IEA995I SYMPTOM DUMP OUTPUT\nSYSTEM COMPLETION CODE=0C", want: ":",
		},
		{name: "rows after a symptom dump", first: protectionDump, second: rows, want: "tax main:"},
		{name: "rows after a CEEDUMP", first: dump, second: rows, want: "tax main:"},
		{name: "rows far from a message", first: message + strings.Repeat("output\n", shortMessageSize), second: rows, want: "tax main:"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			alone := readSample(t, test.first)
			expectWarnings(t, alone)
			both := readSample(t, test.first+test.second+"\n")
			expectEqual(t, "failures", len(both.Tracebacks), len(alone.Tracebacks)+1)
			expectEqual(t, "holds "+test.want, slices.Contains(summarize(both), test.want), true)
		})
	}
}

func TestOneFailureStaysOne(t *testing.T) {
	const stepAbends = "IEF450I SHOPJOB RUN GO - ABEND=S0C4 U0000 REASON=00000004\n"
	const stepCompletes = "IEF472I SHOPJOB RUN GO - COMPLETION CODE - SYSTEM=0C4 USER=0000 REASON=00000004\n"
	const onConsole = "CEE0374C CONDITION=CEE3204S TOKEN=0\n WHILE RUNNING PROGRAM price\n"
	message := sampleMessage(protection, "price")
	dump := sampleCEEDUMP("SHOPJOB", protection)
	dumpRequest := leDump("USER COMPLETION CODE=4039")
	longName := strings.Repeat("price", 20)
	tests := []struct {
		name, text string
		want       string
	}{
		{
			name: "a job's whole output",
			text: onConsole + dumpRequest + stepAbends + onConsole + dumpRequest + stepAbends + stepCompletes + message + dump,
			want: "CEEHDSP price main: CEE3204S U4039",
		},
		{
			name: "both of LE's abends", text: dumpRequest + leDump("USER COMPLETION CODE=4038") + "IEF450I SHOPJOB RUN - ABEND=S000 U4038\n" + dump,
			want: "CEEHDSP price main: CEE3204S U4039",
		},
		{name: "LE issues the abend again", text: leDump("SYSTEM COMPLETION CODE=0C4") + dump, want: protectionInDump},
		{
			name: "the system issues the abend in its own code",
			text: sampleSymptomDump("SYSTEM COMPLETION CODE=806  REASON CODE=00000004", "070C1000   81200000  ILC 2  INTC 0D") + sampleMessage(systemAbend, "price"),
			want: "price: CEE3250C S806",
		},
		{
			name: "a fault in a module that has no frame", text: edited(protectionDump, "SHOP", "HELPER", "OFFSET=00001144", "OFFSET=00000014") + dump,
			want: protectionInDump,
		},
		{name: "a module in a UNIX file", text: edited(protectionDump, "SHOP", "*PATHNAM") + dump, want: protectionInDump},
		{name: "an address with the mode bit", text: protectionDump + edited(message, "20001140", "A0001140") + dump, want: protectionInDump},
		{name: "a unit's whole path", text: edited(message, "price.c", "HOST:/u/shop/price.c") + dump, want: protectionInDump},
		{name: "a unit that lost its column", text: message + entryHeading + "1 price +00000040 SHOP fix7 Exception\n", want: protectionInMessage},
		{name: "a name that is cut with no mark", text: sampleMessage(protection, longName) + sampleMessage(protection, longName[:60]), want: longName + ": CEE3204S S0C4"},
		{name: "a routine with no name at the same address", text: sampleMessage(protection, noName) + dump, want: protectionInDump},
		{name: "a repeated block", text: sampleBlock(protection) + sampleBlock(protection), want: protectionInMessage},
		{
			name: "a promoted condition", text: message + sampleCEEDUMP("SHOPJOB", subscriptRange+"\nOriginal Condition:\n"+protection),
			want: "CEEHDSP price main: IGZ0006S",
		},
		{name: "a library's caller", text: sampleMessage(subscriptRange, "price") + raisedForCaller, want: "CEEHDSP CEEHSGLT price: IGZ0006S"},
		{
			name: "a library's caller, with a block that is wrapped elsewhere",
			text: sampleMessage(subscriptRange, "price") + raisedForCaller + raisedBlock(edited(subscriptRange, " table", "\n table")),
			want: "CEEHDSP CEEHSGLT price: IGZ0006S",
		},
		{name: "PL/I's message and the step's abend", text: stepAbends + sampleMessage("IBM0534S ONCODE=8094", "price"), want: "price: IBM0534S S0C4"},
		{
			name: "a transaction's messages",
			text: "DFHAP0001 CICSA An abend (code 0C4/AKEA) has occurred\nDFHAC2236 Transaction SHOP abend ASRA in program SHOPMAIN\n" +
				edited(dump, "Job name: SHOPJOB", "Transaction ID: SHOP"),
			want: protectionInDump,
		},
		{name: "LE's abend under CICS", text: sampleMessage(subscriptRange, "price") + "DFHAC2236 Transaction SHOP abend 4038 in program price\n", want: "price: IGZ0006S U4038"},
		{
			name: "a CICS abend that LE reports",
			text: sampleMessage(edited(systemAbend, "S806", "AEY9"), "price") + "DFHAC2236 Transaction SHOP abend AEY9 in program price\n",
			want: "price: CEE3250C",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			expectEqual(t, "tracebacks", summarize(text), []string{test.want})
			expectWarnings(t, text)
		})
	}
}

func TestEachFailureExplainsItsOwnJob(t *testing.T) {
	steps := "IEF450I JOBB RUN - ABEND=S0C4 U0000\nIEF450I JOBA RUN - ABEND=S000 U4038\n"
	text := readSample(t, steps+sampleCEEDUMP("JOBA", subscriptRange)+sampleCEEDUMP("JOBB", protection))
	expectWarnings(t, text, twoReportsWarning)
}
