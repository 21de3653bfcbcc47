package ceedump

import (
	"fmt"
	"strings"
	"testing"

	"corestack/internal/report"
)

// These tests start with most of a budget spent, since a text that spends it all takes seconds to read.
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
		{name: "a single table at its limit", text: single, spent: budget{singleTableBytes: maxSingleTableBytes - len(single)}, wantFrames: 3},
		{name: "a single table past its limit", text: single, spent: budget{singleTableBytes: maxSingleTableBytes - len(single) + 1}, wantFrames: 2, wantExceeded: true},
		{name: "that limit is not for other tables", text: threeRows, spent: budget{singleTableBytes: maxSingleTableBytes + 1}, wantFrames: 3},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p := newParser()
			p.budget = test.spent
			p.readSections(test.text)
			text := p.result(joinAccounts(p.incidents, nil, nil), test.text)
			expectEqual(t, "frames", len(soleTraceback(t, text).Thread.Frames), test.wantFrames)
			if test.wantExceeded {
				expectWarnings(t, text, pastLimitWarning)
			} else {
				expectWarnings(t, text)
			}
		})
	}
}

func TestLimitOnAccounts(t *testing.T) {
	atLimit := strings.Repeat(sampleMessage(protection, "price"), maxAccounts)
	expectWarnings(t, readSample(t, atLimit))

	text := readSample(t, atLimit+sampleMessage(protection, "tax"))
	expectEqual(t, "tracebacks", summarize(text), []string{"price: CEE3204S S0C4"})
	expectWarnings(t, text,
		fmt.Sprintf("several-reports: only the first %d of %d conditions", maxAccounts, maxAccounts+1),
		unreadFailureWarning("one past that limit"))
}

func TestLimitOnLines(t *testing.T) {
	text := strings.Repeat("x\n", maxLines) + protection
	lines := plainLines(text)
	expectEqual(t, "lines", len(lines), maxLines)
	expectEqual(t, "the last line", lines[len(lines)-1], "x")
}

func TestAFailureThatLiesPastALimit(t *testing.T) {
	const isPastLimit = true
	expectFailure(t, nothingReadError(protection, isPastLimit), report.OverLimit, "only past the limit")
	expectFailure(t, nothingReadError("prose", isPastLimit), report.NotADump, "is not a core")
}

func TestLimitOnSigns(t *testing.T) {
	const stepAbends = "IEF450I SHOPJOB RUN - ABEND=S0C4 U0000\n"
	atLimit := sampleMessage(protection, "price") + strings.Repeat(stepAbends, maxSigns)
	expectWarnings(t, readSample(t, atLimit))
	expectWarnings(t, readSample(t, atLimit+stepAbends), unreadFailureWarning("more messages than can be compared"))
}
