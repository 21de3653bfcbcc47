package zosdump

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

func (j *job) task(tcb uint64) *core.Task {
	stcb := j.Pointer(tcb, 0x138)
	reason, err := j.Uint(tcb+0x130, 4)
	task := &core.Task{
		TCB:     tcb,
		Abend:   mvs.CompletionWord(j.Field(tcb, 0x10, 4), reason, err == nil),
		Failure: j.terminationState(j.Pointer(tcb, 0xe0)),
		Environments: le.Environments(j.Storage, le.Anchors{
			LAA: j.Pointer(stcb, 0x204), TCBAnchor: j.Pointer(tcb, 0x144), R12: j.Field(tcb, 0x60, 4),
		}),
	}
	programs, services := j.runningStates(tcb, stcb)
	var calls []core.TaskState
	entries := j.linkageStack(stcb)
	task.LacksStates = len(entries) == 0 && stcb != 0 && (!j.Dumped(stcb+0x80) || j.Pointer(stcb, 0x74) != j.Pointer(stcb, 0x80))
	for _, entry := range entries {
		if entry.InProgramCall {
			calls = append(calls, entry)
		} else {
			task.Stacked = append(task.Stacked, entry.State)
		}
	}
	// During a PC or an SVC, the newest registers are the system's.
	task.States = slices.Concat(calls, programs, services, j.unixState(stcb))
	for _, env := range task.Environments {
		if env.SavedSP != 0 {
			state := core.TaskState{State: mvs.State{PSW: mvs.PSW{Mode: env.Mode}}, Source: report.FromLCA}
			state.Regs.Set(4, env.SavedSP)
			task.States = append(task.States, state)
		}
	}
	return task
}

// requestBlocks returns a task's chain, newest first; nil unless it leads back to the task.
func (j *job) requestBlocks(tcb uint64) []uint64 {
	const maxBlocks = 256
	var blocks []uint64
	for rb := j.Pointer(tcb, 0); rb != 0 && len(blocks) < maxBlocks; rb = j.Field(rb, 0x1d, 3) {
		if rb == tcb {
			return blocks
		}
		blocks = append(blocks, rb)
	}
	return nil
}

// runningStates pairs each request block's PSW with its registers, which the
// next newer block holds, or for the newest the TCB. Both lists are newest first.
func (j *job) runningStates(tcb, stcb uint64) (programs, services []core.TaskState) {
	const typeBits, programType = 0xe0, 0x00
	source, low, high := report.FromTCB, tcb+0x30, stcb+0x1a0
	for _, rb := range j.requestBlocks(tcb) {
		if psw, ok := j.ReadPSW(rb+0x10, 8); ok {
			state := core.TaskState{Source: source, State: mvs.State{
				PSW: psw, Regs: j.SplitRegisters(psw.Mode, low, high),
				Interruption: mvs.Interruption{Length: j.Field(rb-3, 0, 1), Code: j.Field(rb-2, 0, 2)},
			}}
			if j.Field(rb, 0x0a, 1)&typeBits == programType {
				programs = append(programs, state)
			} else {
				services = append(services, state)
			}
		}
		source, low, high = report.FromRequestBlock, rb+0x20, j.Pointer(rb-0x20, 0)+0x80
	}
	return programs, services
}

// linkageStack returns the entries that this space's programs made, newest first.
func (j *job) linkageStack(stcb uint64) []core.TaskState {
	const (
		descriptorSize, wideSize, oldSize = 8, 0x128, 0xa8
		maxEntries                        = 4096
		// Entry types, less the bit that marks the wide form.
		typeBits, branch, programCall = 0x77, 0x04, 0x05
	)
	empty := j.Pointer(stcb, 0x80)
	size := j.Field(empty, 4, 2)
	if size != wideSize && size != oldSize {
		return nil
	}
	var entries []core.TaskState
	for descriptor := j.Pointer(stcb, 0x74); descriptor != empty && len(entries) < maxEntries; descriptor -= size {
		kind, entry := j.Field(descriptor, 0, 1)&typeBits, descriptor+descriptorSize-size
		if kind != branch && kind != programCall {
			break
		}
		state := core.TaskState{Source: report.FromLinkageStack, InProgramCall: kind == programCall}
		state.Code = j.Field(entry, 0x94, 4)
		if mask := j.Field(entry, 0x88, 8); size == wideSize {
			state.PSW, state.Regs = mvs.LongPSW(mask, j.Field(entry, 0xa8, 8)), j.Registers(entry, 8)
		} else {
			state.PSW, state.Regs = mvs.ShortPSW(mask), j.Registers(entry, 4)
		}
		if state.Address != 0 && j.Field(entry, 0x86, 2) == uint64(j.asid) {
			entries = append(entries, state)
		}
	}
	return entries
}

