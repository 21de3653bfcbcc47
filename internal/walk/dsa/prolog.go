package dsa

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/format/mvs"
)

// decode returns the instruction at addr.
func (w *Walker) decode(mode mvs.Mode, addr uint64) (arch.Inst, bool) {
	cpu := all.ZOS31
	if mode == mvs.Mode64 {
		cpu = all.ZOS
	}
	opcode := byte(w.text.Field(addr, 0, 1))
	code := make([]byte, mvs.InstructionLength(opcode))
	if w.text.Read(code, addr) != nil {
		return arch.Inst{}, false
	}
	return cpu.Decode(code, addr)
}

// prologStep recognises the instruction that does one part of a prolog's work.
type prologStep func(arch.Inst) bool

func writesR4(inst arch.Inst) bool { return inst.Writes().Has(r4) }

func writesR13(inst arch.Inst) bool { return inst.Writes().Has(r13) }

func storesR7(inst arch.Inst) bool {
	return slices.ContainsFunc(inst.Effects, func(e arch.Effect) bool { return e.Op == arch.Store && e.Src == r7 })
}

// isBeforeInProlog reports whether a stopped frame has yet to take a step of the prolog that begins at start.
// It is false if the prolog has no such step.
func (w *Walker) isBeforeInProlog(p *position, start uint64, isStep prologStep) bool {
	const maxInstructions = 24
	addr := start
	for range maxInstructions {
		inst, ok := w.decode(p.Mode, addr)
		if !ok || !inst.FallsThrough() {
			return false
		}
		if isStep(inst) {
			return p.Instruction <= addr
		}
		addr += inst.Len
	}
	return false
}

// isReturning reports whether an XPLINK routine has given its frame up: it runs
// straight to its return without touching R4 or R7 again.
func (w *Walker) isReturning(p *position) bool {
	const maxInstructions = 8
	addr := p.Instruction
	for range maxInstructions {
		if w.isXPLINKReturn(addr) {
			return true
		}
		inst, ok := w.decode(p.Mode, addr)
		if !ok || inst.Flow != arch.Next {
			return false
		}
		if inst.Writes().Has(r4) || inst.Writes().Has(r7) {
			return false
		}
		addr += inst.Len
	}
	return false
}

// isXPLINKReturn reports whether the instruction at addr is a branch through R7.
func (w *Walker) isXPLINKReturn(addr uint64) bool {
	const (
		branchFromR7     = 0x47f07000 // B displacement(,R7)
		displacementMask = 0x00000fff
		branchToR7       = 0x07f7 // BR R7
	)
	if w.text.Field(addr, 0, 4)&^displacementMask == branchFromR7 {
		return true
	}
	return w.text.Field(addr, 0, 2) == branchToR7
}
