package render

import (
	"slices"

	"corestack/internal/report"
)

func hidesNothing(*report.Frame) bool { return false }

// hiderOf returns a test for the frames of an interpreter that the scripts in a stack make needless. blamed may be nil.
func hiderOf(frames []*report.Frame, blamed *report.Frame) func(*report.Frame) bool {
	if !slices.ContainsFunc(frames, (*report.Frame).IsScript) {
		return hidesNothing
	}
	return func(frame *report.Frame) bool {
		isStopped := frame.Method == report.ByContext || frame.Method == report.BySignal
		isTelling := isStopped || frame == blamed || frame.MayFollowGap
		return frame.Interpreter && !isTelling
	}
}

// without makes no copy if it has nothing to leave out.
func without(frames []*report.Frame, isHidden func(*report.Frame) bool) []*report.Frame {
	if !slices.ContainsFunc(frames, isHidden) {
		return frames
	}
	return slices.DeleteFunc(slices.Clone(frames), isHidden)
}
