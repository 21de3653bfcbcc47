package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"corestack/internal/report"
)

// TextOptions choose the form of a text report.
type TextOptions struct {
	// Raw gives every frame its line, with nothing folded, merged or shortened.
	Raw   bool
	Color bool
}

const (
	// labelWidth is the column where a frame's text starts.
	labelWidth = 6
	// maxListed bounds the names in a folded line, and the ids in a merged heading.
	maxListed = 8
)

type textWriter struct {
	palette
	out *bufio.Writer
	raw bool
	// frameText holds each distinct frame's line, less its number.
	frameText map[*report.Frame]string
}

// Text writes the report for people: the cause, the stacks, and then the warnings.
func Text(w io.Writer, r *report.Report, options TextOptions) error {
	t := &textWriter{
		palette: newPalette(options.Color),
		out:     bufio.NewWriterSize(w, bufferSize),
		raw:     options.Raw, frameText: map[*report.Frame]string{},
	}
	t.headline(r)
	if options.Raw {
		for i := range r.Threads {
			t.threads(&r.Threads[i])
		}
	} else {
		for _, group := range groupThreads(r.Threads) {
			t.threads(group...)
		}
	}
	if len(r.Warnings) > 0 {
		t.line("")
	}
	for _, warning := range r.Warnings {
		t.line(t.doubt.Sprint("warning:") + " " + Printable(warning.Message))
	}
	return t.out.Flush()
}

func (t *textWriter) line(text string) {
	t.out.WriteString(text)
	t.out.WriteByte('\n')
}

// threads writes one stack, which all of group have.
func (t *textWriter) threads(group ...*report.Thread) {
	thread := group[0]
	t.line("")
	t.line(t.heading.Sprint(heading(group)))
	spans := []span{{kind: shown, limit: len(thread.Frames)}}
	if !t.raw {
		spans = fold(thread.Frames)
	}
	for _, s := range spans {
		frames := thread.Frames[s.first:s.limit]
		switch s.kind {
		case shown:
			for i, frame := range frames {
				t.frame(s.first+i, frame)
			}
		case recursion:
			t.folded(s, fmt.Sprintf("%d more frames of recursion", len(frames)), frames)
		case startup:
			t.folded(s, fmt.Sprintf("%d start-up frames", len(frames)), frames)
		}
	}
	if thread.Stop == report.Outermost {
		t.remark(t.aside.Sprint("end of stack (outermost)"))
	} else {
		t.remark(t.doubt.Sprintf("stopped early (%s): %s", thread.Stop, Printable(thread.StopDetail)))
	}
}

// remark writes a line within a stack that is no frame.
func (t *textWriter) remark(text string) { t.line(strings.Repeat(" ", labelWidth) + text) }

func heading(group []*report.Thread) string {
	switch {
	case group[0].Crashed:
		return fmt.Sprintf("Thread %s (crashed)", group[0].ID)
	case len(group) == 1:
		return fmt.Sprintf("Thread %s", group[0].ID)
	}
	ids := make([]string, len(group))
	for i, thread := range group {
		ids[i] = string(thread.ID)
	}
	return fmt.Sprintf("Threads %s (%d with this stack)", shortList(ids), len(group))
}

func shortList(items []string) string {
	if len(items) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], ", "), len(items)-maxListed)
	}
	return strings.Join(items, ", ")
}

func (t *textWriter) folded(s span, summary string, frames []*report.Frame) {
	var names []string
	seen := map[string]bool{"": true}
	for _, frame := range frames {
		if !seen[frame.Function] {
			seen[frame.Function] = true
			names = append(names, Printable(frame.Function))
		}
	}
	if len(names) > 0 {
		summary += ": " + shortList(names)
	}
	// Folding must not hide that some of these frames are less than certain.
	doubt := ""
	if i := slices.IndexFunc(frames, func(f *report.Frame) bool { return f.Trust != report.Exact }); i >= 0 {
		doubt = " " + t.doubt.Sprintf("[%s]", frames[i].Trust)
	}
	label := fmt.Sprintf("#%d-%d", s.first, s.limit-1)
	t.line(fmt.Sprintf("%-*s %s%s", labelWidth-1, label, t.aside.Sprint(summary), doubt))
}

func (t *textWriter) frame(number int, frame *report.Frame) {
	text, known := t.frameText[frame]
	if !known {
		text = t.describe(frame)
		t.frameText[frame] = text
	}
	if frame.MayFollowGap {
		t.remark(t.doubt.Sprint("(frames may be missing here)"))
	}
	label := strconv.AppendInt(append(t.out.AvailableBuffer(), '#'), int64(number), 10)
	for label = append(label, ' '); len(label) < labelWidth; {
		label = append(label, ' ')
	}
	t.out.Write(label)
	t.line(text)
}

func (t *textWriter) describe(frame *report.Frame) string {
	text := frame.PC.String() + " in " + t.function.Sprint(Printable(cmp.Or(frame.Function, "??")))
	if frame.Line == 0 && frame.Offset != nil {
		text += "+" + frame.Offset.String()
	}
	text += t.source(frame)
	if t.raw && frame.File != "" {
		text += " from " + Printable(frame.Module)
	}
	if frame.Inlined {
		text += " " + t.aside.Sprint("(inlined)")
	}
	// A frame with no mark is exact.
	if how := fmt.Sprintf("[%s, %s]", frame.Method, frame.Trust); frame.Trust != report.Exact {
		text += " " + t.doubt.Sprint(how)
	} else if t.raw || frame.Method == report.BySignal {
		text += " " + t.aside.Sprint(how)
	}
	return text
}

// source says where a frame's code is: its file and line, or else its module.
func (t *textWriter) source(frame *report.Frame) string {
	switch {
	case frame.File != "":
		place := frame.File
		if t.raw {
			place = path.Join(frame.Directory, place)
		}
		if frame.Line != 0 {
			place += ":" + strconv.Itoa(frame.Line)
		}
		return " at " + t.place.Sprint(Printable(place))
	case frame.Function == "" && frame.ModuleAddress != nil && *frame.ModuleAddress != frame.PC:
		return " from " + Printable(frame.Module) + "+" + frame.ModuleAddress.String()
	case frame.Module != "":
		return " from " + Printable(frame.Module)
	}
	return ""
}
