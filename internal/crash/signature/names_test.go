package signature_test

import (
	"testing"

	"corestack/internal/report"
)

func TestSourceNamesLeaveTheSignatureAsItWas(t *testing.T) {
	thread := stack("log.write, main, main, !__libc_start_main, _start", report.Outermost)
	thread.Frames[0].SignedAs = "log__write"
	thread.Frames[1].SignedAs = "_ada_main"
	crash := &report.Crash{Kind: report.NullDereference, Frame: judge().Blame(thread.Frames, 0)}
	if got := sign(crash, thread, ""); got.Text != "null-dereference | log__write | _ada_main" {
		t.Errorf("got %s", got.Text)
	}
}

func TestAFunctionThatMayBeAnotherIsWeak(t *testing.T) {
	for _, test := range []struct {
		frame   int
		folding report.Folding
		want    report.Quality
	}{
		{folding: report.Folding{Alternatives: []string{"pear"}}, want: report.Weak},
		{folding: report.Folding{Alternatives: []string{"pear"}, FollowsFromCaller: true}, want: report.Strong},
		{folding: report.Folding{Alternatives: []string{"apple<long>"}}, want: report.Strong},
		{frame: 1, folding: report.Folding{Alternatives: []string{"pears"}}, want: report.Strong},
	} {
		thread := stack("apple<int>, apples, main, !__libc_start_main, _start", report.Outermost)
		thread.Frames[test.frame].Folding = &test.folding
		if got := sign(&report.Crash{Kind: report.NullDereference, Frame: new(0)}, thread, ""); got.Quality != test.want {
			t.Errorf("%+v: got %s", test, got.Quality)
		}
	}
}
