package zosdump

import (
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// readTasks fills in the job's tasks, with the one that is likeliest to have failed first.
func (j *job) readTasks() {
	tcbs := j.findTCBs()
	if len(tcbs) > core.MaxThreads {
		tcbs = tcbs[:core.MaxThreads]
		j.warn(core.TooManyThreads())
	}
	for _, tcb := range tcbs {
		j.tasks = append(j.tasks, j.readTask(tcb))
	}
	if failed := j.likeliestFailure(); failed != nil {
		j.putFirst(failed)
	}
}

// findTCBs follows the chain of TCBs. If that is not whole, it searches storage for the rest.
func (j *job) findTCBs() []uint64 {
	asxb := j.asxb()
	var tcbs []uint64
	isChained := map[uint64]bool{}
	next := j.Pointer(asxb, asxbFirstTCB)
	if j.Is(asxb, asxbID, "ASXB") {
		for j.isTCB(next) && !isChained[next] {
			tcbs = append(tcbs, next)
			isChained[next] = true
			next = j.Pointer(next, tcbNext)
		}
	}
	// A chain that loops, or leads to something other than a TCB, stops before its null pointer.
	stoppedEarly := next != 0
	if len(tcbs) > 0 && !stoppedEarly && tcbs[len(tcbs)-1] == j.Pointer(asxb, asxbLastTCB) {
		return tcbs
	}

	unchained := slices.DeleteFunc(j.searchForTCBs(), func(tcb uint64) bool { return isChained[tcb] })
	tcbs = append(tcbs, unchained...)
	isBroken := stoppedEarly || len(unchained) > 0
	if isBroken && len(tcbs) > 0 {
		j.warn(report.DamagedDump.Warn(
			"the chain of tasks is broken or not dumped, and %d were found by searching, so some may be missing or stale; dump with SDATA=(PSA,SQA,LSQA,NUC,RGN)", len(unchained)))
	}
	return tcbs
}

// asxb returns where the address space's ASXB should lie, or zero.
func (j *job) asxb() uint64 {
	if asxb := j.Pointer(j.ascb(), ascbASXB); asxb != 0 {
		return asxb
	}
	// The ASXB lies at the same private address in most spaces, so that of the running one is worth trying.
	return j.Pointer(j.fromPSA(psaASCB), ascbASXB)
}

func (j *job) isTCB(addr uint64) bool { return addr%tcbAlignment == 0 && j.Is(addr, tcbID, "TCB ") }

// searchForTCBs searches the private storage below 16 MiB, where all of them lie.
// An eyecatcher counts only if its block has a chain of RBs that leads back to it.
func (j *job) searchForTCBs() []uint64 {
	const eyecatcher = 0xe3c3c240 // "TCB "
	if j.asid == master {
		return nil // most of what is filed under this ASID is common storage
	}
	var found []uint64
	for _, page := range j.view.index.lowAddresses(j.asid) {
		for addr := page; addr < page+mvs.PageSize; addr += tcbAlignment {
			if j.Field(addr, 0, eyecatcherSize) != eyecatcher {
				continue
			}
			tcb := addr - tcbID
			if j.requestBlocks(tcb) != nil {
				found = append(found, tcb)
			}
		}
	}
	return found
}

// likeliestFailure returns the task that the dump was probably taken for, or nil.
func (j *job) likeliestFailure() *core.Task {
	failedWhileRunning := func(t *core.Task) bool { return t.Failed() && t.TCB == j.fromPSA(psaTCB) }
	hasStateAtError := func(t *core.Task) bool { return t.Failure != nil }
	return j.firstTask(failedWhileRunning, hasStateAtError, (*core.Task).Failed)
}

// firstTask tries each test in turn on all the tasks. It returns the first task to pass one, or nil.
func (j *job) firstTask(tests ...func(*core.Task) bool) *core.Task {
	for _, test := range tests {
		if i := slices.IndexFunc(j.tasks, test); i >= 0 {
			return j.tasks[i]
		}
	}
	return nil
}

// putFirst moves a task to the front of the job's tasks, or adds it there.
func (j *job) putFirst(task *core.Task) {
	others := slices.DeleteFunc(j.tasks, func(t *core.Task) bool { return t == task })
	j.tasks = slices.Insert(others, 0, task)
}
