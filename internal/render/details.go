package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"corestack/internal/report"
)

// sourceLines writes the lines around the frame to blame.
func (t *textWriter) sourceLines(r *report.Report) {
	if r.Crash == nil || r.Crash.Source == nil || r.Crash.Frame == nil || *r.Crash.Frame >= len(crashedFrames(r)) {
		return
	}
	source := r.Crash.Source
	blamed := crashedFrames(r)[*r.Crash.Frame]
	t.line("")
	width := len(strconv.Itoa(source.FirstLine + len(source.Lines) - 1))
	for i, line := range source.Lines {
		text := strings.TrimRight(fmt.Sprintf("%*d | %s", width, source.FirstLine+i, Printable(strings.ReplaceAll(line, "\t", "    "))), " ")
		if source.FirstLine+i == blamed.Line {
			t.line(t.heading.Sprint("  > " + text))
		} else {
			t.line(t.aside.Sprint("    " + text))
		}
	}
	if source.Unproved {
		t.line(t.aside.Sprint("    (from " + Printable(source.Path) + ", which is matched by its name)"))
	}
	switch {
	case source.Newer && blamed.IsScript():
		t.line(t.doubt.Sprint("    (this file is newer than the dump)"))
	case source.Newer:
		t.line(t.doubt.Sprint("    (this file is newer than the program)"))
	}
}

// registers writes as many to a line as fit in 80 columns.
func (t *textWriter) registers(list report.Registers) {
	const columns = 80 - labelWidth
	nameWidth, valueWidth := 0, 0
	for _, register := range list {
		nameWidth, valueWidth = max(nameWidth, len(register.Name)), max(valueWidth, len(register.Value.String()))
	}
	for row := range slices.Chunk(list, max(1, columns/(nameWidth+valueWidth+3))) {
		var text strings.Builder
		for _, register := range row {
			fmt.Fprintf(&text, "%s %-*v  ", t.aside.Sprintf("%-*s", nameWidth, Printable(register.Name)), valueWidth, register.Value)
		}
		t.remark(strings.TrimRight(text.String(), " "))
	}
}

// particulars writes what was asked for under a frame.
func (t *textWriter) particulars(p *report.Particulars) {
	if p.SP != nil {
		t.remark(t.aside.Sprintf("  sp %v; found by %s", p.SP, Printable(p.Explanation)))
	} else if p.Explanation != "" {
		t.remark(t.aside.Sprint("  found by " + Printable(p.Explanation)))
	}
	t.variables("arg  ", p.Arguments)
	t.variables("local", p.Locals)
}

func (t *textWriter) variables(label string, list []report.Variable) {
	for _, v := range list {
		t.remark("  " + t.aside.Sprint(label) + " " + t.assignment(v))
	}
}

func (t *textWriter) signatureReasons(s *report.Signature) {
	if s == nil || len(s.Explanation) == 0 {
		return
	}
	t.line("")
	t.line(t.heading.Sprint("Signature"))
	for _, reason := range s.Explanation {
		t.line(Printable(reason))
	}
}

// attempts writes what became of each path that was tried for each module.
func (t *textWriter) attempts(modules []report.Module) {
	if len(modules) > 0 {
		t.line("")
		t.line(t.heading.Sprint("Files"))
	}
	for _, m := range modules {
		t.line(fmt.Sprintf("%s: %s", Printable(m.Name), m.Match))
		t.outcomes(m.Tried)
	}
}

// sourceAttempts is attempts for the source of the frame to blame.
func (t *textWriter) sourceAttempts(crash *report.Crash) {
	if crash == nil || len(crash.SourcesTried) == 0 {
		return
	}
	t.line("")
	t.line(t.heading.Sprint("Sources"))
	t.outcomes(crash.SourcesTried)
}

func (t *textWriter) outcomes(attempts []report.Attempt) {
	for _, attempt := range attempts {
		t.line("  " + Printable(attempt.Path+": "+attempt.Outcome))
	}
}
