package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"corestack/internal/report"
)

// CELQTBCK writes each thread as the table that LLVM prints on z/OS. The rows
// hold nothing else, so doubts and the reason for an early end follow them.
func CELQTBCK(w io.Writer, r *report.Report) error {
	out := bufio.NewWriterSize(w, bufferSize)
	for i := range r.Threads {
		thread := &r.Threads[i]
		if i > 0 {
			out.WriteByte('\n')
		}
		if len(r.Threads) > 1 {
			fmt.Fprintln(out, heading(r, []*report.Thread{thread}))
		}
		fmt.Fprintln(out, " DSA  Adr                EP                 +EP         DSA                Entry")
		for number, frame := range thread.Frames {
			fmt.Fprintln(out, tracebackRow(number+1, frame))
		}
		for _, note := range tracebackNotes(thread) {
			fmt.Fprintln(out, "note:", note)
		}
	}
	for _, warning := range r.Warnings {
		fmt.Fprintln(out, "warning:", Printable(warning.Message))
	}
	return out.Flush()
}

// tracebackRow has asterisks for what is not known, as Language Environment does.
func tracebackRow(number int, frame *report.Frame) string {
	address := func(a *report.Address) string {
		if a == nil {
			return strings.Repeat("*", 18)
		}
		return fmt.Sprintf("0x%016X", uint64(*a))
	}
	offset := strings.Repeat("*", 11)
	if frame.Offset != nil {
		offset = fmt.Sprintf("%+09X", int64(*frame.Offset))
		offset = offset[:1] + "0x" + offset[1:]
	}
	row := fmt.Sprintf("%4d. %s %s %s %s %s", number,
		address(cmp.Or(frame.CallInstruction, frame.PC)), address(frame.Entry), offset, address(frame.DSA), Printable(frame.Function))
	return strings.TrimRight(row, " ")
}

func tracebackNotes(thread *report.Thread) []string {
	var notes []string
	for _, trust := range [...]report.Trust{report.Derived, report.Guessed} {
		if i := slices.IndexFunc(thread.Frames, func(f *report.Frame) bool { return f.Trust == trust }); i >= 0 {
			notes = append(notes, fmt.Sprintf("frames from number %d on are %s", i+1, trust))
		}
	}
	for i, frame := range thread.Frames {
		if frame.MayFollowGap {
			notes = append(notes, fmt.Sprintf("frames may be missing before number %d", i+1))
		}
	}
	if thread.Stop != report.Outermost {
		notes = append(notes, fmt.Sprintf("stopped early (%s): %s", thread.Stop, Printable(thread.StopDetail)))
	}
	return notes
}
