package render

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/report"
)

// headline says what happened and where, then why, then to which process.
func (t *textWriter) headline(r *report.Report) {
	t.line(t.title(r))
	if isStall(r) {
		t.involved("  ", r.Crash)
	}
	if r.Dump.OS == arch.ZOS {
		t.zosHeadline(r)
	} else {
		t.elfHeadline(r)
	}
	if s := r.Signature; s != nil && s.Quality == report.Strong {
		t.line(t.aside.Sprint(Printable(fmt.Sprintf("Signature %s  %s", s.ID, s.Text))))
	} else if s != nil {
		t.line(t.aside.Sprint(Printable(fmt.Sprintf("Signature %s  %s", s.ID, s.Text))) + t.doubt.Sprint(" (weak)"))
	}
}

// otherFailures lists those that follow the first in a z/OS text.
func (t *textWriter) otherFailures(others []report.OtherFailure) {
	for _, other := range others {
		t.line(t.alarm.Sprint("Also failed: ") + Printable(fmt.Sprintf("%s  %s", other.Signature.ID, other.Signature.Text)))
	}
}

func (t *textWriter) elfHeadline(r *report.Report) {
	if isStall(r) {
		t.message("", r.Crash.Message)
	} else if r.Crash != nil {
		t.cause(r)
	}
	if frame := blamedFrame(r); frame != nil && frame.Folding != nil {
		t.line("  " + t.doubt.Sprint("the function may also be "+t.alternatives(frame)+", with the same code"))
	}
	var facts []string
	if r.Dump.Executable != "" {
		facts = append(facts, Printable(path.Base(r.Dump.Executable)))
	}
	if r.Dump.PID != 0 {
		facts = append(facts, fmt.Sprintf("pid %d", r.Dump.PID))
	}
	t.line(Printable(strings.Join(append(facts, fmt.Sprintf("%s %s", r.Dump.Arch, r.Dump.OS.Title())), ", ")))
}

// title is a report's first line.
func (t *textWriter) title(r *report.Report) string {
	switch {
	case isStall(r):
		return t.stallTitle(r)
	case r.Dump.OS == arch.ZOS && r.Crash == nil && report.ReachLimit(r.Warnings):
		return t.doubt.Sprint("Past a limit: the part that was not read may show a failure")
	case r.Dump.OS == arch.ZOS:
		return t.zosTitle(r)
	case r.Crash == nil:
		return t.heading.Sprint("No signal: the process was dumped while it ran")
	}
	fault, _ := r.Crash.First()
	return t.alarm.Sprint(crashWords(r.Crash.Kind, fault)) + t.crashPlace(r) + " (" + Printable(string(fault.Signal)) + ")"
}

// cause writes the lines under the title. The message of a handler that failed goes with that failure.
func (t *textWriter) cause(r *report.Report) {
	crash := r.Crash
	if crash.Original == nil {
		t.message("", crash.Message)
	}
	t.fault(r)
	if crash.Sender != 0 {
		t.line(fmt.Sprintf("  sent by process %d", crash.Sender))
	}
	if crash.Original != nil {
		t.line("  then ended by " + Printable(string(crash.Signal)) + " while handling that")
		t.message("  ", crash.Message)
	}
}

func (t *textWriter) message(indent, text string) {
	for line := range strings.Lines(text) {
		t.line("  " + indent + Printable(strings.TrimSuffix(line, "\n")))
	}
}

