package target

import "corestack/internal/report"

// FrameNumbers is given a stack's frames with its tail calls. It returns the index among them of each frame that is no tail call.
func FrameNumbers(shown []*report.Frame) (numbers []int) {
	for number, frame := range shown {
		if !frame.TailCall {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
