package sparc

import (
	"bytes"
	"encoding/binary"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// word is an instruction; field names follow the SPARC V9 manual, section 6.2.
type word uint32

func (w word) op3() word             { return w >> 19 & 0x3f }
func (w word) rd() arch.Reg          { return register(w >> 25) }
func (w word) rs1() arch.Reg         { return register(w >> 14) }
func (w word) hasImmediate() bool    { return w&(1<<13) != 0 }
func (w word) signed(bits int) int64 { return memory.SignExtend(uint64(w), bits) }

// operand is the second source: a register or an immediate, the other being zero.
func (w word) operand() (arch.Reg, int64) {
	if w.hasImmediate() {
		return arch.NoReg, w.signed(13)
	}
	return register(w), 0
}

// register maps g0, which reads as zero and ignores writes, to NoReg.
func register(field word) arch.Reg {
	if reg := arch.Reg(field & 31); reg != g0 {
		return reg
	}
	return arch.NoReg
}

func decode(code []byte, pc uint64) (arch.Inst, bool) {
	if len(code) < 4 {
		return arch.Inst{}, false
	}
	w := word(binary.BigEndian.Uint32(code))
	inst := arch.Inst{Len: 4}
	switch w >> 30 {
	case formatBranch:
		decodeBranch(&inst, w, pc)
		inst.Padding = inst.Padding || skipsPadding(&inst, code, pc)
	case formatCall:
		inst.Transfer(arch.Call, pc+uint64(4*w.signed(30)))
		inst.Delay, inst.Clobbers = arch.DelayAlways, arch.SetOf(o7)
	case formatArithmetic:
		decodeArithmetic(&inst, w)
	case formatMemory:
		inst.Clobbers = loaded(w)
	}
	return inst, true
}

// skipsPadding recognises the branch that GNU as puts before a long run of nops.
func skipsPadding(inst *arch.Inst, code []byte, pc uint64) bool {
	const nop, maxPadding = "\x01\x00\x00\x00", 128
	distance := inst.Target - pc
	if inst.Flow != arch.Jump || inst.Delay != arch.NoDelay || distance <= 4 || distance > maxPadding || inst.Target%16 != 0 {
		return false
	}
	skipped := code[4:min(distance, uint64(len(code))&^3)]
	return len(skipped) > 0 && bytes.Count(skipped, []byte(nop)) == len(skipped)/4
}

// compareAndBranch is the bit that tells CBcond, which the SPARC T4 added, from a branch on a register. It has no delay slot.
const compareAndBranch = 1 << 28

// shortDisplacement joins the two fields of CBcond's displacement.
func (w word) shortDisplacement() int64 {
	high := w >> 19 & 3
	low := w >> 5 & 0xff
	return (high<<8 | low).signed(10)
}

// registerDisplacement joins the two fields of the displacement of a branch on a register.
func (w word) registerDisplacement() int64 {
	return (w.bits(20, 2)<<14 | w.bits(0, 14)).signed(16)
}

// decodeBranch handles format 2: the branches, sethi and illtrap.
func decodeBranch(inst *arch.Inst, w word, pc uint64) {
	const never, always = 0, 8
	condition, annul := w>>25&15, w&(1<<29) != 0
	var displacement int64
	switch op2 := w >> 22 & 7; op2 {
	case opIlltrap:
		// With a size it marks a V8 call that returns a struct, and the callee skips it.
		if w == 0 {
			inst.Flow, inst.Padding = arch.Halt, true
		}
		return
	case opSethi:
		inst.Do(arch.Add, w.rd(), arch.NoReg, int64(w<<10))
		inst.Padding = w.rd() == arch.NoReg
		return
	case opBranchRegister:
		if w&compareAndBranch != 0 {
			inst.Transfer(arch.Branch, pc+uint64(4*w.shortDisplacement()))
			return
		}
		displacement = w.registerDisplacement()
	case opBranchPredicted, opFloatBranchPredicted:
		displacement = w.signed(19)
	default:
		displacement = w.signed(22)
	}
	target := pc + uint64(4*displacement)
	switch {
	case condition == never && annul:
		inst.Transfer(arch.Jump, pc+8)
	case condition == never:
	case condition == always && annul:
		inst.Transfer(arch.Jump, target)
	case condition == always:
		inst.Transfer(arch.Jump, target)
		inst.Delay = arch.DelayAlways
	case annul:
		inst.Transfer(arch.Branch, target)
		inst.Delay = arch.DelayIfTaken
	default:
		inst.Transfer(arch.Branch, target)
		inst.Delay = arch.DelayAlways
	}
}

// builtinTrap is "ta 5".
const builtinTrap = 0x91d02005

func decodeArithmetic(inst *arch.Inst, w word) {
	rd, rs1 := w.rd(), w.rs1()
	rs2, imm := w.operand()
	switch op3 := w.op3(); {
	case op3 == opAdd, op3 == opOr && (rs1 == arch.NoReg || rs2 == arch.NoReg && imm == 0):
		inst.Effects = []arch.Effect{{Op: arch.Add, Dst: rd, Src: rs1, Other: rs2, Imm: imm}}
	case op3 == opOr && w.hasImmediate():
		inst.Do(arch.Or, rd, rs1, imm)
	case op3 == opXor && w.hasImmediate():
		inst.Do(arch.Xor, rd, rs1, imm)
	case op3 == opSub && w.hasImmediate():
		inst.Do(arch.Add, rd, rs1, -imm)
	case op3 == opSub:
		inst.Combine(arch.Sub, rd, rs1, rs2)
	case op3 == opSave:
		inst.Do(arch.SaveWindow, arch.NoReg, arch.NoReg, 0)
	case op3 == opRestore:
		inst.Do(arch.RestoreWindow, arch.NoReg, arch.NoReg, 0)
		inst.Clobbers = arch.SetOf(rd)
	case op3 == opReturn:
		inst.Do(arch.RestoreWindow, arch.NoReg, arch.NoReg, 0)
		inst.Flow, inst.Delay = arch.Return, arch.DelayAlways
	case op3 == opJmpl:
		inst.Flow, inst.Delay, inst.Via, inst.Clobbers = arch.JumpIndirect, arch.DelayAlways, arch.SetOf(rs1), arch.SetOf(rd)
		if rd == o7 {
			inst.Flow = arch.Call
		} else if (rs1 == o7 || rs1 == i7) && (imm == 8 || imm == 12) { // 12 skips the size of a returned struct
			inst.Flow = arch.Return
		}
	case w == builtinTrap:
		inst.Flow = arch.Halt
	case op3 == opTrap:
		inst.Clobbers = arch.SetOf(o0, o0+1) // a system call's results
	case op3 == opVIS && writesInteger(w):
		inst.Clobbers = arch.SetOf(rd)
	case op3 >= opWriteState && op3 <= opFloat2, op3 == opVIS, op3 == opFused, op3 == opFlush:
		// rd is not an integer register.
	default:
		inst.Clobbers = arch.SetOf(rd)
	}
}

// writesInteger picks the VIS instructions with an integer result: the edge,
// array, address and compare groups, and the moves from floating-point registers.
func writesInteger(w word) bool {
	opf := w.opf()
	return opf < 0x30 || opf >= 0x110 && opf <= 0x116
}

// loaded returns the integer registers that a memory instruction writes.
func loaded(w word) arch.RegSet {
	const ldd, ldstub, swap = 0x03, 0x0d, 0x0f
	rd := arch.Reg(w >> 25 & 31)
	switch op3 := w.op3(); {
	case op3 == opCAS, op3 == opCASX:
		return arch.SetOf(rd)
	case op3&0x20 != 0: // floating point and prefetch
		return 0
	case op3&^inOtherSpace == ldd:
		return arch.SetOf(rd, rd|1)
	case op3&^inOtherSpace == ldstub, op3&^inOtherSpace == swap, op3&0x04 == 0:
		return arch.SetOf(rd)
	}
	return 0
}

// farTransfer leaves branches out, since gcc splits off no cold parts for SPARC.
func farTransfer(code []byte, pc uint64) (arch.Flow, uint64) {
	if len(code) < 4 || code[0]>>6 != formatCall {
		return arch.Next, 0
	}
	return arch.Call, pc + uint64(4*word(binary.BigEndian.Uint32(code)).signed(30))
}
