package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"corestack/internal/report"
)

// threads writes one stack, which all of group have.
func (t *textWriter) threads(r *report.Report, group ...*report.Thread) {
	thread := group[0]
	t.line("")
	t.line(t.heading.Sprint(Printable(heading(r, group))))
	t.registers(thread.Registers)
	t.stack(thread.Frames, blamedFrame(r), thread.Stop, thread.StopDetail)
}

// stack writes frames, and why they end. blamed may be nil.
func (t *textWriter) stack(all []*report.Frame, blamed *report.Frame, stop report.Stop, detail string) {
	spans := []span{{kind: shown, limit: len(all)}}
	var h hider
	if !t.raw && !t.explain {
		h = hiderOf(all, blamed)
	}
	if !t.raw {
		spans = fold(all, t.explain, h)
	}
	hidden := 0
	for _, s := range spans {
		frames := all[s.first:s.limit]
		switch s.kind {
		case shown:
			hidden += t.unfolded(all, s, h)
		case recursion:
			t.folded(s, fmt.Sprintf("%d more frames of recursion", len(frames)), h.visible(frames))
		case handling:
			t.folded(s, handlingSummary(frames), frames)
		case startup:
			t.folded(s, fmt.Sprintf("%d start-up frames", len(frames)), frames)
		}
	}
	if hidden > 0 {
		t.remark(t.aside.Sprintf("(and %s of the interpreter, which --raw shows)", plural(hidden, "frame")))
	}
	if stop == report.Outermost {
		t.remark(t.aside.Sprint(strings.TrimSuffix("end of stack (outermost): "+Printable(detail), ": ")))
	} else {
		t.remark(t.doubt.Sprintf("stopped early (%s): %s", Printable(string(stop)), Printable(detail)))
	}
}

// unfolded writes a span's frames one by one, and counts those that it hides.
func (t *textWriter) unfolded(all []*report.Frame, s span, h hider) (hidden int) {
	for number := s.first; number < s.limit; number++ {
		frame := all[number]
		isFirstGuess := frame.Trust == report.Guessed && (number == 0 || all[number-1].Trust != report.Guessed)
		if isFirstGuess {
			t.remark(t.doubt.Sprint("(the frames from here on are guesses, and may be wrong)"))
		}
		if h.hides(frame) {
			hidden++
		} else {
			t.frame(number, frame)
		}
	}
	return hidden
}

func handlingSummary(frames []*report.Frame) string {
	if frames[0].DSAFormat != "" || frames[0].Method == report.ByReport {
		return fmt.Sprintf("%d frames of condition handling", len(frames))
	}
	var modules []string
	for _, frame := range frames {
		name := Printable(frame.Module)
		if frame.Role != report.Trampoline && !slices.Contains(modules, name) {
			modules = append(modules, name)
		}
	}
	return fmt.Sprintf("%d frames in %s", len(frames), strings.Join(modules, " and "))
}

// remark writes a line within a stack that is no frame.
func (t *textWriter) remark(text string) { t.line(strings.Repeat(" ", labelWidth) + text) }

func heading(r *report.Report, group []*report.Thread) string {
	first := group[0]
	remarks := zosRemarks(first)
	if first.WaitsFor != nil {
		remarks = slices.Insert(remarks, 0, waitRemark(sharedWait(group)))
	}
	if isStall(r) && len(group) == 1 && first.ID == r.Crash.Thread {
		remarks = slices.Insert(remarks, 0, "stuck")
	} else if first.Crashed {
		remarks = slices.Insert(remarks, 0, "crashed")
	}
	name := threadName(first.ID)
	name = strings.ToUpper(name[:1]) + name[1:]
	switch {
	case len(group) == 1 && len(remarks) == 0:
		return name
	case len(group) == 1:
		return fmt.Sprintf("%s (%s)", name, strings.Join(remarks, ", "))
	}
	ids := make([]string, len(group))
	for i, thread := range group {
		ids[i] = string(thread.ID)
	}
	remarks = append(remarks, fmt.Sprintf("%d with this stack", len(group)))
	return fmt.Sprintf("Threads %s (%s)", shortList(ids), strings.Join(remarks, ", "))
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
			names = append(names, t.shortened(frame.Function))
		}
	}
	// The outer ones say what was reported; the inner ones only raise the signal.
	if isMachinery := s.kind == handling && frames[0].Method != report.ByReport && frames[0].DSAFormat == ""; isMachinery {
		names = names[max(0, len(names)-maxMachinery):]
	}
	if len(names) > 0 {
		summary += ": " + shortList(names)
	}
	// Folding must not hide that some of these frames are less than certain.
	doubt := ""
	if weakest := frames[len(frames)-1].Trust; weakest != report.Exact {
		doubt = " " + t.doubt.Sprintf("[%s]", Printable(string(weakest)))
	}
	label := fmt.Sprintf("#%d-%d", s.first, s.limit-1)
	t.line(fmt.Sprintf("%-*s %s%s", labelWidth-1, label, t.aside.Sprint(summary), doubt))
}

func (t *textWriter) frame(number int, frame *report.Frame) {
	text := t.frames.text(frame)
	if t.raw && frame.DSA != nil {
		text += " DSA " + frame.DSA.String() + " " + Printable(string(frame.DSAFormat))
	}
	switch {
	case frame.MayFollowGap && frame.Method == report.ByInterpreter:
		t.remark(t.doubt.Sprint("(the native frames that run these Python frames were not found)"))
	case frame.MayFollowGap && frame.Method != report.ByScan:
		t.remark(t.doubt.Sprint("(frames may be missing here)"))
	}
	label := strconv.AppendInt(append(t.out.AvailableBuffer(), '#'), int64(number), 10)
	for label = append(label, ' '); len(label) < labelWidth; {
		label = append(label, ' ')
	}
	if t.out.Write(append(append(label, text...), '\n')); frame.Particulars != nil {
		t.particulars(frame.Particulars)
	}
}
