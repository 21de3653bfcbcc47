package render

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"corestack/internal/report"
)

// frameAddress is the pc, or in a text that lacks it the call.
func frameAddress(frame *report.Frame) string {
	if address := cmp.Or(frame.PC, frame.CallInstruction); address != nil {
		return address.String()
	}
	return ""
}

func (t *textWriter) name(function string) string { return t.function.Sprint(t.shortened(function)) }

func (t *textWriter) shortened(name string) string {
	if !t.raw && utf8.RuneCountInString(name) > maxName {
		runes := []rune(name)
		name = fmt.Sprintf("%s... (%d characters)", string(runes[:maxName]), len(runes))
	}
	return Printable(name)
}

func (t *textWriter) describe(frame *report.Frame) string {
	text := t.name(cmp.Or(frame.QualifiedName, frame.Function, "??"))
	// A script's pc is only the interpreter's.
	if address := frameAddress(frame); address != "" && !frame.IsScript() {
		text = address + " in " + text
	}
	// A statement from a z/OS listing has no file, and its offset still says which instruction it is.
	if (frame.Line == 0 || frame.File == "") && frame.Offset != nil {
		text += strings.Replace("+"+frame.Offset.String(), "+-", "-", 1)
	}
	text += t.source(frame)
	if t.raw && frame.File != "" {
		text += from(frame)
	}
	text += t.section(frame)
	if frame.Role == report.Trampoline {
		text += " " + t.heading.Sprint("<signal handler called>")
	}
	if frame.Inlined && !frame.IsScript() {
		text += " " + t.aside.Sprint("(inlined)")
	}
	if frame.TailCall {
		text += " " + t.aside.Sprint("(tail call)")
	}
	if frame.CalledAs != "" {
		text += " " + t.aside.Sprint("(called as "+t.shortened(frame.CalledAs)+")")
	}
	if frame.Folding != nil {
		text += " " + t.doubt.Sprint("(or "+t.alternatives(frame)+", with the same code)")
	}
	if details := zosDetails(frame); details != "" {
		text += " " + t.aside.Sprint("("+details+")")
	}
	if frame.Mismatch {
		text += " " + t.doubt.Sprint("(from another build)")
	}
	if frame.Unproved {
		text += " " + t.doubt.Sprint("(perhaps from another build)")
	}
	if frame.Method == "" {
		return text
	}
	// A frame with no mark is exact.
	if how := Printable(fmt.Sprintf("[%s, %s]", frame.Method, frame.Trust)); frame.Trust != report.Exact {
		text += " " + t.doubt.Sprint(how)
	} else if t.raw || frame.Method == report.BySignal {
		text += " " + t.aside.Sprint(how)
	}
	return text
}

// alternatives lists the other functions that a frame may be.
func (t *textWriter) alternatives(frame *report.Frame) string {
	names := make([]string, len(frame.Alternatives))
	for i, name := range frame.Alternatives {
		names[i] = t.shortened(name)
	}
	return shortList(names)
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
	case frame.Statement != "":
		place := strings.TrimSpace(frame.CompileUnit + " statement " + frame.Statement)
		return " at " + t.place.Sprint(Printable(place)) + from(frame)
	case frame.Function == "" && frame.ModuleAddress != nil && (frame.PC == nil || *frame.ModuleAddress != *frame.PC):
		return from(frame) + "+" + frame.ModuleAddress.String()
	}
	return from(frame)
}

func from(frame *report.Frame) string {
	if frame.Module == "" {
		return ""
	}
	return " from " + Printable(frame.Module)
}
