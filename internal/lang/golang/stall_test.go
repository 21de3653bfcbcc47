package golang

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/lang"
	"corestack/internal/report"
)

// goroutinesIn takes a list of functions for each, and numbers them from 1.
func goroutinesIn(stacks ...string) (goroutines []lang.Goroutine) {
	for i, stack := range stacks {
		var g lang.Goroutine
		g.ID = report.GoroutineID(fmt.Sprint(i + 1))
		for function := range strings.FieldsSeq(stack) {
			g.Frames = append(g.Frames, &report.Frame{Function: function})
		}
		goroutines = append(goroutines, g)
	}
	return goroutines
}

// spellTasks gives each one's goroutine, first frame and wait.
func spellTasks(tasks []lang.Task) (spelled []string) {
	for _, task := range tasks {
		what := report.WaitKind("busy")
		if task.Wait != nil {
			what = task.Wait.What
		}
		spelled = append(spelled, fmt.Sprintf("%s #%d %s", strings.TrimPrefix(string(task.ID), "goroutine "), task.From, what))
	}
	return spelled
}

func TestWhichTestsAreStuck(t *testing.T) {
	const runsTests = "runtime.gopark testing.(*T).Run testing.runTests.func1 testing.tRunner testing.runTests main.main runtime.main"
	for name, test := range map[string]struct{ stacks, want []string }{
		"in a helper": {
			stacks: []string{runsTests, "runtime.gopark time.Sleep app.retry app.TestUpload testing.tRunner"},
			want:   []string{"2 #3 sleep", "2 #0 sleep"},
		},
		"busy": {stacks: []string{runsTests, "app.spin app.TestSpin testing.tRunner"}, want: []string{"2 #1 busy"}},
		"a closure for a subtest": {
			stacks: []string{"runtime.gopark testing.(*T).Run app.TestAll testing.tRunner", "runtime.gopark app.TestAll.func1 testing.tRunner"},
			want:   []string{"2 #1 condition", "1 #2 condition", "2 #0 condition"},
		},
		"a function for a subtest": {
			stacks: []string{"runtime.gopark app.check testing.tRunner", "runtime.gopark testing.(*T).Run app.TestAll testing.tRunner"},
			want:   []string{"2 #2 condition", "1 #1 condition", "1 #0 condition"},
		},
		"parallel": {
			stacks: []string{
				"runtime.gopark testing.tRunner.func1 testing.tRunner",
				"runtime.gopark testing.(*T).Parallel app.TestLater testing.tRunner",
				"app.TestB testing.tRunner",
				"app.TestA testing.tRunner",
			},
			want: []string{"4 #0 busy", "3 #0 busy"},
		},
	} {
		r := runtime{library: newStandardLibrary(nil)}
		if got := spellTasks(r.stuckTests(goroutinesIn(test.stacks...))); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAProgramsTasks(t *testing.T) {
	const (
		joins = "runtime.gopark sync.(*WaitGroup).Wait main.main runtime.main"
		locks = "runtime.gopark sync.(*Mutex).Lock main.post"
		ticks = "runtime.gopark time.Sleep main.tick"
	)
	for name, test := range map[string]struct{ stacks, want []string }{
		"main joins a worker":        {stacks: []string{locks, joins}, want: []string{"2 #0 join", "1 #0 mutex"}},
		"main joins nobody":          {stacks: []string{joins, ticks}, want: []string{"1 #0 condition", "2 #0 sleep"}},
		"a pause to collect garbage": {stacks: []string{"runtime.gopark runtime.mallocgc main.main runtime.main"}, want: []string{"1 #0 busy"}},
		"a library has no main":      {stacks: []string{locks}},
	} {
		if got := spellTasks(programTasks(goroutinesIn(test.stacks...))); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
