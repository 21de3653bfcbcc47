package crash

import (
	"strconv"
	"strings"

	"corestack/internal/core"
	"corestack/internal/report"
)

// selectThreads keeps the threads that the options ask for. The crashed one is the first.
func selectThreads[T *core.Thread | *core.Task | report.Thread](threads []T, idOf func(T) report.ThreadID, options Options) ([]T, error) {
	// A TCB's address may be typed as z/OS prints it.
	plain := func(id report.ThreadID) string {
		return strings.TrimLeft(strings.TrimPrefix(strings.ToLower(string(id)), "0x"), "0")
	}
	var selected []T
	for i, thread := range threads {
		if (options.Thread == "" || plain(options.Thread) == plain(idOf(thread))) && (!options.Brief || i == 0) {
			selected = append(selected, thread)
		}
	}
	if len(selected) > 0 {
		return selected, nil
	}
	const maxListed = 20
	var ids []string
	for _, thread := range threads[:min(len(threads), maxListed)] {
		ids = append(ids, string(idOf(thread)))
	}
	if len(threads) > maxListed {
		ids = append(ids, "...")
	}
	return nil, report.Usage.Fail("the dump has no thread %s; its threads are %s", options.Thread, strings.Join(ids, ", "))
}

func threadID(thread *core.Thread) report.ThreadID {
	return report.ThreadID(strconv.FormatUint(thread.ID, 10))
}

func taskID(task *core.Task) report.ThreadID {
	if task.TCB == 0 {
		return "1"
	}
	return report.ThreadID(report.Address(task.TCB).String())
}
