package ppc

import (
	"strings"
	"sync"

	"golang.org/x/arch/ppc64/ppc64asm"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// asmLock serialises ppc64asm.Decode, which writes a package variable.
var asmLock sync.Mutex

func (d decoder) disassemble(code []byte) (ppc64asm.Inst, error) {
	asmLock.Lock()
	defer asmLock.Unlock()
	return ppc64asm.Decode(code, d.Order.Standard())
}

type decoder struct{ memory.Layout }

func (d decoder) decode(code []byte, pc uint64) (arch.Inst, bool) {
	const nop, groupEndingNop, trap = 0x60000000, 0x60420000, 0x7fe00008
	if len(code) < 4 {
		return arch.Inst{}, false
	}
	switch word := d.Order.Uint32(code); {
	case word == 0 && d.WordSize == 8:
		return arch.Inst{Len: 4, Flow: arch.Halt, Padding: true, TableSize: d.tracebackSize(code[4:])}, true
	case word>>26 == 0, word == trap: // no instruction has opcode 0
		return arch.Inst{Len: 4, Flow: arch.Halt, Padding: word != trap}, true
	case word == nop, word == groupEndingNop:
		return arch.Inst{Len: 4, Padding: true}, true
	}
	raw, err := d.disassemble(code)
	if err != nil {
		return arch.Inst{}, false
	}
	inst := arch.Inst{Len: uint64(raw.Len)}
	if !decodeTransfer(&inst, raw, pc) && !decodeArithmetic(&inst, raw) && !d.decodeLoadStore(&inst, raw) {
		inst.Clobbers = overwritten(raw)
	}
	if inst.Flow == arch.JumpIndirect && !inst.Conditional && d.WordSize == 8 {
		d.readTable(&inst, code, pc)
	}
	return inst, true
}

func decodeTransfer(inst *arch.Inst, raw ppc64asm.Inst, pc uint64) bool {
	const ignoresCondition = 0x14
	always := constant(raw.Args[0])&ignoresCondition == ignoresCondition
	switch raw.Op {
	case ppc64asm.B:
		inst.Transfer(arch.Jump, pc+uint64(constant(raw.Args[0])))
	case ppc64asm.BC:
		if inst.Transfer(arch.Branch, pc+uint64(constant(raw.Args[2]))); always {
			inst.Flow = arch.Jump
		}
	case ppc64asm.BL:
		inst.Transfer(arch.Call, pc+uint64(constant(raw.Args[0])))
	case ppc64asm.BCL:
		if inst.Transfer(arch.Call, pc+uint64(constant(raw.Args[2]))); always { // this form only reads the pc
			inst.Flow, inst.Clobbers = arch.Jump, arch.SetOf(lr)
		}
	case ppc64asm.BCLR:
		inst.Flow, inst.Conditional = arch.Return, !always
	case ppc64asm.BCCTR:
		inst.Flow, inst.Conditional = arch.JumpIndirect, !always
	case ppc64asm.BCCTRL, ppc64asm.BCLRL:
		inst.Flow = arch.Call
	default:
		return false
	}
	return true
}

// readTable reads the switch table that gcc puts after the jump, as offsets from its own start.
func (d decoder) readTable(inst *arch.Inst, code []byte, pc uint64) {
	const maxOffset, maxCases = 1 << 20, 4096
	for table := d.Cursor(code[inst.Len:]); len(inst.Cases) < maxCases; inst.TableSize += 4 {
		offset := table.Int(4)
		if offset == 0 || offset%4 != 0 || offset < -maxOffset || offset > maxOffset {
			return
		}
		inst.Cases = append(inst.Cases, pc+inst.Len+uint64(offset))
	}
}

func decodeArithmetic(inst *arch.Inst, raw ppc64asm.Inst) bool {
	const linkRegister ppc64asm.SpReg = 8
	first, second := general(raw.Args[0]), general(raw.Args[1])
	switch op := raw.Op; {
	case op == ppc64asm.MFSPR && raw.Args[1] == linkRegister:
		inst.Do(arch.Add, first, lr, 0)
	case op == ppc64asm.MTSPR && raw.Args[0] == linkRegister:
		inst.Do(arch.Add, lr, second, 0)
	case op == ppc64asm.OR && raw.Args[1] == raw.Args[2]:
		inst.Do(arch.Add, first, second, 0)
	case op == ppc64asm.ADDI:
		inst.Do(arch.Add, first, base(raw.Args[1]), constant(raw.Args[2]))
	case op == ppc64asm.ADDIS:
		inst.Do(arch.Add, first, base(raw.Args[1]), constant(raw.Args[2])<<16)
	case op == ppc64asm.LI:
		inst.Do(arch.Add, first, arch.NoReg, constant(raw.Args[1]))
	case op == ppc64asm.LIS:
		inst.Do(arch.Add, first, arch.NoReg, constant(raw.Args[1])<<16)
	case op == ppc64asm.ORI:
		inst.Do(arch.Or, first, second, constant(raw.Args[2]))
	case op == ppc64asm.ADD:
		inst.Combine(arch.Add, first, second, general(raw.Args[2]))
	case (op == ppc64asm.CMPD || op == ppc64asm.CMPW) && second == r1:
		inst.ComparesSP = arch.SetOf(general(raw.Args[2]))
	case (op == ppc64asm.CMPD || op == ppc64asm.CMPW) && general(raw.Args[2]) == r1:
		inst.ComparesSP = arch.SetOf(second)
	default:
		return false
	}
	return true
}

func (d decoder) decodeLoadStore(inst *arch.Inst, raw ppc64asm.Inst) bool {
	load, store, push, pushIndexed := ppc64asm.LD, ppc64asm.STD, ppc64asm.STDU, ppc64asm.STDUX
	if d.WordSize == 4 {
		load, store, push, pushIndexed = ppc64asm.LWZ, ppc64asm.STW, ppc64asm.STWU, ppc64asm.STWUX
	}
	reg, offset, from := general(raw.Args[0]), constant(raw.Args[1]), base(raw.Args[2])
	switch raw.Op {
	case load:
		inst.Do(arch.Load, reg, from, offset)
	case store:
		inst.Do(arch.Store, from, reg, offset)
	case push:
		inst.Do(arch.Store, from, reg, offset)
		inst.Do(arch.Add, from, from, offset)
	case pushIndexed:
		from = general(raw.Args[1])
		inst.Combine(arch.Add, from, from, general(raw.Args[2]))
	case ppc64asm.STMW:
		for i, saved := range arch.Sequence(reg, 31) {
			inst.Do(arch.Store, from, saved, offset+4*int64(i))
		}
	case ppc64asm.LMW:
		for i, saved := range arch.Sequence(reg, 31) {
			inst.Do(arch.Load, saved, from, offset+4*int64(i))
		}
	default:
		return false
	}
	return true
}

// overwritten returns the registers that any other instruction may write.
func overwritten(raw ppc64asm.Inst) (regs arch.RegSet) {
	name := raw.Op.String()
	has := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch {
	case raw.Op == ppc64asm.SC:
		return arch.SetOf(r0) | arch.Span(3, 12)
	case raw.Op == ppc64asm.SCV:
		return arch.SetOf(r0, lr) | arch.Span(3, 12)
	case !has("st") && !has("pst") && !has("dcb") && !has("icb") && !has("hash"):
		regs = arch.SetOf(general(raw.Args[0]))
	}
	// The forms with update write their base too.
	if (has("st") || has("l")) && strings.HasSuffix(name, "u") {
		regs |= arch.SetOf(general(raw.Args[2]))
	} else if (has("st") || has("l")) && strings.HasSuffix(name, "ux") {
		regs |= arch.SetOf(general(raw.Args[1]))
	}
	return regs
}

func general(arg ppc64asm.Arg) arch.Reg {
	if reg, ok := arg.(ppc64asm.Reg); ok && reg >= ppc64asm.R0 && reg <= ppc64asm.R31 {
		return arch.Reg(reg - ppc64asm.R0)
	}
	return arch.NoReg
}

// base is general for an operand in which r0 stands for zero.
func base(arg ppc64asm.Arg) arch.Reg {
	if reg := general(arg); reg != r0 {
		return reg
	}
	return arch.NoReg
}

func constant(arg ppc64asm.Arg) int64 {
	switch value := arg.(type) {
	case ppc64asm.Imm:
		return int64(value)
	case ppc64asm.Offset:
		return int64(value)
	case ppc64asm.PCRel:
		return int64(value)
	}
	return 0
}

func (d decoder) farTransfer(code []byte, pc uint64) (arch.Flow, uint64) {
	const branch, absolute, link = 18, 2, 1
	if len(code) < 4 {
		return arch.Next, 0
	}
	word := d.Order.Uint32(code)
	if word>>26 != branch || word&absolute != 0 {
		return arch.Next, 0
	}
	return [...]arch.Flow{arch.Jump, arch.Call}[word&link], pc + uint64(memory.SignExtend(uint64(word&^link), 26))
}
