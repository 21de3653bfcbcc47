package zosdump

import (
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// readTask gathers how a task ended, if it did, and every set of its registers.
func (j *job) readTask(tcb uint64) *core.Task {
	stcb := j.Pointer(tcb, tcbSTCB)

	task := &core.Task{TCB: tcb, RequestBlocks: j.requestBlocks(tcb)}
	task.Abend = j.taskAbend(tcb)
	task.Failure = j.readRTM2WA(j.Pointer(tcb, tcbRTM2WA))
	task.Environments = le.Environments(j.Storage, le.Anchors{
		LAA:       j.Pointer(stcb, stcbLAA),
		TCBAnchor: j.Pointer(tcb, tcbLEAnchor),
		R12:       j.Field(tcb, tcbR12, halfRegisterSize),
	})

	programs, services := j.requestBlockStates(tcb, stcb)
	entries := j.linkageStack(stcb)
	task.LacksStates = len(entries) == 0 && j.mayHaveLinkageEntries(stcb)
	var programCalls []core.TaskState
	for _, entry := range entries {
		if entry.InProgramCall {
			programCalls = append(programCalls, entry)
		} else {
			task.Stacked = append(task.Stacked, entry.State)
		}
	}
	// During a PC or an SVC the newest registers are the system's, so those of its caller come before them.
	task.States = slices.Concat(programCalls, programs, services, j.unixCallerStates(stcb), savedStackStates(task.Environments))
	return task
}

// fieldOf returns the address of a field, or zero if its block's is null. The PSA lies there, and would pass for the block.
func fieldOf(block, offset uint64) uint64 {
	if block == 0 {
		return 0
	}
	return block + offset
}

// taskAbend returns none for a task that ended normally, which has its return code in the same field.
func (j *job) taskAbend(tcb uint64) mvs.Abend {
	isEnding := j.Field(tcb, tcbEndingFlags, 1)&tcbIsEndingAbnormally != 0
	hasWorkArea := j.Pointer(tcb, tcbRTM2WA) != 0
	hasAbendOptions := j.Field(tcb, tcbCompletionFlags, 1) != 0
	if !isEnding && !hasWorkArea && !hasAbendOptions {
		return mvs.Abend{}
	}
	reason, err := j.Uint(tcb+tcbReason, 4)
	return mvs.CompletionWord(j.Field(tcb, tcbCompletion, 4), reason, err == nil)
}

// requestBlocks returns a task's RBs, newest first. It returns nil unless their chain leads back to the task.
func (j *job) requestBlocks(tcb uint64) []uint64 {
	const maxBlocks = 256
	var blocks []uint64
	rb := j.Pointer(tcb, tcbNewestRB)
	for rb != 0 && len(blocks) < maxBlocks {
		if rb == tcb {
			return blocks
		}
		blocks = append(blocks, rb)
		rb = j.Field(rb, rbOlder, 3)
	}
	return nil
}

// requestBlockStates returns the states of a task's programs, and those of the system's services, each newest first.
// An RB has its own PSW, but its registers are in the next newer RB. Those of the newest are in the TCB.
func (j *job) requestBlockStates(tcb, stcb uint64) (programs, services []core.TaskState) {
	source := report.FromTCB
	lowHalves := tcb + tcbRegisters
	highHalves := fieldOf(stcb, stcbHighHalves)
	for _, rb := range j.requestBlocks(tcb) {
		if psw, ok := j.ReadPSW(rb+rbPSW, shortPSWSize); ok {
			state := core.TaskState{Source: source}
			state.PSW = psw
			state.Regs = j.SplitRegisters(psw.Mode, lowHalves, highHalves)
			state.Interruption = mvs.Interruption{
				Length: j.Field(rb-rbPrefixInstructionLength, 0, 1),
				Code:   j.Field(rb-rbPrefixInterruptCode, 0, 2),
			}
			if j.Field(rb, rbStatus, 1)&rbTypeBits == rbTypeProgram {
				programs = append(programs, state)
			} else {
				services = append(services, state)
			}
		}
		xsb := j.Pointer(rb-rbPrefixXSB, 0)
		source = report.FromRequestBlock
		lowHalves = rb + rbRegisters
		highHalves = fieldOf(xsb, xsbHighHalves)
	}
	return programs, services
}

// unixCallerStates returns the state of the caller of a z/OS UNIX service, or nothing if the task is not in one.
func (j *job) unixCallerStates(stcb uint64) []core.TaskState {
	otcb := j.Pointer(stcb, stcbOTCB)
	usta := j.Pointer(j.Pointer(otcb, otcbCopyOnFork), copyOnForkUSTA)
	psw, ok := j.ReadPSW(usta+ustaPSW, longPSWSize)
	if usta == 0 || !ok {
		return nil
	}
	if j.Field(otcb, otcbFlags, 1)&otcbRegistersInUSTA == 0 {
		return nil
	}
	if psw.Mode == mvs.Mode64 {
		return nil // such a program needs the registers' high halves, which the USTA lacks
	}
	state := core.TaskState{Source: report.FromUSTA}
	state.PSW = psw
	state.Regs = j.Registers(usta+ustaRegisters, halfRegisterSize)
	return []core.TaskState{state}
}

// savedStackStates returns the stack pointers that Language Environment saved when it called the system.
// They come with no other register, and no instruction address.
func savedStackStates(environments []le.Environment) []core.TaskState {
	const xplinkStackPointer = 4
	var states []core.TaskState
	for _, env := range environments {
		if env.SavedSP == 0 {
			continue
		}
		state := core.TaskState{Source: report.FromLCA}
		state.Mode = env.Mode
		state.Regs.Set(xplinkStackPointer, env.SavedSP)
		states = append(states, state)
	}
	return states
}
