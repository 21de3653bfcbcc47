package zosdump

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// Two blocks hold the state at an error: a task's RTM2WA, and the SDWA that the dump's header points to.

func allRegisters() arch.RegSet { return arch.Span(0, registerCount-1) }

// readRTM2WA returns the state at a task's error, or nil.
func (j *job) readRTM2WA(rtm2wa uint64) *core.TaskState {
	psw, ok := j.ReadPSW(rtm2wa+rtm2PSW, shortPSWSize)
	if rtm2wa == 0 || !ok {
		return nil
	}
	state := &core.TaskState{Source: report.FromRTM2WA}
	state.PSW = psw
	state.Regs = j.SplitRegisters(psw.Mode, rtm2wa+rtm2Registers, rtm2wa+rtm2HighHalves)
	state.Interruption = mvs.Interruption{
		Length: j.Field(rtm2wa, rtm2InstructionLength, 1),
		Code:   j.Field(rtm2wa, rtm2InterruptCode, 2),
	}
	if psw.Mode != mvs.Mode64 { // the field has four bytes
		state.NoteFault(j.Uint(rtm2wa+rtm2FaultAddress, 4))
		state.FaultPageMayBeStale = state.HasFaultPage
	}
	return state
}

// readSDWA returns the state at an error, or nil. Only an SDWA has a failing address or a PSW above 2 GiB.
func (j *job) readSDWA(sdwa uint64) *core.TaskState {
	psw, ok := j.ReadPSW(sdwa+sdwaPSW, shortPSWSize)
	if !ok || j.Field(sdwa, sdwaErrorFlags, 1)&sdwaStateIsInvalid != 0 {
		return nil
	}
	state := &core.TaskState{Source: report.FromSDWA}
	state.PSW = psw
	state.Regs = j.Registers(sdwa+sdwaRegisters, halfRegisterSize)
	state.Interruption = mvs.Interruption{
		Length: j.Field(sdwa, sdwaInstructionLength, 1),
		Code:   j.Field(sdwa, sdwaInterruptCode, 2),
	}

	extension64 := j.Pointer(j.Pointer(sdwa, sdwaExtensions), extensions64)
	switch {
	case extension64 != 0 && j.Dumped(extension64):
		state.Regs = j.Registers(extension64+extension64Registers, wholeRegisterSize)
		if longPSW, ok := j.ReadPSW(extension64+extension64PSW, longPSWSize); ok {
			state.PSW = longPSW
		}
		state.NoteFault(j.Uint(extension64+extension64FaultAddress, 8))
	case psw.Mode == mvs.Mode64:
		// The low halves alone would pass for a 64-bit program's whole registers.
		state.Regs = arch.Regs{Unreadable: allRegisters()}
	default:
		state.NoteFault(j.Uint(sdwa+sdwaFaultAddress, 4))
	}
	isValid := j.Field(j.firstExtension(sdwa), firstExtensionFlags, 1)&faultAddressIsValid != 0
	state.FaultPageMayBeStale = state.HasFaultPage && !isValid
	return state
}

func (j *job) firstExtension(sdwa uint64) uint64 {
	return j.Pointer(j.Pointer(sdwa, sdwaExtensions), extensionsFirst)
}

func (j *job) sdwaAbend(sdwa uint64) mvs.Abend {
	extension := j.firstExtension(sdwa)
	reason, err := j.Uint(extension+firstExtensionReason, 4)
	hasReason := extension != 0 && err == nil
	return mvs.CompletionWord(j.Field(sdwa, sdwaCompletion, 4), reason, hasReason)
}

// addSDWA gives the error in the header's SDWA to its task, and puts that task first.
// A recovery routine can ask for a dump before the task itself shows any failure.
func (j *job) addSDWA(sdwa uint64) {
	if !j.Is(sdwa, sdwaID, "SDWA") {
		return
	}
	state := j.readSDWA(sdwa)
	abend := j.sdwaAbend(sdwa)
	if state == nil {
		j.addBareAbend(abend)
		return
	}
	task := j.taskOfError(state.Mode, j.Registers(sdwa+sdwaRegisters, halfRegisterSize))
	if task == nil {
		if j.likeliestFailure() != nil {
			return // a task failed in some other way, so the SDWA is of an earlier error
		}
		task = &core.Task{} // the registers still give a stack, though no TCB goes with them
	}
	// The SDWA says more than an RTM2WA, unless it lacks registers.
	if task.Failure == nil || state.Regs.Known == allRegisters() {
		task.Failure = state
	}
	if abend.Occurred() {
		task.Abend = abend
	}
	j.putFirst(task)
}

// addBareAbend takes the code of an SDWA that has no state, and gives it to the task that was running.
// If none was, it gets a task of its own, so that the dump does not pass for one in which nothing failed.
func (j *job) addBareAbend(abend mvs.Abend) {
	if !abend.Occurred() || j.likeliestFailure() != nil {
		return
	}
	wasRunning := func(t *core.Task) bool { return t.TCB == j.fromPSA(psaTCB) && j.wasRunning() }
	task := j.firstTask(wasRunning)
	if task == nil {
		task = &core.Task{}
	}
	task.Abend = abend
	j.putFirst(task)
}

// taskOfError returns the task that an SDWA with this mode and these registers belongs to, or nil.
// The SDWA does not name its task.
func (j *job) taskOfError(mode mvs.Mode, lowHalves arch.Regs) *core.Task {
	matches := func(state core.TaskState) bool { return state.Mode == mode && sameLowHalves(&state.Regs, &lowHalves) }
	runningTCB := j.fromPSA(psaTCB)

	failedThere := func(t *core.Task) bool { return t.Failure != nil && matches(*t.Failure) }
	stoppedThere := func(t *core.Task) bool { return t.Failure == nil && slices.ContainsFunc(t.States, matches) }
	wasRunning := func(t *core.Task) bool { return t.Failure == nil && t.TCB == runningTCB && j.wasRunning() }
	return j.firstTask(failedThere, stoppedThere, wasRunning)
}

// wasRunning reports whether the PSA names this address space. TCBs of other spaces can lie at the same addresses.
func (j *job) wasRunning() bool { return j.ascb() == j.fromPSA(psaASCB) }

func sameLowHalves(a, b *arch.Regs) bool {
	for reg := range registerCount {
		if uint32(a.Value[reg]) != uint32(b.Value[reg]) {
			return false
		}
	}
	return true
}
