package x86

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/arch/x86/x86asm"

	"corestack/internal/arch"
)

// endbr opens most functions, with one more byte for the mode, and x86asm does not know it.
var endbr = []byte{0xf3, 0x0f, 0x1e}

const int3 = 0xcc

// mode is how instructions are read.
type mode struct {
	bits   int
	sp, fp arch.Reg
	// dwarf gives the general registers in the order of their encoding.
	dwarf [16]arch.Reg
	// scratch are the registers that an instruction may write without naming them.
	preserved, scratch arch.RegSet
	// narrowPointers says that a 32-bit register holds a whole address.
	narrowPointers bool
}

// slot is the size of a push.
func (m *mode) slot() int64 { return int64(m.bits / 8) }

func (m *mode) decode(code []byte, pc uint64) (arch.Inst, bool) {
	if bytes.HasPrefix(code, endbr) && len(code) > len(endbr) && code[len(endbr)] >= 0xc0 {
		return arch.Inst{Len: uint64(len(endbr) + 1)}, true
	}
	raw, ok := m.disassemble(code)
	if !ok {
		return arch.Inst{}, false
	}
	inst := arch.Inst{Len: uint64(raw.Len), Padding: raw.Op == x86asm.NOP || code[0] == int3 || isIdleLEA(raw)}
	if raw.Op == x86asm.CMP && m.wholeReg(raw.Args[0]) == m.sp {
		inst.ComparesSP = arch.SetOf(m.wholeReg(raw.Args[1]))
	}
	if !m.decodeTransfer(&inst, raw, pc) && !m.decodeFrameOp(&inst, raw) {
		inst.Clobbers = m.overwritten(raw)
		m.decodeConstant(&inst, raw, pc)
	}
	return inst, true
}

// decodeConstant covers a number, and an address that counts from the pc.
func (m *mode) decodeConstant(inst *arch.Inst, raw x86asm.Inst, pc uint64) {
	dst := m.containingReg(raw.Args[0])
	immediate, hasImmediate := raw.Args[1].(x86asm.Imm)
	fixed := fixedAddress(raw.Args[1], pc+inst.Len)
	switch {
	case dst == arch.NoReg || raw.DataSize < 32:
	case raw.Op == x86asm.LEA && fixed != 0:
		inst.SetConstant(dst, fixed)
	case raw.Op == x86asm.MOV && hasImmediate && immediate >= 0:
		inst.SetConstant(dst, uint64(immediate))
	}
}

// isIdleLEA spots the long no-ops of i386, such as lea 0(%esi,%eiz), %esi.
func isIdleLEA(raw x86asm.Inst) bool {
	from, ok := raw.Args[1].(x86asm.Mem)
	return ok && raw.Op == x86asm.LEA && raw.Args[0] == from.Base && from.Index == 0 && from.Disp == 0
}

func (m *mode) disassemble(code []byte) (x86asm.Inst, bool) {
	var padded [arch.MaxInstLen]byte // x86asm can index past a cut VEX prefix
	copy(padded[:], code)
	raw, err := x86asm.Decode(padded[:], m.bits)
	if raw.Prefix[0].IsVEX() || raw.Prefix[0].IsEVEX() {
		m.mendVector(&raw, code)
	}
	// What it cannot decode, it may return as a lone prefix with no Op.
	return raw, err == nil && raw.Op != 0 && raw.Len <= len(code)
}

func (m *mode) decodeTransfer(inst *arch.Inst, raw x86asm.Inst, pc uint64) bool {
	offset, direct := raw.Args[0].(x86asm.Rel)
	target := pc + inst.Len + uint64(offset)
	switch op := raw.Op; {
	case op == x86asm.CALL && direct && offset == 0 && raw.Mode == 32: // i386 reads its pc so
		inst.Push(m.sp, arch.NoReg, m.slot())
	case op == x86asm.CALL && direct:
		inst.Transfer(arch.Call, target)
	case op == x86asm.CALL:
		inst.Flow, inst.Via, inst.Slot = arch.Call, arch.SetOf(m.wholeReg(raw.Args[0])), fixedAddress(raw.Args[0], pc+inst.Len)
	case op == x86asm.JMP && direct:
		inst.Transfer(arch.Jump, target)
	case direct:
		inst.Transfer(arch.Branch, target)
	case op == x86asm.JMP:
		inst.Flow, inst.Via, inst.Slot = arch.JumpIndirect, arch.SetOf(m.wholeReg(raw.Args[0])), fixedAddress(raw.Args[0], pc+inst.Len)
	case op == x86asm.RET:
		pops, _ := raw.Args[0].(x86asm.Imm)
		inst.Flow, inst.Pops = arch.Return, int64(pops)
	case op == x86asm.UD2, op == x86asm.HLT:
		inst.Flow = arch.Halt
	default:
		return false
	}
	return true
}

