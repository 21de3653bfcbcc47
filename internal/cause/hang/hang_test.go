package hang

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"corestack/internal/report"
)

// threadsOf reads threads that are set apart by commas. Each is its function, which is its id too, and then
// what it waits for and that wait's owner. A wait that ends in ? is timed, and a function that starts with ! is a library's.
func threadsOf(text string) (threads []Thread) {
	for description := range strings.SplitSeq(text, ", ") {
		words := append(strings.Fields(description), "", "")
		thread := Thread{ID: report.ThreadID(words[0]), Function: words[0], IsInMain: words[0] == "main"}
		if strings.HasPrefix(words[0], "!") {
			thread.Function = ""
		}
		if what, isTimed := strings.CutSuffix(words[1], "?"); what != "" {
			thread.Wait = &report.Wait{What: report.WaitKind(what), Timed: isTimed, Owner: report.ThreadID(words[2])}
		}
		threads = append(threads, thread)
	}
	return threads
}

func namesOf(threads []Thread, indexes []int) (names []string) {
	for _, i := range indexes {
		names = append(names, string(threads[i].ID))
	}
	return names
}

func TestJudge(t *testing.T) {
	for _, test := range []struct{ name, threads, blamed, cycle, suspects string }{
		{name: "two mutexes", threads: "main join b, b mutex a, a mutex b", blamed: "a", cycle: "a b", suspects: "a b"},
		{name: "one thread", threads: "main mutex main", blamed: "main", cycle: "main", suspects: "main"},
		{name: "through a join", threads: "main join a, a rwlock main", blamed: "a", cycle: "a main", suspects: "a main"},
		{name: "a ring, and a thread behind it", threads: "main mutex c, c mutex a, a mutex b, b mutex c", blamed: "a", cycle: "a b c", suspects: "a b c"},
		{name: "two cycles", threads: "main sleep, a mutex b, b mutex a, c mutex c, d", blamed: "a", cycle: "a b", suspects: "a b c"},
		{name: "a timed wait is no deadlock", threads: "main join a, a mutex b, b mutex? a", blamed: "a", suspects: "a b"},
		{name: "an owner that is no thread", threads: "main mutex gone", blamed: "main", suspects: "main"},
		{name: "an id that is repeated", threads: "main mutex a, a mutex main, a mutex main", blamed: "main", suspects: "main"},
		{name: "a chain to a running thread", threads: "main mutex a, a mutex z, z, b, idle condition", blamed: "z", suspects: "b z"},
		{name: "a chain to a waiting thread", threads: "main mutex z, z io, idle condition", blamed: "z", suspects: "z"},
		{name: "main is not hidden by a busy thread", threads: "test condition, busy", blamed: "busy", suspects: "busy test"},
		{name: "a lock that changes hands", threads: "test mutex, busy", blamed: "busy", suspects: "busy"},
		{name: "all wait", threads: "main join z, a condition, z io, timer sleep?, !helper futex", blamed: "z", suspects: "a timer z"},
		{name: "main only sleeps", threads: "main sleep, a io", blamed: "a", suspects: "a"},
		{name: "main's own wait", threads: "test condition, a io", blamed: "test", suspects: "a test"},
		{name: "nothing is the program's", threads: "!main io", blamed: "!main", suspects: "!main"},
	} {
		threads := threadsOf(test.threads)
		// The second round has the threads start in the opposite order.
		for range 2 {
			verdict := Judge(threads)
			var suspects []int
			for _, suspect := range verdict.Suspects {
				suspects = append(suspects, suspect.Thread)
			}
			got := fmt.Sprint(threads[verdict.Blamed].ID, namesOf(threads, verdict.Cycle), slices.Sorted(slices.Values(namesOf(threads, suspects))))
			if want := fmt.Sprint(report.ThreadID(test.blamed), strings.Fields(test.cycle), strings.Fields(test.suspects)); got != want {
				t.Errorf("%s: got %s, want %s", test.name, got, want)
			}
			slices.Reverse(threads[1:])
		}
	}
}

func TestOnlyAQuietProcessMayWaitForItsChild(t *testing.T) {
	for text, want := range map[string]bool{
		"main child": true, "main join a, a child": true, "main io": false, "main child, busy": false, "main child, a mutex a": false,
	} {
		if got := Judge(threadsOf(text)).MayWaitForChild; got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestALongRingIsOneCycle(t *testing.T) {
	const count = 100_000
	threads := make([]Thread, count)
	for i := range threads {
		next := report.ThreadID(strconv.Itoa((i + 1) % count))
		threads[i] = Thread{ID: report.ThreadID(strconv.Itoa(i)), Function: "dine", Wait: &report.Wait{What: report.Mutex, Owner: next}}
	}
	if verdict := Judge(threads); len(verdict.Cycle) != count || len(verdict.Involved) != report.MaxInvolved {
		t.Errorf("the cycle has %d threads, and %d are listed", len(verdict.Cycle), len(verdict.Involved))
	}
}

func TestStuckFrame(t *testing.T) {
	// A frame is a library's (!), lies in a loop (@), or calls through a pointer (*).
	for stack, want := range map[string]string{
		"helper spin@ harness@*":          "spin@",
		"!strlen helper spin@ harness@*":  "spin@",
		"callback spin@* harness@*":       "spin@*",
		"inner@ outer@":                   "inner@",
		"!regexec test harness@*":         "test",
		"predicate !find test harness@*":  "test",
		"!regexec match test main":        "match",
		"compare !qsort spin@ harness@*":  "spin@",
		"!strlen dispatch@* event_loop@*": "dispatch@*",
	} {
		names := strings.Fields(stack)
		frames := make([]Frame, len(names))
		for i, name := range names {
			repeats := func() bool { return strings.Contains(name, "@") }
			frames[i] = Frame{IsOwn: name[0] != '!', Repeats: repeats, CallsIndirectly: strings.Contains(name, "*")}
		}
		if got := names[StuckFrame(frames)]; got != want {
			t.Errorf("%s: got %s, want %s", stack, got, want)
		}
	}
}
