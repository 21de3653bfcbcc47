package golang

import (
	"cmp"
	"slices"
	"strings"

	"corestack/internal/lang"
	"corestack/internal/report"
)

// testRunner is the bottom of each test's goroutine, and calls its function.
const testRunner = "testing.tRunner"

// stuckTest is a test or a subtest whose function has not returned.
type stuckTest struct {
	// Task starts at that function.
	lang.Task
	function string
	// runsSubtest says that it only waits for one.
	runsSubtest bool
}

// stuckTests returns a task for each test's own function, the one to blame first. For a test that is
// blocked it adds another for where it waits, so that two hangs in one test are two bugs.
func (r runtime) stuckTests(goroutines []lang.Goroutine) []lang.Task {
	var tests []stuckTest
	for _, g := range goroutines {
		if test, ok := r.stuckTestOf(g); ok {
			tests = append(tests, test)
		}
	}
	slices.SortFunc(tests, func(a, b stuckTest) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), strings.Compare(a.function, b.function))
	})
	var tasks, places []lang.Task
	for _, test := range tests {
		tasks = append(tasks, test.Task)
		if test.Wait != nil && !test.runsSubtest {
			place := test.Task
			place.From = 0
			places = append(places, place)
		}
	}
	return append(tasks, places...)
}

func (r runtime) stuckTestOf(g lang.Goroutine) (stuckTest, bool) {
	runner := g.IndexOf(testRunner)
	// A parallel test that waits for its turn has not begun.
	if runner < 0 || g.IndexOf("testing.(*T).Parallel") >= 0 {
		return stuckTest{}, false
	}
	// The test's function is the outermost of the user's. One that has returned, and waits for its parallel subtests, has none.
	isUsers := func(frame *report.Frame) bool { return r.partOf(frame).IsUsers }
	for i, frame := range slices.Backward(g.Frames[:runner]) {
		if isUsers(frame) {
			test := stuckTest{Task: taskOf(g), function: frame.Function, runsSubtest: g.IndexOf("testing.(*T).Run") >= 0}
			test.From = i
			return test, true
		}
	}
	return stuckTest{}, false
}

// rank puts those first whose function says which test it is. A subtest's does if it is a closure in its test.
func (t stuckTest) rank() int {
	name := strings.TrimPrefix(t.function, packageOf(t.function)+".")
	namesTest := lang.HasAnyPrefix(name, "Test", "Fuzz")
	switch {
	case namesTest && !t.runsSubtest:
		return 0
	case namesTest:
		return 1
	}
	return 2
}
