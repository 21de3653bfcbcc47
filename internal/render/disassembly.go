package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"corestack/internal/report"
)

// DisassemblyText writes what the function is, and then its instructions under their source lines.
func DisassemblyText(w io.Writer, d *report.Disassembly, options TextOptions) error {
	const widestBytes = 16
	t := newTextWriter(w, options)
	t.disassemblyHeading(d)
	bytesWidth := 0
	for _, inst := range d.Instructions {
		bytesWidth = max(bytesWidth, min(len(inst.Bytes), widestBytes))
	}
	offsetWidth := len(fmt.Sprintf("+%#x", uint64(d.End-d.Start)))
	for i := range d.Instructions {
		inst := &d.Instructions[i]
		if i == 0 || !inst.HasLineOf(d.Instructions[i-1]) {
			t.instructionSource(inst)
		}
		place := inst.Address.String()
		if d.Bounds != report.NoBounds {
			place += fmt.Sprintf(" %-*s", offsetWidth, "+"+(inst.Address-d.Start).String())
		}
		text := fmt.Sprintf("%s  %-*s  %s", place, bytesWidth, inst.Bytes, Printable(inst.Text))
		switch {
		case inst.Current:
			text = t.alarm.Sprint("=> " + text)
		case d.Address != nil && inst.Holds(*d.Address):
			text = t.heading.Sprint(" > " + text)
		default:
			text = "   " + text
		}
		t.line(text + t.target(inst))
	}
	return t.finish(d.Warnings)
}

func (t *textWriter) disassemblyHeading(d *report.Disassembly) {
	title := t.name(cmp.Or(d.Function, "??")) + from(&report.Frame{Module: d.Module})
	t.line(fmt.Sprintf("%s, %v to %v (%s)", title, d.Start, d.End, boundsWords(d.Bounds)))
	for _, part := range d.OtherParts {
		t.line(fmt.Sprintf("  another part of it is %s, %v to %v", t.shortened(part.Name), part.Start, part.End))
	}
	if d.Current != nil {
		t.line("  " + t.currentWords(d.Current))
	}
}

func boundsWords(bounds report.Bounds) string {
	switch bounds {
	case report.BySymbol:
		return "bounds from its symbol"
	case report.ByUnwindTable:
		return "bounds from the unwind table"
	case report.ByStub:
		return "a linker's stub"
	case report.ByAnalysis:
		return "bounds from code analysis, which may be wrong"
	case report.ByPPA1:
		return "bounds from its PPA1"
	case report.ByNextEntry:
		return "its length is not stated, so data may follow its code"
	}
	return "no function is known to be here"
}

func (t *textWriter) currentWords(current *report.CurrentFrame) string {
	frame := Printable(fmt.Sprintf("frame %d of %s", current.Frame, threadName(current.Thread)))
	var words string
	switch {
	case current.BadTarget != nil:
		words = fmt.Sprintf("=> marks the call in %s, which led to the bad address %v", frame, current.BadTarget)
	case current.State == report.InCall:
		words = "=> marks the call that " + frame + " is in"
	case current.State == report.Faulted:
		words = "=> marks the instruction that failed, in " + frame
	default:
		words = "=> marks where " + frame + " stopped"
	}
	if current.Trust == report.Guessed {
		words += t.doubt.Sprint(" (that frame is guessed)")
	}
	return words
}

func (t *textWriter) instructionSource(inst *report.ListedInstruction) {
	t.line("")
	if inst.Line == 0 {
		return
	}
	place := fmt.Sprintf("%s:%d", inst.File, inst.Line)
	if inst.File == "" {
		place = fmt.Sprintf("statement %d", inst.Line)
	}
	text := t.place.Sprint(Printable(place))
	if inst.Inlined != "" {
		text += t.aside.Sprint(" (" + t.shortened(inst.Inlined) + ", inlined)")
	}
	if source := strings.TrimSpace(inst.Source); source != "" {
		text += " | " + Printable(strings.ReplaceAll(source, "\t", " "))
	}
	t.line(text)
}

// target gives the address too where the instruction has only a distance.
func (t *textWriter) target(inst *report.ListedInstruction) (text string) {
	if inst.Target == nil {
		return ""
	}
	if !strings.Contains(inst.Text, inst.Target.String()) {
		text = t.aside.Sprint("  # " + inst.Target.String())
	}
	if inst.TargetName != "" {
		text += " <" + t.name(inst.TargetName) + ">"
	}
	return text
}
