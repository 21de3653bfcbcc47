package render

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/report"
)

// headline says what happened and where, then to which process.
func (t *textWriter) headline(r *report.Report) {
	if r.Dump.OS == arch.ZOS {
		t.zosHeadline(r)
		return
	}
	if r.Crash == nil {
		t.line(t.heading.Sprint("No signal: the process was dumped while it ran"))
	} else {
		t.line(t.cause.Sprint(signalWords(r.Crash.Signal)) + t.crashPlace(r, 0) + " (" + string(r.Crash.Signal) + ")")
		t.faultAddress(r.Crash.Fault)
	}

	var facts []string
	if r.Dump.Executable != "" {
		facts = append(facts, Printable(path.Base(r.Dump.Executable)))
	}
	if r.Dump.PID != 0 {
		facts = append(facts, fmt.Sprintf("pid %d", r.Dump.PID))
	}
	t.line(strings.Join(append(facts, fmt.Sprintf("%s %s", r.Dump.Arch, r.Dump.OS.Title())), ", "))
}

func (t *textWriter) faultAddress(fault report.Fault) {
	if fault.Address != nil && fault.AddressIsPage {
		t.line("  fault in the page at " + fault.Address.String())
	} else if fault.Address != nil {
		t.line("  fault address " + fault.Address.String())
	}
}

// crashPlace says where the crashed thread's frame of this number is.
func (t *textWriter) crashPlace(r *report.Report, number int) string {
	if len(r.Threads) == 0 || !r.Threads[0].Crashed || r.Threads[0].ID != r.Crash.Thread || len(r.Threads[0].Frames) <= number ||
		r.Threads[0].Frames[number].Method == report.ByScan {
		return " in thread " + string(r.Crash.Thread)
	}
	frames := r.Threads[0].Frames[number:]
	place := func(frame *report.Frame) string {
		if frame.Function == "" {
			return " at " + cmp.Or(frameAddress(frame), "an unknown address") + t.source(frame)
		}
		return " in " + t.name(frame.Function) + t.source(frame)
	}
	// A wild pc is no place; its caller is.
	if frames[0].Module == "" && frames[0].Function == "" && len(frames) > 1 {
		return place(frames[0]) + ", called" + place(frames[1])
	}
	return place(frames[0])
}

// signalWords covers the signals that leave a core.
func signalWords(signal arch.Signal) string {
	switch signal {
	case arch.SIGSEGV:
		return "Segmentation fault"
	case arch.SIGBUS:
		return "Bus error"
	case arch.SIGILL:
		return "Illegal instruction"
	case arch.SIGFPE:
		return "Arithmetic exception"
	case arch.SIGTRAP:
		return "Trap"
	case "SIGABRT":
		return "Aborted"
	case "SIGQUIT":
		return "Quit"
	case "SIGSYS":
		return "Bad system call"
	case "SIGEMT":
		return "Emulator trap"
	case "SIGXCPU":
		return "CPU time limit exceeded"
	case "SIGXFSZ":
		return "File size limit exceeded"
	}
	return "Stopped"
}
