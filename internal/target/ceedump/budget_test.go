package ceedump

import (
	"fmt"
	"strings"
	"testing"

	"corestack/internal/report"
)

// These tests start with most of a budget spent, since a text that spends it all takes seconds to read.
func readWithSpent(spent budget, text string) (*Text, error) {
	p := newParser()
	p.budget = spent
	return p.read(sourceOf(text))
}

func TestLimitsOnTables(t *testing.T) {
	const singleHeading = "DSA Addr Program Unit PU Addr PU Offset Entry E Addr E Offset Status\n"
	const singleLine = "30000100 shop.c 20000000 +00000080 main 20000000 +00000080 Call\n"
	const single = singleHeading + singleLine + singleLine + singleLine
	twoRows := entryHeading + callRow(1, "a") + callRow(2, "b")
	threeRows := twoRows + callRow(3, "c")
	tests := []struct {
		name, text   string
		spent        budget
		wantFrames   int
		wantExceeded bool
	}{
		{name: "rows at the limit", text: threeRows, spent: budget{rows: maxRows - 3}, wantFrames: 3},
		{name: "rows past the limit", text: threeRows, spent: budget{rows: maxRows - 2}, wantFrames: 2, wantExceeded: true},
		{name: "words at the limit", text: threeRows, spent: budget{words: maxWords - len(strings.Fields(threeRows))}, wantFrames: 3},
		{name: "words past the limit", text: threeRows, spent: budget{words: maxWords - len(strings.Fields(twoRows))}, wantFrames: 2, wantExceeded: true},
		{name: "a single table past the limit", text: single, spent: budget{rows: maxRows - 2}, wantFrames: 2, wantExceeded: true},
		{name: "lines at the limit", text: threeRows, spent: budget{lines: maxLines - 4}, wantFrames: 3},
		{name: "lines past the limit", text: threeRows, spent: budget{lines: maxLines - 3}, wantFrames: 2, wantExceeded: true},
		{name: "messages past the limit", text: twoRows + entryHeading + callRow(3, "c"), spent: budget{messages: maxMessages - 1}, wantFrames: 2, wantExceeded: true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text, err := readWithSpent(test.spent, test.text)
			if err != nil {
				t.Fatal(err)
			}
			expectEqual(t, "frames", len(soleTraceback(t, text).Thread.Frames), test.wantFrames)
			if test.wantExceeded {
				expectWarnings(t, text, pastLimitWarning)
			} else {
				expectWarnings(t, text)
			}
		})
	}
}

func TestEveryKindOfAccountPastTheLimitIsReportedAsUnread(t *testing.T) {
	for _, past := range []string{sampleMessage(protection, "tax"), sampleBlock(dataException), otherProtectionDump, "IEF450I A B - ABEND=S806 U0000\n"} {
		text, err := readWithSpent(budget{accounts: maxAccounts - 1}, sampleMessage(protection, "price")+past)
		if err != nil {
			t.Fatal(err)
		}
		expectEqual(t, "tracebacks", summarize(text), []string{protectionInMessage})
		expectWarnings(t, text,
			fmt.Sprintf("several-reports: only the first %d of %d conditions", maxAccounts, maxAccounts+1),
			unreadFailureWarning("one past that limit"))
	}
}

func TestAFailureThatLiesPastALimit(t *testing.T) {
	for _, text := range []string{protection + "\n", colouredMessage, callRow(1, "a")} {
		_, err := readWithSpent(budget{lines: maxLines}, text)
		expectFailure(t, err, report.OverLimit, "only past the limit")
	}
}

// The log is longer than the piece that is read at once, and than the reach of a comparison.
func TestEachFailureInALongLogIsJoinedToItsOwnMessages(t *testing.T) {
	const jobs = 3 * maxNeighbours
	var log strings.Builder
	for i := range jobs {
		job := fmt.Sprintf("JOB%d", i)
		atOwnStatement := strings.NewReplacer(" 17 ", fmt.Sprintf(" %d ", 10+i%90))
		log.WriteString("IEF450I " + job + " RUN - ABEND=S0C4 U0000 REASON=00000011\n")
		log.WriteString(atOwnStatement.Replace(sampleMessage(protection, "price") + sampleCEEDUMP(job, protection)))
	}
	text := readSample(t, log.String()+sampleMessage(dataException, "tax"))
	expectEqual(t, "failures", len(text.Tracebacks), jobs+1)
	for i, traceback := range text.Tracebacks[:jobs] {
		expectEqual(t, "job", traceback.Job, fmt.Sprintf("JOB%d", i))
		expectEqual(t, "reason", traceback.Crash.Reason, new(report.Address(0x11)))
	}
	expectEqual(t, "the last", summarize(text)[jobs], "tax: CEE3207S S0C7")
}

func TestAnAccountThatIsNotComparedIsAFailureOfItsOwn(t *testing.T) {
	message := func() *condition {
		return &condition{id: "CEE3204S", frame: newFrame("price")}
	}
	j := &joinedAccounts{comparisons: maxComparisons}
	j.addMessage(message())
	j.addMessage(message())
	expectEqual(t, "failures", len(j.incidents), 2)
}
