package x86

import (
	"bytes"

	"golang.org/x/arch/x86/x86asm"

	"corestack/internal/arch"
)

// endbr64 opens most functions, and x86asm does not know it.
var endbr64 = []byte{0xf3, 0x0f, 0x1e, 0xfa}

const int3 = 0xcc

// scratch are the registers that an instruction may write without naming them.
var scratch = arch.SetOf(rax, rcx, rdx, rsi, rdi)

func decode(code []byte, pc uint64) (arch.Inst, bool) {
	if bytes.HasPrefix(code, endbr64) {
		return arch.Inst{Len: uint64(len(endbr64))}, true
	}
	raw, ok := disassemble(code)
	if !ok {
		return arch.Inst{}, false
	}
	inst := arch.Inst{Len: uint64(raw.Len), Padding: raw.Op == x86asm.NOP || code[0] == int3}
	if raw.Op == x86asm.CMP && wholeReg(raw.Args[0]) == rsp {
		inst.ComparesSP = arch.SetOf(wholeReg(raw.Args[1]))
	}
	if !decodeTransfer(&inst, raw, pc) && !decodeFrameOp(&inst, raw) {
		inst.Clobbers = overwritten(raw)
	}
	return inst, true
}

func disassemble(code []byte) (x86asm.Inst, bool) {
	var padded [arch.MaxInstLen]byte // x86asm can index past a cut VEX prefix
	copy(padded[:], code)
	raw, err := x86asm.Decode(padded[:], 64)
	// What it cannot decode, it may return as a lone prefix with no Op.
	return raw, err == nil && raw.Op != 0 && raw.Len <= len(code)
}

func decodeTransfer(inst *arch.Inst, raw x86asm.Inst, pc uint64) bool {
	offset, direct := raw.Args[0].(x86asm.Rel)
	target := pc + inst.Len + uint64(offset)
	switch op := raw.Op; {
	case op == x86asm.CALL && direct:
		inst.Transfer(arch.Call, target)
	case op == x86asm.CALL:
		inst.Flow, inst.Via, inst.Slot = arch.Call, arch.SetOf(wholeReg(raw.Args[0])), fixedAddress(raw.Args[0], pc+inst.Len)
	case op == x86asm.JMP && direct:
		inst.Transfer(arch.Jump, target)
	case direct:
		inst.Transfer(arch.Branch, target)
	case op == x86asm.JMP:
		inst.Flow, inst.Via, inst.Slot = arch.JumpIndirect, arch.SetOf(wholeReg(raw.Args[0])), fixedAddress(raw.Args[0], pc+inst.Len)
	case op == x86asm.RET:
		inst.Flow = arch.Return
	case op == x86asm.UD2, op == x86asm.HLT:
		inst.Flow = arch.Halt
	default:
		return false
	}
	return true
}

func decodeFrameOp(inst *arch.Inst, raw x86asm.Inst) bool {
	dst, src := wholeReg(raw.Args[0]), wholeReg(raw.Args[1])
	imm, hasImm := raw.Args[1].(x86asm.Imm)
	storeBase, storeOffset := simpleAddress(raw.Args[0])
	loadBase, loadOffset := simpleAddress(raw.Args[1])
	switch op := raw.Op; {
	case op == x86asm.PUSH, op == x86asm.PUSHFQ:
		inst.Push(rsp, dst, 8)
	case op == x86asm.POP, op == x86asm.POPFQ:
		inst.Pop(rsp, dst, 8)
	case op == x86asm.LEAVE:
		inst.Do(arch.Add, rsp, rbp, 0)
		inst.Pop(rsp, rbp, 8)
	case op == x86asm.MOV && storeBase != arch.NoReg:
		inst.Do(arch.Store, storeBase, src, storeOffset)
	case op == x86asm.XOR && raw.Args[0] == x86asm.EBP && raw.Args[1] == x86asm.EBP:
		inst.Do(arch.Add, rbp, arch.NoReg, 0)
	case dst == arch.NoReg:
		return false
	case op == x86asm.MOV && src != arch.NoReg:
		inst.Do(arch.Add, dst, src, 0)
	case op == x86asm.MOV && loadBase != arch.NoReg:
		inst.Do(arch.Load, dst, loadBase, loadOffset)
	case op == x86asm.LEA && loadBase != arch.NoReg:
		inst.Do(arch.Add, dst, loadBase, loadOffset)
	case op == x86asm.ADD && hasImm:
		inst.Do(arch.Add, dst, dst, int64(imm))
	case op == x86asm.SUB && hasImm:
		inst.Do(arch.Add, dst, dst, -int64(imm))
	default:
		return false
	}
	return true
}

