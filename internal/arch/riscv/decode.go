package riscv

import (
	"golang.org/x/arch/riscv64/riscv64asm"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

var disassemble = arch.OneAtATime(riscv64asm.Decode)

// Major opcodes, and the mask that leaves one.
const auipc, jal, jalr, opcodeMask = 0x17, 0x6f, 0x67, 0x7f

func decode(code []byte, pc uint64) (arch.Inst, bool) {
	if link, target, ok := pairedTransfer(code, pc); ok {
		inst := arch.Inst{Len: 8}
		jumpAndLink(&inst, link, target)
		return inst, true
	}
	if len(code) >= 2 && code[0] == 0 && code[1] == 0 {
		return arch.Inst{Len: 2, Flow: arch.Halt, Padding: true}, true
	}
	raw, err := disassemble(code)
	if err != nil {
		return arch.Inst{}, false
	}
	inst := arch.Inst{Len: uint64(raw.Len), Slot: stubSlot(code, pc)}
	if inst.Slot != 0 {
		inst.Flow, inst.Conditional = arch.JumpIndirect, true // so that the rest of the entry is reached too
	} else if !decodeTransfer(&inst, raw, pc) {
		decodeEffects(&inst, raw)
	}
	if raw.Op == riscv64asm.AUIPC {
		inst.SetConstant(general(raw.Args[0]), pc+uint64(int32(constant(raw.Args[1])<<12)))
	}
	return inst, true
}

// upperTarget returns the address that an auipc and the instruction after it add up to, and that instruction.
func upperTarget(code []byte, pc uint64) (target uint64, second uint32, ok bool) {
	if len(code) < 8 || code[0]&opcodeMask != auipc {
		return 0, 0, false
	}
	first, second := layout.Order.Uint32(code), layout.Order.Uint32(code[4:])
	return pc + uint64(int32(first&^0xfff)) + uint64(int32(second)>>20), second, first>>7&31 == second>>15&31
}

// pairedTransfer takes auipc and jalr as one instruction: they are the call or tail call that jal cannot reach.
func pairedTransfer(code []byte, pc uint64) (link arch.Reg, target uint64, ok bool) {
	target, second, ok := upperTarget(code, pc)
	return linkOf(second), target, ok && second&opcodeMask == jalr
}

// linkOf returns the register that a jal or jalr leaves its return address in, or NoReg.
func linkOf(word uint32) arch.Reg {
	if link := arch.Reg(word >> 7 & 31); link != 0 {
		return link
	}
	return arch.NoReg
}

// jumpAndLink tells a call from a jump by the register that it links in. The ISA keeps t0
// as a second link register, for outlined functions and the routines of -msave-restore.
func jumpAndLink(inst *arch.Inst, link arch.Reg, target uint64) {
	switch link {
	case ra:
		inst.Transfer(arch.Call, target)
	case t0:
		inst.Transfer(arch.Call, target)
		inst.OtherLink = arch.SetOf(t0)
	case arch.NoReg:
		inst.Transfer(arch.Jump, target)
	default: // a convention of the code's own, which may build a frame
		inst.Clobbers = arch.SetOf(link, sp)
	}
}

// stubSlot returns the slot of the PLT entry that starts here, which names its callee; else zero.
func stubSlot(code []byte, pc uint64) uint64 {
	const loadT3, jumpT3 = 0xe3e03, 0x000e0367
	if slot, second, ok := upperTarget(code, pc); ok && second&0xfffff == loadT3 && len(code) >= 12 && layout.Order.Uint32(code[8:]) == jumpT3 {
		return slot
	}
	return 0
}

func decodeTransfer(inst *arch.Inst, raw riscv64asm.Inst, pc uint64) bool {
	link := general(raw.Args[0])
	switch base, _ := address(raw.Args[1]); {
	case raw.Op == riscv64asm.JAL:
		jumpAndLink(inst, link, pc+uint64(constant(raw.Args[1])))
	case raw.Op == riscv64asm.JALR && link == ra:
		inst.Flow, inst.Via = arch.Call, arch.SetOf(base)
	case raw.Op == riscv64asm.JALR && link == arch.NoReg && base == ra:
		inst.Flow = arch.Return
	case raw.Op == riscv64asm.JALR && link == arch.NoReg && base == t0:
		inst.Flow, inst.Via = arch.Return, arch.SetOf(t0)
		inst.OtherLink = inst.Via
	case raw.Op == riscv64asm.JALR:
		inst.Flow, inst.Via = arch.JumpIndirect, arch.SetOf(base)
	case raw.Op == riscv64asm.BEQ, raw.Op == riscv64asm.BNE, raw.Op == riscv64asm.BLT,
		raw.Op == riscv64asm.BGE, raw.Op == riscv64asm.BLTU, raw.Op == riscv64asm.BGEU:
		if inst.Transfer(arch.Branch, pc+uint64(constant(raw.Args[2]))); link == sp {
			inst.ComparesSP = arch.SetOf(general(raw.Args[1]))
		}
	case raw.Op == riscv64asm.EBREAK:
		inst.Flow = arch.Halt
	default:
		return false
	}
	return true
}

func decodeEffects(inst *arch.Inst, raw riscv64asm.Inst) {
	first, second := general(raw.Args[0]), general(raw.Args[1])
	switch base, offset := address(raw.Args[1]); raw.Op {
	case riscv64asm.ADDI:
		inst.Do(arch.Add, first, second, constant(raw.Args[2]))
		inst.Padding = first == arch.NoReg
	case riscv64asm.ADD:
		inst.Combine(arch.Add, first, second, general(raw.Args[2]))
	case riscv64asm.SUB:
		inst.Combine(arch.Sub, first, second, general(raw.Args[2]))
	case riscv64asm.LUI:
		inst.Do(arch.Add, first, arch.NoReg, int64(int32(constant(raw.Args[1])<<12)))
	case riscv64asm.LD:
		inst.Do(arch.Load, first, base, offset)
	case riscv64asm.SD:
		inst.Do(arch.Store, base, first, offset)
	case riscv64asm.SW, riscv64asm.SH, riscv64asm.SB, riscv64asm.FSD, riscv64asm.FSW:
		inst.Do(arch.Store, base, arch.NoReg, offset)
	case riscv64asm.ECALL:
		inst.Clobbers = arch.SetOf(a0)
	default:
		inst.Clobbers = arch.SetOf(first)
	}
}

// general returns arg if it is a general register other than zero.
func general(arg riscv64asm.Arg) arch.Reg {
	if reg, ok := arg.(riscv64asm.Reg); ok && reg > riscv64asm.X0 && reg <= riscv64asm.X31 {
		return arch.Reg(reg)
	}
	return arch.NoReg
}

func address(arg riscv64asm.Arg) (arch.Reg, int64) {
	mem, _ := arg.(riscv64asm.RegOffset)
	return general(mem.OfsReg), int64(mem.Ofs.Imm)
}

func constant(arg riscv64asm.Arg) int64 {
	if unsigned, ok := arg.(riscv64asm.Uimm); ok {
		return int64(unsigned.Imm)
	}
	signed, _ := arg.(riscv64asm.Simm)
	return int64(signed.Imm)
}

// farTransfer leaves out the calls that link in t0, since they enter no ordinary function.
func farTransfer(code []byte, pc uint64) (arch.Flow, uint64) {
	link, target, ok := nearTransfer(code, pc)
	if !ok {
		link, target, ok = pairedTransfer(code, pc)
	}
	switch {
	case ok && link == ra:
		return arch.Call, target
	case ok && link == arch.NoReg:
		return arch.Jump, target
	}
	return arch.Next, 0
}

// nearTransfer decodes a jal.
func nearTransfer(code []byte, pc uint64) (link arch.Reg, target uint64, ok bool) {
	if len(code) < 4 || code[0]&opcodeMask != jal {
		return arch.NoReg, 0, false
	}
	w := layout.Order.Uint32(code)
	offset := w>>31<<20 | w>>21&0x3ff<<1 | w>>20&1<<11 | w&0xff000
	return linkOf(w), pc + uint64(memory.SignExtend(uint64(offset), 21)), true
}
