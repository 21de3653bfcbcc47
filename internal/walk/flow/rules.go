package flow

import "corestack/internal/arch"

// This file has the rules that compiled code keeps, as tests of a state.

// canCallWith reports whether the ABI allows a call with the CFA this far above the stack pointer.
func canCallWith(cpu *arch.Arch, distance int64) bool {
	if cpu.Link != arch.NoReg {
		return distance > cpu.CFAOffset // the callee needs an area for its saves
	}
	return cpu.CallAlign == 0 || distance%cpu.CallAlign == 0
}

// registerFlaw returns lostRegister if the return address or a preserved register cannot be recovered, and otherwise no flaw.
func (s *state) registerFlaw(cpu *arch.Arch) flaws {
	if _, known := s.spOffset(cpu); !known {
		return 0 // pushes on a stack that was realigned are not tracked
	}
	if s.isOutermost(cpu) {
		return 0
	}
	needed := cpu.Preserved &^ cpu.PreservedFloats
	needed |= arch.SetOf(returnAddress(cpu))
	for reg := range needed.All {
		if !s.canRecover(cpu, reg) {
			return lostRegister
		}
	}
	return 0
}

// isFrameGone reports whether the stack is as it was on entry, and whether that is known.
// A stack pointer that has become unknown gives true for gone, and false for known.
func (s *state) isFrameGone(cpu *arch.Arch) (gone, known bool) {
	if s.windows != 0 {
		return false, true
	}
	sp, known := s.spOffset(cpu)
	return sp == 0, known
}

// hasPoppedTooMuch reports whether the function has given up stack that is its caller's, or lost count of its windows.
func (s *state) hasPoppedTooMuch(cpu *arch.Arch) bool {
	if s.windows == lostWindows {
		return true
	}
	sp, known := s.spOffset(cpu)
	if !known || sp <= 0 {
		return false
	}
	// A function may pop its return address into a register, and an outermost one has no caller.
	return !s.isInRegister(pushedReturn) && !s.isOutermost(cpu)
}

// contradicts reports whether no compiler would let two paths meet in these states.
func (s *state) contradicts(cpu *arch.Arch, other *state) bool {
	if s == other || !s.canUnwind(cpu) || !other.canUnwind(cpu) {
		return false
	}
	joined := s.join(other)
	if !joined.canUnwind(cpu) {
		return true
	}
	sp, known := s.spOffset(cpu)
	otherSP, otherKnown := other.spOffset(cpu)
	spDiffers := known && otherKnown && sp != otherSP
	// Only alloca moves the stack pointer on one path alone, and that needs a frame pointer.
	return spDiffers && cpu.FP != arch.NoReg && !joined.hasFramePointer(cpu) && !joined.hasLooseFramePointer(cpu)
}

// isOutermost spots the ABI's mark of a thread's first frame: a frame pointer that is cleared, and not saved.
func (s *state) isOutermost(cpu *arch.Arch) bool {
	if cpu.FP == arch.NoReg {
		return false
	}
	return s.regs[cpu.FP] == constant(0) && !s.canRecover(cpu, cpu.FP)
}

// hasDiscardedLink spots a thread's first frame where no register is cleared. A new
// thread does not save its return address. It takes only the stack that its callee needs,
// unless it seems to have the frame of the function that made it, which then saves none either.
func (s *state) hasDiscardedLink(cpu *arch.Arch, functionSavesLink bool) bool {
	if cpu.Link == arch.NoReg || cpu.PrologueRenamesLink {
		return false
	}
	if s.cfaRegister(cpu) != cpu.SP || s.canRecover(cpu, cpu.Link) {
		return false
	}
	hasLeastFrame := s.regs[cpu.SP].offset == -cpu.CFAOffset
	return hasLeastFrame || !functionSavesLink
}
