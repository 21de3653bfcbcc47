package crash

import (
	"testing"

	"corestack/internal/report"
	"corestack/internal/target"
)

func TestStatus(t *testing.T) {
	stackOf := func(frame report.Frame, stop report.Stop) report.Thread {
		return report.Thread{ThreadHead: report.ThreadHead{Stop: stop}, Frames: []*report.Frame{{Trust: report.Exact}, &frame}}
	}
	whole := stackOf(report.Frame{Trust: report.Derived}, report.Outermost)
	for _, test := range []struct {
		name    string
		failure target.Failure
		want    report.Status
	}{
		{"whole", target.Failure{Thread: whole}, report.Complete},
		{"ends early", target.Failure{Thread: stackOf(report.Frame{Trust: report.Exact}, report.BadFrame)}, report.Partial},
		{"a guessed frame", target.Failure{Thread: stackOf(report.Frame{Trust: report.Guessed}, report.Outermost)}, report.Partial},
		{"a possible gap", target.Failure{Thread: stackOf(report.Frame{Trust: report.Derived, MayFollowGap: true}, report.Outermost)}, report.Partial},
		{"missing code", target.Failure{Thread: whole, IsIncomplete: true}, report.Partial},
		{"a doubt", target.Failure{Thread: whole, Doubt: "the condition is not named"}, report.Partial},
	} {
		if got := statusOf(&test.failure); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
