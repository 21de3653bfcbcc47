package flow

import (
	"maps"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// Transfer is an instruction by which a function passes control to another.
type Transfer struct {
	*arch.Inst
	// At is its address, and After the one that follows it and its delay slot.
	At, After uint64
}

// Transfers are all that a function has, by address.
type Transfers struct {
	Calls []Transfer
	// TailCalls include each indirect jump that may be one, although it may be a switch.
	TailCalls []Transfer
	// Contains reports whether an address is in the function, or in a part of it that lies elsewhere.
	Contains func(addr uint64) bool
}

// TransfersFrom returns those of the function that is entered at entry. It returns nil if some may be missing.
func (a *Analyzer) TransfersFrom(entry uint64) *Transfers {
	extent := a.program.Extent(entry)
	// In a gap nothing says where the function ends, and finding out takes a pass over the whole file.
	if !a.cpu.CanAnalyze() || extent.Kind == core.NoFile || extent.Kind == core.Gap {
		return nil
	}
	granted := a.beginQuery()
	defer a.endQuery(granted)

	f := a.regionFrom(extent.Start, extent).functionAtStart()
	if f == nil || f.isContradicted() || !f.hasInstructionAt(entry) || a.queryBudget <= 0 {
		return nil
	}
	// The analysis follows a jump into the middle of another function, as to a local entry point on POWER.
	isElsewhere := func(addr uint64) bool {
		return !extent.Contains(addr) && a.program.Extent(addr).Kind == core.Function
	}
	found := &Transfers{Contains: func(addr uint64) bool {
		return f.contains(a.cpu, addr) && !isElsewhere(arch.CodePointer(addr, a.cpu.IsThumb(entry)))
	}}
	for _, pc := range slices.Sorted(maps.Keys(f.before)) {
		inst := a.decode(pc)
		if inst == nil || inst.Flow == arch.Next || isElsewhere(pc) {
			continue
		}
		transfer := a.transferAt(pc, inst)
		isJump := inst.Flow == arch.Jump || inst.Flow == arch.Branch
		jumpsOut := isJump && (slices.Contains(f.tailCalls, inst.Target) || isElsewhere(inst.Target))
		switch {
		case jumpsOut || a.isTailCall(pc, inst) || a.mayLeaveIndirectly(f, pc):
			found.TailCalls = append(found.TailCalls, transfer)
		case inst.Flow == arch.Call:
			found.Calls = append(found.Calls, transfer)
		}
	}
	return found
}

// transferAt states an instruction with plain addresses, as a decoder does.
func (a *Analyzer) transferAt(pc uint64, inst *arch.Inst) Transfer {
	plain := *inst
	plain.Target = a.cpu.CodeAddress(inst.Target)
	transfer := Transfer{Inst: &plain, At: a.cpu.CodeAddress(pc), After: a.cpu.CodeAddress(addressAfter(pc, inst))}
	if count := len(inst.Parts); count > 0 {
		transfer.At = transfer.After - inst.Parts[count-1].Len
	}
	return transfer
}

// mayLeaveIndirectly reports whether f has an indirect jump at pc, with no frame to show that it is a switch.
func (a *Analyzer) mayLeaveIndirectly(f *function, pc uint64) bool {
	s := f.atIndirectJump[pc]
	if s == nil {
		return false
	}
	gone, known := s.isFrameGone(a.cpu)
	return gone || !known
}
