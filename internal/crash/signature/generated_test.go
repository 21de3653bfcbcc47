package signature_test

import (
	"testing"

	"corestack/internal/crash/signature"
	"corestack/internal/report"
	"corestack/internal/target"
)

func TestASignatureEndsAtAJITsFrames(t *testing.T) {
	// The same crash, under an interpreted caller and under a compiled one.
	for _, frames := range []string{"native, , _ , _ call_helper, launch, main", "native, , ?, ?call_helper, ?launch, ?main"} {
		thread := stack(frames, report.Outermost)
		failure := &target.Failure{
			Crash: &report.Crash{Kind: report.NullDereference, Frame: new(0)}, Thread: *thread,
			PlaceOf:     func(int) report.Place { return report.Place{} },
			BuildOf:     func(int) string { return "" },
			IsGenerated: func(i int) bool { return thread.Frames[i].Function == "" },
		}
		got := signature.Of(failure, judge(), false)
		if got.Text != "null-dereference | native" || got.Quality != report.Strong {
			t.Errorf("%s: got %s, %s", frames, got.Text, got.Quality)
		}
	}
}