// unixState returns the caller of a z/OS UNIX service, if the task is in one.
func (j *job) unixState(stcb uint64) []core.TaskState {
	const inService = 0x40
	otcb := j.Pointer(stcb, 0xd8)
	usta := j.Pointer(j.Pointer(otcb, 0x38), 4)
	psw, ok := j.ReadPSW(usta+0x10, 16)
	if usta == 0 || !ok || j.Field(otcb, 0x1e, 1)&inService == 0 || psw.Mode == mvs.Mode64 { // it keeps no high halves
		return nil
	}
	return []core.TaskState{{State: mvs.State{PSW: psw, Regs: j.Registers(usta+0x20, 4)}, Source: report.FromUSTA}}
}

// terminationState reads an RTM2WA.
func (j *job) terminationState(area uint64) *core.TaskState {
	psw, ok := j.ReadPSW(area+0x7c, 8)
	if area == 0 || !ok {
		return nil
	}
	return &core.TaskState{Source: report.FromRTM2WA, State: mvs.State{
		PSW: psw, Regs: j.SplitRegisters(psw.Mode, area+0x3c, area+0x5c8),
		Interruption: mvs.Interruption{Length: j.Field(area, 0x85, 1), Code: j.Field(area, 0x86, 2)},
	}}
}

// errorState reads an SDWA, which alone has the failing address and a PSW above 2 GiB.
func (j *job) errorState(sdwa uint64) (*core.TaskState, mvs.Abend) {
	psw, ok := j.ReadPSW(sdwa+0x68, 8)
	if !ok || !j.Is(sdwa, 0x293, "SDWA") {
		return nil, mvs.Abend{}
	}
	state := &core.TaskState{Source: report.FromSDWA, State: mvs.State{
		PSW: psw, Regs: j.Registers(sdwa+0x18, 4),
		Interruption: mvs.Interruption{Length: j.Field(sdwa, 0x71, 1), Code: j.Field(sdwa, 0x72, 2)},
	}}
	extensions := j.Pointer(sdwa, 0x170)
	if wide := j.Pointer(extensions, 0x18); wide != 0 && j.Dumped(wide) {
		state.Regs = j.Registers(wide, 8)
		if psw, ok := j.ReadPSW(wide+0x158, 16); ok {
			state.PSW = psw
		}
		state.NoteFault(j.Uint(wide+0x148, 8))
	} else if psw.Mode == mvs.Mode64 {
		state.Regs = arch.Regs{Unreadable: arch.Span(0, 15)}
	} else {
		state.NoteFault(j.Uint(sdwa+0x74, 4))
	}
	first := j.Pointer(extensions, 4)
	reason, err := j.Uint(first+0x2c, 4)
	return state, mvs.CompletionWord(j.Field(sdwa, 4, 4), reason, first != 0 && err == nil)
}

// addErrorRecord gives the header's SDWA to its task. A recovery routine can
// ask for a dump before the task itself shows any failure.
func (j *job) addErrorRecord(sdwa uint64) {
	state, abend := j.errorState(sdwa)
	if state == nil {
		return
	}
	task := j.taskOf(state, j.Registers(sdwa+0x18, 4))
	if task == nil && j.likeliestFailure() != nil {
		return // it is of an earlier error
	} else if task == nil {
		task = &core.Task{}
	}
	if task.Failure == nil || state.Regs.Known == arch.Span(0, 15) {
		task.Failure = state
	}
	if abend.Occurred() {
		task.Abend = abend
	}
	j.putFirst(task)
}

func (j *job) taskOf(state *core.TaskState, lowHalves arch.Regs) *core.Task {
	same := func(other core.TaskState) bool {
		for reg := range 16 {
			if uint32(other.Regs.Value[reg]) != uint32(lowHalves.Value[reg]) {
				return false
			}
		}
		return other.Mode == state.Mode
	}
	current := j.fromPSA(psaTCB)
	return j.firstTask(
		func(t *core.Task) bool { return t.Failure != nil && same(*t.Failure) },
		func(t *core.Task) bool { return t.Failure == nil && slices.ContainsFunc(t.States, same) },
		func(t *core.Task) bool { return t.Failure == nil && t.TCB == current && j.ascb() == j.fromPSA(psaASCB) },
	)
}
