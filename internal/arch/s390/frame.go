package s390

import (
	"slices"

	"golang.org/x/arch/s390x/s390xasm"

	"corestack/internal/arch"
)

// frameOp is an instruction that can build a frame, by what it does.
type frameOp uint8

const (
	otherOp frameOp = iota
	storeOne
	loadOne
	storeMany
	loadMany
	copyReg
	loadImmediate
	addImmediate
	subImmediate
	addImmediateTo
	addReg
	subReg
	loadAddress
)

// classify returns what op does, and the word size at which it does it; 0 for either.
func classify(op s390xasm.Op) (frameOp, int64) {
	switch op {
	case s390xasm.ST, s390xasm.STY:
		return storeOne, 4
	case s390xasm.STG, s390xasm.STD, s390xasm.STDY:
		return storeOne, 8
	case s390xasm.L, s390xasm.LY:
		return loadOne, 4
	case s390xasm.LG, s390xasm.LD, s390xasm.LDY:
		return loadOne, 8
	case s390xasm.STM, s390xasm.STMY:
		return storeMany, 4
	case s390xasm.STMG:
		return storeMany, 8
	case s390xasm.LM, s390xasm.LMY:
		return loadMany, 4
	case s390xasm.LMG:
		return loadMany, 8
	case s390xasm.LR:
		return copyReg, 4
	case s390xasm.LGR, s390xasm.LDGR, s390xasm.LGDR:
		return copyReg, 0
	case s390xasm.LHI:
		return loadImmediate, 4
	case s390xasm.LGHI, s390xasm.LGFI:
		return loadImmediate, 0
	case s390xasm.AHI, s390xasm.AFI, s390xasm.ALFI:
		return addImmediate, 4
	case s390xasm.AGHI, s390xasm.AGFI, s390xasm.ALGFI:
		return addImmediate, 0
	case s390xasm.SLFI:
		return subImmediate, 4
	case s390xasm.SLGFI:
		return subImmediate, 0
	case s390xasm.AHIK:
		return addImmediateTo, 4
	case s390xasm.AGHIK:
		return addImmediateTo, 0
	case s390xasm.AR:
		return addReg, 4
	case s390xasm.AGR:
		return addReg, 0
	case s390xasm.SR:
		return subReg, 4
	case s390xasm.SGR:
		return subReg, 0
	case s390xasm.LA, s390xasm.LAY:
		return loadAddress, 0
	}
	return otherOp, 0
}

func (d decoder) decodeFrameOp(inst *arch.Inst, op s390xasm.Op, ops operands) bool {
	kind, size := classify(op)
	if kind == otherOp || size != 0 && size != d.wordSize {
		return false
	}
	first := ops.reg(0)
	base, index, displacement := ops.address()
	if index != arch.NoReg && kind != loadAddress {
		return false
	}
	switch kind {
	case storeOne:
		inst.Do(arch.Store, base, first, displacement)
	case loadOne:
		inst.Do(arch.Load, first, base, displacement)
	case storeMany:
		for i, reg := range registerRange(first, ops.reg(1)) {
			inst.Do(arch.Store, base, reg, displacement+int64(i)*size)
		}
	case loadMany:
		// The base is loaded last, since the other loads use its old value.
		regs := registerRange(first, ops.reg(1))
		for i, reg := range regs {
			if reg != base {
				inst.Do(arch.Load, reg, base, displacement+int64(i)*size)
			}
		}
		if i := slices.Index(regs, base); i >= 0 {
			inst.Do(arch.Load, base, base, displacement+int64(i)*size)
		}
	case copyReg:
		inst.Do(arch.Add, first, ops.reg(1), 0)
	case loadImmediate:
		inst.Do(arch.Add, first, arch.NoReg, ops.immediate())
	case addImmediate:
		inst.Do(arch.Add, first, first, ops.immediate())
	case subImmediate:
		inst.Do(arch.Add, first, first, -ops.immediate())
	case addImmediateTo:
		inst.Do(arch.Add, first, ops.reg(1), ops.immediate())
	case addReg:
		inst.Combine(arch.Add, first, first, ops.reg(1))
	case subReg:
		inst.Combine(arch.Sub, first, first, ops.reg(1))
	case loadAddress:
		inst.Effects = []arch.Effect{{Op: arch.Add, Dst: first, Src: base, Other: index, Imm: displacement}}
	}
	return true
}

// decodePoolOp follows the size of a large frame, which gcc keeps in the literal pool.
func decodePoolOp(inst *arch.Inst, op s390xasm.Op, ops operands, pc uint64) bool {
	size := uint8(4)
	switch op {
	case s390xasm.LARL:
		inst.Do(arch.Add, ops.reg(0), arch.NoReg, int64(ops.target(pc)))
	case s390xasm.AG:
		size = 8
		fallthrough
	case s390xasm.A, s390xasm.AY, s390xasm.AGF:
		base, index, displacement := ops.address()
		if index != arch.NoReg {
			return false
		}
		inst.Effects = []arch.Effect{{Op: arch.AddLiteral, Dst: ops.reg(0), Src: base, Other: arch.NoReg, Imm: displacement, Size: size}}
	default:
		return false
	}
	return true
}

// registerRange lists first to last, wrapping from r15 to r0.
func registerRange(first, last arch.Reg) []arch.Reg {
	regs := []arch.Reg{first}
	for reg := first; reg != last; {
		reg = (reg + 1) % 16
		regs = append(regs, reg)
	}
	return regs
}
