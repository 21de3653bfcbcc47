package elf

import (
	"slices"
	"testing"

	"corestack/internal/core/load"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/tools/fixture"
)

// A runtime must see each thread as a report would show it, with registers, even if only the crashed one was asked for.
func TestARuntimeCanAskForAnyThread(t *testing.T) {
	options := target.Options{}
	sameCall := func(a, b *report.Frame) bool { return a.Function == b.Function && a.Line == b.Line && a.Role == b.Role }
	compare := func(c *Core) error {
		whole, err := c.Analyze()
		if err != nil {
			return err
		}
		process := c.analyze([]int{0}).process
		for i, shown := range whole.Threads {
			thread := process.Thread(i)
			if !slices.EqualFunc(thread.Stack.Frames, shown.Frames, sameCall) || thread.Frames[0].SP == 0 {
				t.Errorf("thread %s differs", shown.ID)
			}
		}
		if len(whole.Threads) < 2 {
			t.Error("the core has only one thread")
		}
		return nil
	}
	err := target.WithFile(fixture.Path("s390x", "threads.core"), &options, func(file *load.File) error { return WithCore(file, options, compare) })
	if err != nil {
		t.Fatal(err)
	}
}