// overwritten returns the registers that any other instruction may write.
func overwritten(raw x86asm.Inst) arch.RegSet {
	first := arch.SetOf(containingReg(raw.Args[0]))
	switch raw.Op {
	case x86asm.CMP, x86asm.TEST, x86asm.BT, x86asm.NOP:
		return 0
	case x86asm.XCHG, x86asm.XADD:
		return first | arch.SetOf(containingReg(raw.Args[1]))
	case x86asm.CPUID:
		return scratch | arch.SetOf(rbx)
	case x86asm.SYSCALL:
		return scratch | arch.SetOf(11)
	case x86asm.ENTER:
		return arch.SetOf(rsp, rbp)
	}
	return first | scratch
}

// dwarfOrder maps the encoding order of the general registers to DWARF's.
var dwarfOrder = [16]arch.Reg{rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, 8, 9, 10, 11, 12, 13, 14, 15}

// wholeReg returns arg if it is a 64-bit general register.
func wholeReg(arg x86asm.Arg) arch.Reg {
	if reg, ok := arg.(x86asm.Reg); ok && reg >= x86asm.RAX && reg <= x86asm.R15 {
		return dwarfOrder[reg-x86asm.RAX]
	}
	return arch.NoReg
}

// containingReg returns the general register that arg is all or part of.
func containingReg(arg x86asm.Arg) arch.Reg {
	switch reg, _ := arg.(x86asm.Reg); {
	case reg >= x86asm.AL && reg <= x86asm.BL:
		return dwarfOrder[reg-x86asm.AL]
	case reg >= x86asm.AH && reg <= x86asm.R15B: // ah to bh, then the low bytes from spl on
		return dwarfOrder[reg-x86asm.AH]
	case reg >= x86asm.AX && reg <= x86asm.R15:
		return dwarfOrder[(reg-x86asm.AX)%16]
	}
	return arch.NoReg
}

// simpleAddress returns arg's parts if it is a register plus a constant.
func simpleAddress(arg x86asm.Arg) (arch.Reg, int64) {
	mem, ok := arg.(x86asm.Mem)
	if !ok || mem.Index != 0 || mem.Segment != 0 {
		return arch.NoReg, 0
	}
	// x86asm leaves a 32-bit displacement unextended.
	return wholeReg(mem.Base), int64(int32(mem.Disp))
}

// fixedAddress returns where arg lies if it counts from the next instruction, or else zero.
func fixedAddress(arg x86asm.Arg, next uint64) uint64 {
	if mem, ok := arg.(x86asm.Mem); ok && mem.Base == x86asm.RIP {
		return next + uint64(int32(mem.Disp))
	}
	return 0
}

// farTransfer knows the forms with a 32-bit displacement.
func farTransfer(code []byte, pc uint64) (arch.Flow, uint64) {
	const call, jmp, escape, jcc = 0xe8, 0xe9, 0x0f, 0x80
	flow, at := arch.Jump, 1
	switch {
	case len(code) < 6:
		return arch.Next, 0
	case code[0] == call:
		flow = arch.Call
	case code[0] == escape && code[1]&0xf0 == jcc:
		at = 2
	case code[0] != jmp:
		return arch.Next, 0
	}
	return flow, pc + uint64(at+4) + uint64(int32(layout.Order.Uint32(code[at:])))
}
