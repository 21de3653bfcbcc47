package render

import (
	"bufio"
	"io"
	"strings"

	"corestack/internal/report"
)

// TextOptions choose the form of a text report.
type TextOptions struct {
	// Raw gives every frame its line, with nothing folded, merged or shortened.
	Raw bool
	// Explain lists the files that were tried.
	Explain bool
	Color   bool
	// Brief lists the bugs of a batch without their reports.
	Brief bool
}

const (
	// labelWidth is the column where a frame's text starts.
	labelWidth = 6
	// maxListed bounds the names in a folded line, and the ids in a merged heading.
	maxListed = 8
	// maxMachinery bounds those of the frames that report a failure.
	maxMachinery = 3
	// maxName is the most characters of a name that are shown, unless raw.
	maxName = 300
)

type textWriter struct {
	palette
	out          *bufio.Writer
	raw, explain bool
	// frames gives a frame's line, less its number.
	frames frameCache
}

func newTextWriter(w io.Writer, options TextOptions) *textWriter {
	return textWriterOn(bufio.NewWriterSize(w, bufferSize), options)
}

// newSpeller returns a writer for the methods that return their text. It has no output.
func newSpeller() *textWriter { return textWriterOn(nil, TextOptions{}) }

func textWriterOn(out *bufio.Writer, options TextOptions) *textWriter {
	t := &textWriter{palette: newPalette(options.Color), out: out, raw: options.Raw, explain: options.Explain}
	t.frames = newFrameCache(func(frame *report.Frame) string { return inert(t.describe(frame)) })
	return t
}

// Text writes the report for people: the cause, the stacks, and then the warnings.
func Text(w io.Writer, r *report.Report, options TextOptions) error {
	t := newTextWriter(w, options)
	t.report(r)
	return t.out.Flush()
}

// captured returns what write gives.
func captured(options TextOptions, write func(*textWriter)) string {
	const smallBuffer = 256 // a batch captures several texts for each bug
	var text strings.Builder
	t := textWriterOn(bufio.NewWriterSize(&text, smallBuffer), options)
	write(t)
	_ = t.out.Flush() // a builder takes everything
	return text.String()
}

func (t *textWriter) report(r *report.Report) {
	t.headline(r)
	t.otherFailures(r.OtherFailures)
	t.sourceLines(r)
	if t.raw {
		for i := range r.Threads {
			t.threads(r, &r.Threads[i])
		}
	} else {
		for _, group := range groupThreads(r.Threads) {
			t.threads(r, group...)
		}
	}
	t.goroutines(r)
	if r.Crash != nil && r.Crash.Original != nil && r.Crash.Original.Registers != nil {
		t.line("")
		t.line(t.heading.Sprint("Registers at the original fault"))
		t.registers(r.Crash.Original.Registers)
	}
	if t.explain {
		t.signatureReasons(r.Signature)
		t.attempts(r.Modules)
		t.sourceAttempts(r.Crash)
	}
	if len(r.Warnings) > 0 {
		t.line("")
	}
	t.warnings(r.Warnings)
}

func (t *textWriter) warnings(warnings []report.Warning) {
	for _, warning := range warnings {
		t.line(t.doubt.Sprint("warning:") + " " + Printable(warning.Message))
	}
}

func (t *textWriter) finish(warnings []report.Warning) error {
	t.warnings(warnings)
	return t.out.Flush()
}

func (t *textWriter) line(text string) {
	t.out.WriteString(inert(text))
	t.out.WriteByte('\n')
}
