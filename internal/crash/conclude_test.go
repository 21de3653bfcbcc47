package crash

import (
	"testing"

	"corestack/internal/core"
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

func TestALimitWeakensOnlyAVerdictOnAllThreads(t *testing.T) {
	findings := &target.Findings{Warnings: []report.Warning{core.TooManyThreads()}}
	for kind, wantDoubt := range map[report.Kind]bool{"": true, report.Hang: true, report.Deadlock: true, report.NullDereference: false} {
		failure := &target.Failure{}
		if kind != "" {
			failure.Crash = &report.Crash{Kind: kind}
		}
		if hasDoubt := doubtOfLimit(failure, findings) != ""; hasDoubt != wantDoubt {
			t.Errorf("%q: got a doubt: %t, want %t", kind, hasDoubt, wantDoubt)
		}
		if doubt := doubtOfLimit(failure, &target.Findings{}); doubt != "" {
			t.Errorf("%q with no limit: %s", kind, doubt)
		}
	}
}
