package statement

import "corestack/internal/report"

// SourceLine returns the text of a frame's statement or line, or nothing.
func (f *Finder) SourceLine(frame *report.Frame) string {
	source, _ := f.sourceOf(frame, f.complete(frame, nil))
	if source == nil {
		return ""
	}
	index := frame.Line - source.FirstLine
	if index < 0 || index >= len(source.Lines) {
		return ""
	}
	return source.Lines[index]
}