// fault says what was done to which address, by which instruction, and in which library.
func (t *textWriter) fault(r *report.Report) {
	fault, at := r.Crash.First()
	inst := cmp.Or(r.Crash.Instruction, &report.Instruction{})
	if fault.Address != nil && (inst.Access != "" || *fault.Address != inst.Address) {
		text := cmp.Or(map[arch.Access]string{arch.Read: "read of", arch.Write: "write to", arch.Execute: "jump to"}[inst.Access], "fault at")
		if fault.Misaligned {
			text = "misaligned " + text
		}
		if fault.AddressIsPage {
			text += " the page at"
		}
		const largestOffset = 1 << 31
		switch isNull := r.Crash.Kind == report.NullDereference; {
		case isNull && *fault.Address != 0 && *fault.Address < largestOffset:
			text += " null + " + fault.Address.String()
		case isNull || fault.Region == "":
			text += " " + fault.Address.String()
		default:
			text += " " + fault.Address.String() + ", in " + fault.Region
		}
		if inst.Value != nil {
			text += fmt.Sprintf(" (%s = %v)", inst.Register, inst.Value)
		}
		t.line("  " + Printable(text))
	}
	if inst.Bytes != "" {
		t.line(fmt.Sprintf("  instruction at %v: %s", inst.Address, Printable(cmp.Or(inst.Text, inst.Bytes))))
	}
	t.operands(r.Crash.Operands)
	if frames := crashedFrames(r); r.Crash.Frame != nil && at < *r.Crash.Frame && at < len(frames) && frames[at].Role == report.Program && frames[at].Module != "" {
		t.line("  inside " + t.name(cmp.Or(frames[at].Function, frames[at].CalledAs, "??")) + t.source(frames[at]))
	}
}

// crashedFrames is empty if the crashed thread is not among those shown.
func crashedFrames(r *report.Report) []*report.Frame {
	if len(r.Threads) == 0 || r.Threads[0].ID != r.Crash.Thread {
		return nil
	}
	// A z/OS task that is stuck has not failed.
	if !r.Threads[0].Crashed && !isStall(r) {
		return nil
	}
	return r.Threads[0].Frames
}

// blamedFrame is nil if there is none, or if its thread is not shown.
func blamedFrame(r *report.Report) *report.Frame {
	if r.Crash == nil || r.Crash.Frame == nil || *r.Crash.Frame >= len(crashedFrames(r)) {
		return nil
	}
	return crashedFrames(r)[*r.Crash.Frame]
}

// crashPlace names the frame to blame, and says so if that is a guess.
func (t *textWriter) crashPlace(r *report.Report) string {
	frame := blamedFrame(r)
	if frame == nil {
		return " in " + Printable(threadName(r.Crash.Thread))
	}
	return t.framePlace(frame)
}

func (t *textWriter) framePlace(frame *report.Frame) string {
	place := " in " + t.name(cmp.Or(frame.QualifiedName, frame.Function)) + t.source(frame)
	if frame.Function == "" {
		place = " at " + cmp.Or(frameAddress(frame), "an unknown address") + t.source(frame)
	}
	if frame.Trust == report.Guessed || frame.Unproved {
		return t.doubt.Sprint(", perhaps") + place
	}
	return place
}

// crashWords names a misaligned access as such, unless its kind says more, as that of a null pointer does.
func crashWords(kind report.Kind, fault report.Fault) string {
	isGeneral := kind == report.BadAccess || kind == report.IllegalInstruction
	if fault.Misaligned && isGeneral {
		return "Misaligned access"
	}
	return kindWords(kind, fault.Signal)
}

func kindWords(kind report.Kind, signal arch.Signal) string {
	return cmp.Or(map[report.Kind]string{
		report.NullDereference:    "Null pointer dereference",
		report.BadAccess:          "Bad memory access",
		report.BadCall:            "Jump to a bad address",
		report.StackOverflow:      "Stack overflow",
		report.IllegalInstruction: "Illegal instruction",
		report.Assert:             "Assertion failed",
		report.HeapCorruption:     "Heap corruption detected",
		report.StackSmashing:      "Stack smashing detected",
		report.Exception:          "Uncaught exception",
		report.Panic:              "Panic",
	}[kind], signalWords[signal], "Stopped")
}

// signalWords covers the signals that leave a core.
var signalWords = map[arch.Signal]string{
	arch.SIGSEGV: "Segmentation fault",
	arch.SIGBUS:  "Bus error",
	arch.SIGILL:  "Illegal instruction",
	arch.SIGFPE:  "Arithmetic exception",
	arch.SIGTRAP: "Trap",
	arch.SIGABRT: "Aborted",
	"SIGQUIT":    "Quit",
	"SIGSYS":     "Bad system call",
	"SIGEMT":     "Emulator trap",
	"SIGXCPU":    "CPU time limit exceeded",
	"SIGXFSZ":    "File size limit exceeded",
}
