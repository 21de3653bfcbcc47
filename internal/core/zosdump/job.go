package zosdump

import (
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// job is one address space, while its control blocks are read.
type job struct {
	*mvs.Storage
	asid     owner
	view     *view
	tasks    []*core.Task
	warnings []report.Warning
}

// Pointers in the PSA, at address zero.
const psaCVT, psaTCB, psaASCB = 0x10, 0x21c, 0x224

func (j *job) fromPSA(offset uint64) uint64 { return j.Pointer(offset, 0) }

func (j *job) systemName() string {
	if cvt := j.fromPSA(psaCVT); cvt != 0 {
		return j.Name(cvt+0x154, 8)
	}
	return ""
}

// ascb returns the space's own block, or zero.
func (j *job) ascb() uint64 {
	var listed uint64
	if asvt := j.Pointer(j.fromPSA(psaCVT), 0x22c); j.Is(asvt, 0x200, "ASVT") {
		listed = j.Pointer(asvt, 0x210+4*uint64(j.asid-1))
	}
	for _, ascb := range [...]uint64{listed, j.fromPSA(psaASCB)} {
		if j.Is(ascb, 0, "ASCB") && j.Field(ascb, 0x24, 2) == uint64(j.asid) {
			return ascb
		}
	}
	return 0
}

func (j *job) describe() report.AddressSpace {
	const batchName, startedName = 0xac, 0xb0
	space := report.AddressSpace{ASID: report.Address(j.asid)}
	for _, at := range [...]uint64{batchName, startedName} {
		if space.Job == "" {
			space.Job = j.Name(j.Pointer(j.ascb(), at), 8)
		}
	}
	return space
}

func (j *job) isTCB(addr uint64) bool { return addr%8 == 0 && j.Is(addr, 0x100, "TCB ") }

func (j *job) findTasks() {
	// The ASXB is private storage, and lies at the same address in most spaces.
	asxb := j.Pointer(j.ascb(), 0x6c)
	if asxb == 0 {
		asxb = j.Pointer(j.fromPSA(psaASCB), 0x6c)
	}
	var tcbs []uint64
	seen := map[uint64]bool{}
	next := j.Pointer(asxb, 4)
	for ; j.Is(asxb, 0, "ASXB") && j.isTCB(next) && !seen[next]; next = j.Pointer(next, 0x74) {
		tcbs, seen[next] = append(tcbs, next), true
	}
	if len(tcbs) == 0 || next != 0 || tcbs[len(tcbs)-1] != j.Pointer(asxb, 8) {
		chained := len(tcbs)
		tcbs = append(tcbs, slices.DeleteFunc(j.scanForTCBs(), func(tcb uint64) bool { return seen[tcb] })...)
		if len(tcbs) > 0 && (next != 0 || len(tcbs) > chained) {
			j.warnings = append(j.warnings, report.DamagedDump.Warn(
				"the chain of tasks is broken or not dumped, and %d were found by searching, so some may be missing or stale; dump with SDATA=(PSA,SQA,LSQA,NUC,RGN)", len(tcbs)-chained))
		}
	}
	if len(tcbs) > core.MaxThreads {
		tcbs, j.warnings = tcbs[:core.MaxThreads], append(j.warnings, core.TooManyThreads())
	}
	for _, tcb := range tcbs {
		j.tasks = append(j.tasks, j.task(tcb))
	}
	j.putFirst(j.likeliestFailure())
}

// scanForTCBs searches the private storage below 16 MiB, where all of them lie.
func (j *job) scanForTCBs() []uint64 {
	const eyecatcher, eyecatcherAt = 0xe3c3c240, 0x100
	if j.asid == common {
		return nil // most of that is other spaces' common storage
	}
	var found []uint64
	for _, page := range j.view.index.lowAddresses(j.asid) {
		for addr := page; addr < page+mvs.PageSize; addr += 8 {
			if tcb := addr - eyecatcherAt; j.Field(addr, 0, 4) == eyecatcher && j.requestBlocks(tcb) != nil {
				found = append(found, tcb)
			}
		}
	}
	return found
}

// likeliestFailure returns the task that the dump was probably taken for, or nil.
func (j *job) likeliestFailure() *core.Task {
	return j.firstTask(
		func(t *core.Task) bool { return t.Failed() && t.TCB == j.fromPSA(psaTCB) },
		func(t *core.Task) bool { return t.Failure != nil },
		(*core.Task).Failed,
	)
}

// firstTask returns a task that passes the earliest of these tests, or nil.
func (j *job) firstTask(tests ...func(*core.Task) bool) *core.Task {
	for _, test := range tests {
		if i := slices.IndexFunc(j.tasks, test); i >= 0 {
			return j.tasks[i]
		}
	}
	return nil
}

func (j *job) putFirst(task *core.Task) {
	if task != nil {
		j.tasks = slices.Insert(slices.DeleteFunc(j.tasks, func(t *core.Task) bool { return t == task }), 0, task)
	}
}
