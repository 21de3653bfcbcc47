package statement

import "corestack/internal/report"

// SourceLine returns the text of a frame's statement or line, or nothing.
func (f *Finder) SourceLine(frame *report.Frame) string {
	var holder report.Crash
	f.addSource(&holder, frame, f.complete(frame, nil))
	if holder.Source == nil {
		return ""
	}
	index := frame.Line - holder.Source.FirstLine
	if index < 0 || index >= len(holder.Source.Lines) {
		return ""
	}
	return holder.Source.Lines[index]
}
