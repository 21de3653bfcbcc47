package zosdump

import (
	"corestack/internal/core"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// linkageStack returns the entries that this address space's programs made, newest first.
// The processor makes an entry, with the caller's state, for each PC or BAKR instruction.
func (j *job) linkageStack(stcb uint64) []core.TaskState {
	const maxEntries = 4096
	empty := j.Pointer(stcb, stcbEmptyDescriptor)
	entrySize := j.Field(empty, descriptorNextEntrySize, 2)
	if entrySize != entrySize64 && entrySize != entrySize31 {
		return nil
	}
	var states []core.TaskState
	newest := j.Pointer(stcb, stcbNewestDescriptor)
	for descriptor := newest; descriptor != empty && len(states) < maxEntries; descriptor -= entrySize {
		entryType := j.Field(descriptor, descriptorType, 1) & entryTypeBits
		if entryType != entryTypeBranch && entryType != entryTypeProgramCall {
			break
		}
		entry := descriptor + entryDescriptorSize - entrySize
		state := core.TaskState{
			State:         j.readLinkageEntry(entry, entrySize),
			Source:        report.FromLinkageStack,
			InProgramCall: entryType == entryTypeProgramCall,
		}
		// An entry that was made in another address space has that space's addresses.
		if state.Address != 0 && j.Field(entry, entryPrimaryASID, 2) == uint64(j.asid) {
			states = append(states, state)
		}
	}
	return states
}

func (j *job) readLinkageEntry(entry, entrySize uint64) mvs.State {
	var state mvs.State
	state.Code = j.Field(entry, entryPCNumber, 4)
	psw := j.Field(entry, entryPSW, 8)
	if entrySize == entrySize64 {
		state.PSW = mvs.LongPSW(psw, j.Field(entry, entryPSWAddress, 8))
		state.Regs = j.Registers(entry+entryRegisters, wholeRegisterSize)
	} else {
		state.PSW = mvs.ShortPSW(psw)
		state.Regs = j.Registers(entry+entryRegisters, halfRegisterSize)
	}
	return state
}

// mayHaveLinkageEntries reports whether the STCB says that the linkage stack has entries, or is not dumped and cannot say.
func (j *job) mayHaveLinkageEntries(stcb uint64) bool {
	if stcb == 0 {
		return false
	}
	if !j.Dumped(stcb + stcbEmptyDescriptor) {
		return true
	}
	return j.Pointer(stcb, stcbNewestDescriptor) != j.Pointer(stcb, stcbEmptyDescriptor)
}
