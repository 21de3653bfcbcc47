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
	code := make([]byte, [...]int{2, 4, 4, 6}[w.Field(addr, 0, 1)>>6])
	if w.Read(code, addr) != nil {
		return arch.Inst{}, false
	}
	return cpu.Decode(code, addr)
}

func writes(inst arch.Inst, reg arch.Reg) bool {
	return inst.Clobbers.Has(reg) || slices.ContainsFunc(inst.Effects, func(e arch.Effect) bool { return e.Op != arch.Store && e.Dst == reg })
}

func stores(inst arch.Inst, reg arch.Reg) bool {
	return slices.ContainsFunc(inst.Effects, func(e arch.Effect) bool { return e.Op == arch.Store && e.Src == reg })
}

// firstStep returns the first instruction of a prolog that does something,
// reading straight on from start. It is zero if the prolog ends first.
func (w *Walker) firstStep(mode mvs.Mode, start uint64, does func(arch.Inst) bool) uint64 {
	const maxProlog = 24
	for addr, count := start, 0; count < maxProlog; count++ {
		inst, ok := w.decode(mode, addr)
		if !ok || !inst.FallsThrough() {
			break
		}
		if does(inst) {
			return addr
		}
		addr += inst.Len
	}
	return 0
}

// precedes reports whether a stopped frame has yet to take a step of its prolog.
func (w *Walker) precedes(p *position, start uint64, does func(arch.Inst) bool) bool {
	step := w.firstStep(p.Mode, start, does)
	return step != 0 && p.Instruction <= step
}

// isReturning reports whether an XPLINK routine has given its frame up: it runs
// straight to its return without touching R4 or R7 again.
func (w *Walker) isReturning(p *position) bool {
	const maxEpilog, branchOnR7, branchToR7 = 8, 0x47f07, 0x07f7
	for addr, count := p.Instruction, 0; count < maxEpilog; count++ {
		if w.Field(addr, 0, 4)>>12 == branchOnR7 || w.Field(addr, 0, 2) == branchToR7 {
			return true
		}
		inst, ok := w.decode(p.Mode, addr)
		if !ok || inst.Flow != arch.Next || writes(inst, r4) || writes(inst, r7) {
			break
		}
		addr += inst.Len
	}
	return false
}
