package ceedump

import (
	"fmt"
	"strings"
	"testing"
)

func TestSignsOfFailuresThatWereNotRead(t *testing.T) {
	const cicsAbend = "DFHAC2236 Transaction SHOP abend ASRA\n"
	tests := []struct {
		name string
		// after follows a CEEDUMP of a protection exception.
		after string
		// want is empty if that failure explains every sign.
		want string
	}{
		{name: "the same message", after: protection},
		{name: "messages that pass a failure on", after: unhandled + "\nCEE0374C CONDITION=CEE3204S TOKEN=0\n"},
		{name: "a warning", after: "IGZ0083W The file was not opened."},
		{name: "an id that is only mentioned", after: "See CEE3207S."},
		{name: "the same abend", after: "IEF450I SHOPJOB RUN - ABEND=S0C4 U0000 REASON=00000004"},
		{name: "LE's own abend", after: "IEF450I SHOPJOB RUN - ABEND=S000 U4038 REASON=00000001"},
		{name: "one message from CICS", after: cicsAbend},

		{name: "another message", after: dataException, want: "CEE3207S"},
		{name: "a signal's message", after: "CEE5207E The signal SIGABRT was received.", want: "CEE5207E"},
		{name: "each is listed once", after: "IGZ0006S one\nIBM0534S two\nIGZ0006S three", want: "IGZ0006S, IBM0534S"},
		{name: "a system abend", after: "IEF450I SHOPJOB NEXT - ABEND=S806 U0000 REASON=00000004", want: "abend S806"},
		{name: "a user abend", after: "IEF450I SHOPJOB NEXT - ABEND S000 U0042", want: "abend U0042"},
		{name: "a step's system code", after: "IEF472I SHOPJOB NEXT - COMPLETION CODE - SYSTEM=B37 USER=0000", want: "abend SB37"},
		{name: "a step's user code", after: "IEF472I SHOPJOB NEXT - COMPLETION CODE - SYSTEM=000 USER=0016", want: "abend U0016"},
		{name: "more from CICS than there are failures", after: cicsAbend + cicsAbend, want: "DFHAC2236"},
		{name: "more from Fault Analyzer", after: "IDI0002I one\nIDI0002I two", want: "IDI0002I"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, sampleCEEDUMP("SHOPJOB", protection)+test.after+"\n")
			if test.want == "" {
				expectWarnings(t, text)
			} else {
				expectWarnings(t, text, unreadFailureWarning(test.want))
			}
		})
	}
}

func TestASymptomDumpDoesNotExplainLEsAbend(t *testing.T) {
	text := readSample(t, protectionDump+"IEF450I SHOPJOB NEXT - ABEND=S000 U4038\n")
	expectWarnings(t, text, unreadFailureWarning("abend U4038"))
}

func TestAMessageWithACutLocationIsUnread(t *testing.T) {
	cut := cutBefore(t, sampleMessage(protection, "tax"), "at compile unit offset")
	text := readSample(t, sampleCEEDUMP("SHOPJOB", protection)+cut)
	expectWarnings(t, text, cutLocationWarning, unreadFailureWarning("a message whose location is cut short"))
}

func TestAWarningListsOnlyTheFirstSigns(t *testing.T) {
	var ids []string
	for i := range maxListed + 5 {
		ids = append(ids, fmt.Sprintf("IGZ%04dS", i))
	}
	text := readSample(t, sampleCEEDUMP("SHOPJOB", protection)+strings.Join(ids, " failed\n"))
	expectWarnings(t, text, unreadFailureWarning(strings.Join(ids[:maxListed], ", ")))
}
