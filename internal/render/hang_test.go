package render

import (
	"slices"
	"strings"
	"testing"

	"corestack/internal/report"
)

func TestThreadsAreMergedOnlyIfTheirWaitsAgree(t *testing.T) {
	frames := []*report.Frame{{Function: "work"}}
	at := func(address report.Address) *report.Address { return &address }
	r := &report.Report{}
	for i, wait := range []*report.Wait{
		{What: report.Mutex, Address: at(16), Symbol: "left", Owner: "9"},
		{What: report.Mutex, Address: at(16), Symbol: "left", Owner: "9"},
		{What: report.Mutex, Address: at(32), Owner: "9"},
		{What: report.Mutex, Address: at(48), Owner: "9"},
		{What: report.Futex, Address: at(64)},
		{What: report.Futex, Address: at(80)},
		{What: report.Futex, Address: at(80), Timed: true},
		{What: report.Condition, Address: at(96), Symbol: "\x1b[2J"},
		nil,
	} {
		head := report.ThreadHead{ID: report.ThreadID(rune('1' + i)), Stop: report.Outermost, WaitsFor: wait}
		r.Threads = append(r.Threads, report.Thread{ThreadHead: head, Frames: frames})
	}
	isOther := func(line string) bool { return !strings.HasPrefix(line, "Thread") }
	got := slices.DeleteFunc(strings.Split(plainText(r, TextOptions{}), "\n"), isOther)
	want := []string{
		"Threads 1, 2 (waits for mutex left, held by thread 9, 2 with this stack)",
		"Thread 3 (waits for mutex 0x20, held by thread 9)",
		"Thread 4 (waits for mutex 0x30, held by thread 9)",
		"Threads 5, 6 (waits for a futex, 2 with this stack)",
		"Thread 7 (waits for futex 0x50, with a time limit)",
		`Thread 8 (waits for condition \x1b[2J)`,
		"Thread 9",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the headings are:\n%s", strings.Join(got, "\n"))
	}
}
