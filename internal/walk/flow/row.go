package flow

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
)

// Frame is a function's frame at one instruction.
type Frame struct {
	// Row is the call frame information that the compiler left out.
	Row *cfi.Row

	cpu *arch.Arch
	// state is nil in an outermost frame, and in one that was found by reading ahead.
	state *state
}

// CFAFrom returns the CFA's distance from a register, which need not be the one that Row uses.
func (f *Frame) CFAFrom(reg arch.Reg) (int64, bool) {
	if f.state == nil {
		return f.Row.CFA.Offset, reg == f.Row.CFA.Source
	}
	v := f.state.regs[reg]
	return entryCFA(f.cpu) - v.offset, v.base == f.cpu.SP && !isRealigned(v.offset)
}

// hasSameCFA reports whether two frames are known to agree on the CFA.
func (f *Frame) hasSameCFA(other *Frame) bool {
	offset, known := f.CFAFrom(other.Row.CFA.Source)
	return known && offset == other.Row.CFA.Offset
}

// outermostFrame returns a frame whose return address is undefined, which is how CFI marks the end of a stack.
func outermostFrame(cpu *arch.Arch) *Frame {
	return &Frame{Row: &cfi.Row{CFA: cfi.Rule{Source: cpu.SP}}, cpu: cpu}
}

// entryCFA is the CFA's distance from the stack pointer on entry.
func entryCFA(cpu *arch.Arch) int64 {
	if cpu.Link == arch.NoReg {
		return -cpu.ReturnSlot
	}
	return cpu.CFAOffset
}

// returnAddress is the base whose initial value a function returns to.
func returnAddress(cpu *arch.Arch) arch.Reg {
	if cpu.Link == arch.NoReg {
		return pushedReturn
	}
	return cpu.Link
}

// canUnwind reports whether the state says where the caller is, so that frame would not return nil.
func (s *state) canUnwind(cpu *arch.Arch) bool { return s.canUnwindTo(cpu, returnAddress(cpu)) }

// canUnwindTo is canUnwind for a function that returns to the initial value of link.
func (s *state) canUnwindTo(cpu *arch.Arch, link arch.Reg) bool {
	source := s.cfaRegister(cpu)
	hasCFA := source != arch.NoReg && !s.hasLostCFA(cpu, source)
	return s.windows != lostWindows && hasCFA && s.canRecover(cpu, link)
}

// frame states how to reach the caller from this state. It returns nil if the state does not say.
func (s *state) frame(cpu *arch.Arch) *Frame { return s.frameReturningTo(cpu, returnAddress(cpu)) }

// frameReturningTo is frame for a function that returns to the initial value of link.
func (s *state) frameReturningTo(cpu *arch.Arch, link arch.Reg) *Frame {
	if !s.canUnwindTo(cpu, link) {
		return nil
	}
	source := s.cfaRegister(cpu)
	row := &cfi.Row{
		CFA:         cfi.Rule{Kind: cfi.RegOffset, Source: source, Offset: entryCFA(cpu) - s.regs[source].offset},
		Return:      s.locate(cpu, link),
		WindowSaved: s.windows > 0,
	}
	if !row.WindowSaved { // a window holds all the preserved registers
		row.Saved = s.savedRules(cpu)
	}
	s.restateRealigned(cpu, row)
	return &Frame{Row: row, cpu: cpu, state: s}
}

// savedRules returns a rule for each preserved register that is saved, moved or lost.
func (s *state) savedRules(cpu *arch.Arch) []cfi.SavedReg {
	var rules []cfi.SavedReg
	for reg := range cpu.Preserved.All {
		rule := s.locate(cpu, reg)
		isInPlace := rule.Kind == cfi.RegOffset && rule.Source == reg
		if !isInPlace {
			rules = append(rules, cfi.SavedReg{Reg: reg, Rule: rule})
		}
	}
	return rules
}

// hasFramePointer reports whether the FP register serves as one, and does not merely point at a local variable.
func (s *state) hasFramePointer(cpu *arch.Arch) bool {
	if cpu.FP == arch.NoReg {
		return false
	}
	if cpu.BuildsFrameAtOnce {
		return true
	}
	// A real frame pointer points at the record that holds the caller's.
	fp := s.regs[cpu.FP]
	callersFP := slot{offset: fp.offset + cpu.SavedFP, holds: cpu.FP}
	return fp.base == cpu.SP && slices.Contains(s.slots, callersFP)
}

// hasLooseFramePointer reports whether a register that may serve as a frame pointer points into the frame.
func (s *state) hasLooseFramePointer(cpu *arch.Arch) bool {
	for reg := range cpu.LooseFramePointers.All {
		if s.regs[reg].base == cpu.SP {
			return true
		}
	}
	return false
}

// cfaRegister picks a register at a known distance from the initial stack pointer, or returns NoReg.
func (s *state) cfaRegister(cpu *arch.Arch) arch.Reg {
	var framePointer arch.RegSet
	if s.hasFramePointer(cpu) {
		framePointer = arch.SetOf(cpu.FP)
	}
	bestFirst := [...]arch.RegSet{framePointer, arch.SetOf(cpu.SP), cpu.LooseFramePointers, cpu.Preserved, allRegs}
	for _, regs := range bestFirst {
		for reg := range regs.All {
			if s.regs[reg].base == cpu.SP {
				return reg
			}
		}
	}
	return arch.NoReg
}

// canRecover reports whether the initial value of reg is still to be found somewhere.
func (s *state) canRecover(cpu *arch.Arch, reg arch.Reg) bool {
	return s.locate(cpu, reg).Kind != cfi.Undefined
}

// locate says where the initial value of reg is. A slot is preferred, since a walk may not
// know the registers. But a slot that was popped comes last, since a signal may overwrite it.
func (s *state) locate(cpu *arch.Arch, reg arch.Reg) cfi.Rule {
	lastResort := cfi.Rule{Kind: cfi.Undefined}
	sp, spKnown := s.spOffset(cpu)
	for _, saved := range s.slots {
		if saved.holds != reg {
			continue
		}
		inSlot := cfi.Rule{Kind: cfi.AtCFA, Offset: saved.offset - entryCFA(cpu)}
		isPopped := spKnown && saved.offset < sp
		if !isPopped {
			return inSlot
		}
		lastResort = inSlot
	}
	if holder := s.registerHolding(reg); holder != arch.NoReg {
		return cfi.Rule{Kind: cfi.RegOffset, Source: holder}
	}
	return lastResort
}

// registerHolding returns a register that holds the initial value of reg, or NoReg. It prefers reg itself.
func (s *state) registerHolding(reg arch.Reg) arch.Reg {
	wanted := initialValue(reg)
	if wanted.isFromRegister() && s.regs[reg] == wanted {
		return reg
	}
	if i := slices.Index(s.regs[:], wanted); i >= 0 {
		return arch.Reg(i)
	}
	return arch.NoReg
}