func (m *mode) decodeFrameOp(inst *arch.Inst, raw x86asm.Inst) bool {
	dst, src := m.wholeReg(raw.Args[0]), m.wholeReg(raw.Args[1])
	imm, hasImm := raw.Args[1].(x86asm.Imm)
	storeBase, storeOffset := m.simpleAddress(raw.Args[0])
	loadBase, loadOffset := m.simpleAddress(raw.Args[1])
	switch op := raw.Op; {
	case op == x86asm.PUSH, op == x86asm.PUSHFQ, op == x86asm.PUSHFD:
		inst.Push(m.sp, dst, m.slot())
	case op == x86asm.POP, op == x86asm.POPFQ, op == x86asm.POPFD:
		inst.Pop(m.sp, dst, m.slot())
	case op == x86asm.LEAVE:
		inst.Do(arch.Add, m.sp, m.fp, 0)
		inst.Pop(m.sp, m.fp, m.slot())
	case op == x86asm.MOV && storeBase != arch.NoReg:
		inst.Do(arch.Store, storeBase, src, storeOffset)
	case op == x86asm.XOR && raw.Args[0] == x86asm.EBP && raw.Args[1] == x86asm.EBP:
		inst.Do(arch.Add, m.fp, arch.NoReg, 0)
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
	case op == x86asm.AND && hasImm && dst == m.sp:
		inst.Do(arch.AlignSP, dst, dst, int64(imm))
	case op == x86asm.SUB && hasImm:
		inst.Do(arch.Add, dst, dst, -int64(imm))
	default:
		return false
	}
	return true
}

// overwritten returns the registers that any other instruction may write.
func (m *mode) overwritten(raw x86asm.Inst) arch.RegSet {
	first := arch.SetOf(m.containingReg(raw.Args[0]))
	switch raw.Op {
	case x86asm.CMP, x86asm.TEST, x86asm.BT, x86asm.NOP:
		return 0
	case x86asm.MOV, x86asm.MOVZX, x86asm.MOVSX, x86asm.LEA, x86asm.ADD, x86asm.SUB, x86asm.AND, x86asm.OR, x86asm.XOR, x86asm.PXOR:
		return first // a prologue has these among its own, while a scratch register holds the CFA
	case x86asm.XCHG, x86asm.XADD:
		return first | arch.SetOf(m.containingReg(raw.Args[1]))
	case x86asm.CPUID:
		return m.scratch | arch.SetOf(m.dwarf[x86asm.RBX-x86asm.RAX])
	case x86asm.SYSCALL:
		return m.scratch | arch.SetOf(11)
	case x86asm.MOVSB, x86asm.MOVSW, x86asm.MOVSD,
		x86asm.CMPSB, x86asm.CMPSW, x86asm.CMPSD,
		x86asm.STOSB, x86asm.STOSW, x86asm.STOSD,
		x86asm.SCASB, x86asm.SCASW, x86asm.SCASD,
		x86asm.LODSB, x86asm.LODSW, x86asm.LODSD:
		return m.scratch | arch.SetOf(m.containingReg(x86asm.SI), m.containingReg(x86asm.DI))
	case x86asm.ENTER, x86asm.PUSHAD, x86asm.POPAD:
		return arch.SetOf(m.sp, m.fp)
	}
	return first | m.scratch
}

// wholeReg returns arg if it is a general register that can hold an address.
func (m *mode) wholeReg(arg x86asm.Arg) arch.Reg {
	if reg, _ := arg.(x86asm.Reg); reg >= x86asm.RAX && reg <= x86asm.R15 || m.narrowPointers && reg >= x86asm.EAX && reg <= x86asm.R15L {
		return m.containingReg(arg)
	}
	return arch.NoReg
}

// containingReg returns the general register that arg is all or part of.
func (m *mode) containingReg(arg x86asm.Arg) arch.Reg {
	switch reg, _ := arg.(x86asm.Reg); {
	case reg >= x86asm.AL && reg <= x86asm.BL:
		return m.dwarf[reg-x86asm.AL]
	case reg >= x86asm.AH && reg <= x86asm.R15B: // ah to bh, then the low bytes from spl on
		return m.dwarf[reg-x86asm.AH]
	case reg >= x86asm.AX && reg <= x86asm.R15:
		return m.dwarf[(reg-x86asm.AX)%16]
	}
	return arch.NoReg
}

// simpleAddress returns arg's parts if it is a register plus a constant.
func (m *mode) simpleAddress(arg x86asm.Arg) (arch.Reg, int64) {
	mem, ok := arg.(x86asm.Mem)
	if !ok || mem.Index != 0 || mem.Segment != 0 {
		return arch.NoReg, 0
	}
	// x86asm leaves a 32-bit displacement unextended.
	return m.wholeReg(mem.Base), int64(int32(mem.Disp))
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
	return flow, pc + uint64(at+4) + uint64(int32(binary.LittleEndian.Uint32(code[at:])))
}
