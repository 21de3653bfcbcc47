package render

import (
	"slices"

	"corestack/internal/report"
)

// hider hides the frames of an interpreter that the scripts in a stack make needless. The zero value hides none.
type hider struct {
	hasScripts bool
	blamed     *report.Frame
}

// hiderOf returns the hider for a stack. blamed may be nil.
func hiderOf(frames []*report.Frame, blamed *report.Frame) hider {
	return hider{hasScripts: report.HasScript(frames), blamed: blamed}
}

func (h hider) hides(frame *report.Frame) bool {
	return h.hasScripts && frame.Interpreter && !h.isTelling(frame)
}

func (h hider) isTelling(frame *report.Frame) bool {
	return frame.Method.FindsStopped() || frame == h.blamed || frame.MayFollowGap
}

// visible returns the frames that are not hidden.
func (h hider) visible(frames []*report.Frame) []*report.Frame {
	if !h.hasScripts {
		return frames
	}
	return slices.DeleteFunc(slices.Clone(frames), h.hides)
}
