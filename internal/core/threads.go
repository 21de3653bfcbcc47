package core

import (
	"strconv"

	"corestack/internal/report"
)

// MaxThreads bounds those that are read of one dump.
const MaxThreads = 100_000

// TooManyThreads says that some were left out.
func TooManyThreads() report.Warning {
	return report.LimitReached.Warn("the dump has more than %d threads, which is the limit, so the rest are left out", MaxThreads)
}

// PutFirst moves the i'th thread to the front, unless i is negative.
func PutFirst[T any](threads []T, i int) {
	if i > 0 {
		first := threads[i]
		copy(threads[1:], threads[:i])
		threads[0] = first
	}
}

// ReportID returns the id that a report knows the thread by.
func (t *Thread) ReportID() report.ThreadID { return report.ThreadID(strconv.FormatUint(t.ID, 10)) }
