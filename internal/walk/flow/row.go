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
	// state is nil in a frame that was found by reading ahead.
	state *state
}

// CFAFrom returns the CFA's distance from a register, which need not be the one that Row uses.
func (f *Frame) CFAFrom(reg arch.Reg) (int64, bool) {
	if f.state == nil {
		return f.Row.CFA.Offset, reg == f.Row.CFA.Source
	}
	v := f.state.regs[reg]
	return entryCFA(f.cpu) - v.offset, v.base == f.cpu.SP
}

// entryCFA is the CFA's distance from the stack pointer on entry.
func entryCFA(cpu *arch.Arch) int64 {
	if cpu.Link == arch.NoReg {
		return -cpu.ReturnSlot
	}
	return cpu.CFAOffset
}

// returnAddress is the base of the value that a function returns to.
func returnAddress(cpu *arch.Arch) arch.Reg {
	if cpu.Link == arch.NoReg {
		return pushedReturn
	}
	return cpu.Link
}

// frame states how to reach the caller from this state; nil if the state does not say.
func (s *state) frame(cpu *arch.Arch) *Frame {
	if s == nil || s.windows == lostWindows {
		return nil
	}
	anchor := s.anchor(cpu)
	if anchor == arch.NoReg {
		return nil
	}
	row := &cfi.Row{
		CFA:         cfi.Rule{Kind: cfi.RegOffset, Source: anchor, Offset: entryCFA(cpu) - s.regs[anchor].offset},
		Return:      s.whereabouts(cpu, returnAddress(cpu)),
		WindowSaved: s.windows > 0,
	}
	if row.Return.Kind == cfi.Undefined {
		return nil
	}
	for reg := range cpu.Preserved.All {
		if rule := s.whereabouts(cpu, reg); !row.WindowSaved && (rule.Kind != cfi.RegOffset || rule.Source != reg) {
			row.Saved = append(row.Saved, cfi.SavedReg{Reg: reg, Rule: rule})
		}
	}
	return &Frame{Row: row, cpu: cpu, state: s}
}

// isOutermost spots the ABI's mark of a first frame: a frame pointer that is cleared, and not saved.
func (s *state) isOutermost(cpu *arch.Arch) bool {
	return cpu.FP != arch.NoReg && s.regs[cpu.FP] == value{base: zero} && !s.keeps(cpu, cpu.FP)
}

// hasDiscardedLink spots the same where no register is cleared: a new thread calls without saving its return address.
func (s *state) hasDiscardedLink(cpu *arch.Arch) bool {
	return cpu.Link != arch.NoReg && cpu.Window == nil && s.anchor(cpu) == cpu.SP && s.regs[cpu.SP].offset == -cpu.CFAOffset && !s.keeps(cpu, cpu.Link)
}

// framePointer holds that register if it serves as one, and does not merely point at a local variable.
func (s *state) framePointer(cpu *arch.Arch) arch.RegSet {
	if cpu.FP != arch.NoReg && (cpu.Window != nil || s.regs[cpu.FP].base == cpu.SP && slices.Contains(s.slots, slot{offset: s.regs[cpu.FP].offset + cpu.SavedFP, holds: cpu.FP})) {
		return arch.SetOf(cpu.FP)
	}
	return 0
}

// anchor picks a register at a known distance from the entry stack pointer, or NoReg.
func (s *state) anchor(cpu *arch.Arch) arch.Reg {
	for _, choice := range [...]arch.RegSet{s.framePointer(cpu), arch.SetOf(cpu.SP), cpu.Preserved, allRegs} {
		for reg := range choice.All {
			if s.regs[reg].base == cpu.SP {
				return reg
			}
		}
	}
	return arch.NoReg
}

// whereabouts says where the entry value of wanted is now. A slot is preferred, since
// a walk may not know the registers, unless it has been popped and a signal may overwrite it.
func (s *state) whereabouts(cpu *arch.Arch, wanted arch.Reg) cfi.Rule {
	rule := cfi.Rule{Kind: cfi.Undefined}
	depth, known := s.depth(cpu)
	for _, saved := range s.slots {
		if saved.holds == wanted {
			if rule = (cfi.Rule{Kind: cfi.AtCFA, Offset: saved.offset - entryCFA(cpu)}); !known || saved.offset >= depth {
				return rule
			}
		}
	}
	for reg, v := range s.regs {
		if v == (value{base: wanted}) && (rule.Kind != cfi.RegOffset || arch.Reg(reg) == wanted) {
			rule = cfi.Rule{Kind: cfi.RegOffset, Source: arch.Reg(reg)}
		}
	}
	return rule
}

func (s *state) keeps(cpu *arch.Arch, reg arch.Reg) bool {
	return s.whereabouts(cpu, reg).Kind != cfi.Undefined
}

// isFramed reports whether the state says where the caller is.
func (s *state) isFramed(cpu *arch.Arch) bool {
	return s.windows != lostWindows && s.anchor(cpu) != arch.NoReg && s.keeps(cpu, returnAddress(cpu))
}

// contradicts reports whether no compiler would let two paths meet in these states.
func (s *state) contradicts(cpu *arch.Arch, other *state) bool {
	if s == other || !s.isFramed(cpu) || !other.isFramed(cpu) {
		return false
	}
	joined := s.join(other)
	mine, known := s.depth(cpu)
	theirs, alsoKnown := other.depth(cpu)
	// Only alloca moves the stack pointer on one path alone, and that needs a frame pointer.
	return !joined.isFramed(cpu) || known && alsoKnown && mine != theirs && cpu.FP != arch.NoReg && joined.framePointer(cpu) == 0
}
