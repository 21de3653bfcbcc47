package arm64

import (
	"slices"

	"golang.org/x/arch/arm64/arm64asm"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

var disassemble = arch.OneAtATime(arm64asm.Decode)

// word is an instruction. Immediates are read from it, since arm64asm keeps them private.
type word uint32

func (w word) field(low, width int) int64  { return int64(w >> low & (1<<width - 1)) }
func (w word) signed(low, width int) int64 { return memory.SignExtend(uint64(w>>low), width) }

// base is the register at low where 31 is the stack pointer, and data where it is zero.
func (w word) base(low int) arch.Reg { return arch.Reg(w.field(low, 5)) }
func (w word) data(low int) arch.Reg {
	if reg := w.base(low); reg != sp {
		return reg
	}
	return arch.NoReg
}

// page is the address that an adrp at pc gives.
func (w word) page(pc uint64) uint64 {
	pages := w.signed(5, 19)<<2 | w.field(29, 2)
	return pc&^0xfff + uint64(pages<<12)
}

// The fields that name registers.
const rd, rn, rt2, rm = 0, 5, 10, 16

func decode(code []byte, pc uint64) (arch.Inst, bool) {
	if len(code) < 4 {
		return arch.Inst{}, false
	}
	const nop = 0xd503201f
	w := word(layout.Order.Uint32(code))
	inst := arch.Inst{Len: 4, Padding: w == nop || w == 0}
	if decodeSigningWithPC(&inst, w) || decodeScalable(&inst, w) {
		return inst, true
	}
	if decodeBranchToRegister(&inst, w) || decodeStub(&inst, code, pc) || decodeLoadStore(&inst, w) {
		return inst, true
	}
	raw, err := disassemble(code)
	switch group := w.field(25, 4); {
	case w>>16 == 0: // udf
		inst.Flow = arch.Halt
	case err != nil && (group == 0b0001 || group == 0b0011):
		return arch.Inst{}, false
	case err != nil: // an extension that arm64asm lacks, such as the atomics
		inst.Clobbers = arch.SetOf(w.data(rd), w.data(rm))
	case decodeTransfer(&inst, raw, pc), decodeArithmetic(&inst, w):
	default:
		inst.Clobbers = overwritten(raw)
		if raw.Op == arm64asm.ADRP {
			inst.SetConstant(w.data(rd), w.page(pc))
		}
	}
	return inst, true
}

// decodeBranchToRegister covers br, blr and ret with their authenticating forms, which arm64asm rejects.
func decodeBranchToRegister(inst *arch.Inst, w word) bool {
	if w&0xfe9f0000 != 0xd61f0000 {
		return false
	}
	inst.Flow = [...]arch.Flow{arch.JumpIndirect, arch.Call, arch.Return, arch.Halt}[w.field(21, 2)]
	if inst.Flow == arch.Return && w.data(rn) != lr && w.data(rn) != arch.NoReg {
		inst.Flow = arch.JumpIndirect
	}
	inst.Via = arch.SetOf(w.data(rn))
	return true
}

// decodeStub takes a PLT entry as one jump, so that its slot names the callee.
func decodeStub(inst *arch.Inst, code []byte, pc uint64) bool {
	if len(code) < 16 || layout.Order.Uint32(code[12:]) != brX17 {
		return false
	}
	slot, isStub := stubSlot(code, pc)
	if !isStub {
		return false
	}
	inst.Flow, inst.Conditional = arch.JumpIndirect, true // so that the rest of it is reached too
	inst.Slot = slot
	return true
}

func decodeTransfer(inst *arch.Inst, raw arm64asm.Inst, pc uint64) bool {
	flow := arch.Branch
	switch _, conditional := raw.Args[0].(arm64asm.Cond); raw.Op {
	case arm64asm.BL:
		flow = arch.Call
	case arm64asm.B:
		if !conditional {
			flow = arch.Jump
		}
	case arm64asm.CBZ, arm64asm.CBNZ, arm64asm.TBZ, arm64asm.TBNZ:
	case arm64asm.BRK, arm64asm.HLT:
		inst.Flow = arch.Halt
		return true
	default:
		return false
	}
	for _, arg := range raw.Args {
		if offset, ok := arg.(arm64asm.PCRel); ok {
			inst.Transfer(flow, pc+uint64(offset))
		}
	}
	return true
}

// decodeLoadStore covers the forms with an immediate offset, of one register or a pair, which alone can move their base.
func decodeLoadStore(inst *arch.Inst, w word) bool {
	const postIndexed, preIndexed = 1, 3
	isFloat, size, indexing := w.field(26, 1) == 1, w.field(30, 2), int64(0)
	isLoad, isWhole, regs := w.field(22, 1) == 1, size == 3, []arch.Reg{w.data(rd)}
	var offset int64
	switch {
	case w&0x3a000000 == 0x28000000:
		scale := 2 + size>>1
		if isFloat {
			scale = 2 + size
		}
		offset, indexing, isWhole, regs = w.signed(15, 7)<<scale, w.field(23, 2), size == 2, append(regs, w.data(rt2))
	case w&0x3b200000 == 0x38000000:
		offset, indexing, isLoad = w.signed(12, 9), w.field(10, 2), w.field(22, 2) != 0
	case w&0x3f000000 == 0x39000000:
		offset, isLoad = w.field(10, 12)<<size, w.field(22, 2) != 0
	default:
		return false
	}
	base, at := w.base(rn), offset
	if indexing == postIndexed {
		at = 0
	}
	for i, reg := range regs {
		switch isPrefetch := len(regs) == 1 && size == 3 && w.field(23, 1) == 1; {
		case isFloat || isPrefetch:
		case isLoad && isWhole && (len(regs) == 1 || !slices.Contains(regs, base)):
			inst.Do(arch.Load, reg, base, at+8*int64(i))
		case isLoad:
			inst.Clobbers |= arch.SetOf(reg)
		case isWhole:
			inst.Do(arch.Store, base, reg, at+8*int64(i))
		default:
			inst.Do(arch.Store, base, arch.NoReg, at)
		}
	}
	if indexing == postIndexed || indexing == preIndexed {
		inst.Do(arch.Add, base, base, offset)
	}
	return true
}

// decodeArithmetic covers the 64-bit moves, additions and constants that size a frame.
func decodeArithmetic(inst *arch.Inst, w word) bool {
	op, sign := arch.Add, int64(1)
	if w.field(30, 1) == 1 {
		op, sign = arch.Sub, -1
	}
	switch halfword := w.field(5, 16) << (16 * w.field(21, 2)); {
	case w&0xbf800000 == 0x91000000:
		inst.Do(arch.Add, w.base(rd), w.base(rn), sign*w.field(10, 12)<<(12*w.field(22, 1)))
	case w&0xbfe0fc00 == 0x8b206000:
		inst.Combine(op, w.base(rd), w.base(rn), w.data(rm))
	case w&0xffe0ffe0 == 0xaa0003e0: // mov
		inst.Do(arch.Add, w.data(rd), w.data(rm), 0)
	case w&0xff800000 == 0xd2800000: // movz
		inst.Do(arch.Add, w.data(rd), arch.NoReg, halfword)
	case w&0xff800000 == 0xf2800000: // movk, which compilers use only on a halfword that is still zero
		inst.Do(arch.Or, w.data(rd), w.data(rd), halfword)
	case w&0xffe0ffff == 0xeb2063ff: // cmp sp
		inst.ComparesSP = arch.SetOf(w.data(rm))
	default:
		return false
	}
	return true
}

// overwritten returns the registers that any other instruction may write.
func overwritten(raw arm64asm.Inst) (regs arch.RegSet) {
	switch raw.Op {
	case arm64asm.CMP, arm64asm.CMN, arm64asm.TST, arm64asm.CCMP, arm64asm.CCMN,
		arm64asm.STR, arm64asm.STRB, arm64asm.STRH, arm64asm.STLR, arm64asm.STLRB, arm64asm.STLRH:
	case arm64asm.SVC:
		regs = arch.SetOf(x0)
	case arm64asm.LDXP, arm64asm.LDAXP:
		regs = arch.SetOf(general(raw.Args[0]), general(raw.Args[1]))
	default:
		regs = arch.SetOf(general(raw.Args[0]))
	}
	for _, arg := range raw.Args {
		if mem, ok := arg.(arm64asm.MemImmediate); ok && mem.Mode != arm64asm.AddrOffset {
			regs |= arch.SetOf(general(mem.Base))
		}
	}
	return regs
}

// general returns the general register that arg is all or half of.
func general(arg arm64asm.Arg) arch.Reg {
	switch reg := arg.(type) {
	case arm64asm.RegSP:
		return arch.Reg(reg % 32)
	case arm64asm.Reg:
		if reg < arm64asm.XZR && reg != arm64asm.WZR {
			return arch.Reg(reg % 32)
		}
	}
	return arch.NoReg
}

func farTransfer(code []byte, pc uint64) (arch.Flow, uint64) {
	if len(code) < 4 || code[3]&0x7c != 0x14 {
		return arch.Next, 0
	}
	w := word(layout.Order.Uint32(code))
	return [...]arch.Flow{arch.Jump, arch.Call}[w>>31], pc + uint64(w.signed(0, 26)<<2)
}
