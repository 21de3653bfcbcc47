package crash

import (
	"slices"
	"testing"

	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
)

func TestInlinedCallsCountTowardsTheLimit(t *testing.T) {
	physical := &walk.Frame{}
	names := symbolize.Result{Frames: map[*walk.Frame][]*report.Frame{physical: make([]*report.Frame, 100)}}
	stack := walk.Stack{Frames: slices.Repeat([]*walk.Frame{physical}, 50), Activations: make([]walk.Activation, 20), Stop: report.Outermost}
	if frames := namedFrames(&stack, names, 1000); len(frames) != 1000 || len(stack.Frames) != 10 || len(stack.Activations) != 10 || stack.Stop != report.Limit {
		t.Errorf("got %d calls for %d frames, and the stop %s", len(frames), len(stack.Frames), stack.Stop)
	}
}
