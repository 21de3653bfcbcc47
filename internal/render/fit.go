package render

import (
	"fmt"
	"strings"

	"corestack/internal/report"
)

// The readers of Markdown, JUnit, SARIF and HTML reject a file that is too large, or choke on it.
// So each of those formats has only so much room. It shows what matters most, and says what it has left out.

// room is what a format has for its entries.
type room struct{ entries, bytes int }

// fileRoom leaves enough for the other parts of a file of 10 MB.
var fileRoom = room{entries: 10_000, bytes: 8 << 20}

const (
	// These are in bytes, before a format escapes them.
	longestLine   = 1000
	longestReport = 256 << 10
	longestList   = 64 << 10
)

// entry is a bug or a failure.
type entry struct {
	bug     *report.Group
	failure *report.FailedDump
}

// entriesOf puts the new bugs first, and the known ones last.
func entriesOf(groups []report.Group, failed []report.FailedDump) []entry {
	var first, last []entry
	for i := range groups {
		if groups[i].Known {
			last = append(last, entry{bug: &groups[i]})
		} else {
			first = append(first, entry{bug: &groups[i]})
		}
	}
	for i := range failed {
		first = append(first, entry{failure: &failed[i]})
	}
	return append(first, last...)
}

// omissions are what did not fit.
type omissions struct {
	newBugs, failures, knownBugs int
	// tripsGate says that one of those is not accepted.
	tripsGate bool
	// shortened counts the bugs that are shown without their details.
	shortened int
}

// fit spells as many entries as there is room for in their short form, and then the first of those again in full.
// spell also returns the size that an entry takes in the output.
func fit[T any](entries []entry, r room, spell func(e entry, isFull bool) (T, int)) (shown []T, left omissions) {
	keptForDetails := r.bytes / 4
	free := r.bytes
	var sizes []int
	for _, e := range entries[:min(len(entries), r.entries)] {
		short, size := spell(e, false)
		if free-size < keptForDetails {
			break
		}
		free -= size
		shown = append(shown, short)
		sizes = append(sizes, size)
	}
	for _, e := range entries[len(shown):] {
		left.add(e)
	}
	for i, e := range entries[:len(shown)] {
		if e.bug == nil {
			continue
		}
		if left.shortened == 0 {
			full, size := spell(e, true)
			if growth := size - sizes[i]; growth <= free {
				free -= growth
				shown[i] = full
				continue
			}
		}
		left.shortened++
	}
	return shown, left
}

func (o *omissions) add(e entry) {
	switch {
	case e.bug == nil:
		o.failures++
	case e.bug.Known:
		o.knownBugs++
	default:
		o.newBugs++
	}
	o.tripsGate = o.tripsGate || e.bug == nil || !e.bug.Accepted
}

func (o omissions) entries() int { return o.newBugs + o.failures + o.knownBugs }

// sentence is empty if all is shown.
func (o omissions) sentence() string {
	var parts []string
	if o.newBugs > 0 {
		parts = append(parts, plural(o.newBugs, "new bug"))
	}
	if o.failures > 0 {
		parts = append(parts, plural(o.failures, "failure")+" that may hide a crash")
	}
	if o.knownBugs > 0 {
		parts = append(parts, plural(o.knownBugs, "known bug"))
	}
	if o.shortened > 0 {
		parts = append(parts, "the details of "+plural(o.shortened, "bug"))
	}
	if parts == nil {
		return ""
	}
	return "Not everything fits here. Left out: " + strings.Join(parts, ", ") + ". The text and JSON formats have it all."
}

// clipLine cuts a line to about this many bytes.
func clipLine(line string, size int) string {
	if len(line) <= size {
		return line
	}
	return strings.ToValidUTF8(line[:size], "") + "..."
}

// clipText cuts whole lines to about this many bytes. No line takes more than a small share, so that a long message leaves room for the stack.
func clipText(text string, size int) string {
	const shares = 16
	var kept strings.Builder
	leftOut := 0
	for line := range strings.Lines(text) {
		line = clipLine(strings.TrimSuffix(line, "\n"), size/shares) + "\n"
		if leftOut > 0 || kept.Len()+len(line) > size {
			leftOut++
		} else {
			kept.WriteString(line)
		}
	}
	if leftOut > 0 {
		fmt.Fprintf(&kept, "(%s did not fit here; the text and JSON formats have it all)\n", plural(leftOut, "further line"))
	}
	return kept.String()
}

// clipList keeps about this many bytes of a list, and ends it with a count of the rest.
func clipList(lines []string, size int) (kept []string) {
	const markupSize = 20
	for i, line := range lines {
		line = clipLine(line, longestLine)
		size -= len(line) + markupSize
		if size < 0 {
			return append(kept, fmt.Sprintf("and %d more, which did not fit here", len(lines)-i))
		}
		kept = append(kept, line)
	}
	return kept
}

func warningLines(t *report.Triage) (lines []string) {
	for _, warning := range ownWarnings(t) {
		lines = append(lines, Printable(warning.Message))
	}
	return lines
}

func failureLines(t *report.Triage) (lines []string) {
	for _, f := range t.Failed {
		lines = append(lines, failureText(f))
	}
	return lines
}

// bugText is a bug's dumps and its report, in about this many bytes. Many dumps leave room for the report.
func bugText(g *report.Group, mostDumps, size int) string {
	dumps := clipText(groupText(g, mostDumps), size/4)
	return dumps + "\n" + clipText(plainText(g.Report, TextOptions{}), size-len(dumps))
}
