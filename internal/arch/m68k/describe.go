package m68k

import (
	"fmt"
	"math/bits"
	"strings"

	"corestack/internal/arch"
)

var names = arch.Named("pc", "d0-7 a0-5 fp sp")

// speller writes an instruction out as it consumes the operands.
type speller struct {
	decoder
	op arch.Operation
}

// spellings cover what reads or writes memory in compiled code, calls, divides and traps. The first match wins.
var spellings = []struct {
	mask, bits uint16
	spell      func(*speller) string
}{
	{0xf9c0, 0x00c0, nil},
	{0xff00, 0x0800, (*speller).bitTest},
	{0xf9c0, 0x08c0, (*speller).compareAndSwap},
	{0xf100, 0x0000, (*speller).withImmediate},
	{0xf138, 0x0108, nil},
	{0xf100, 0x0100, (*speller).bitTestByRegister},
	{0xf000, 0x0000, nil},
	{0xc000, 0x0000, (*speller).move},
	{0xffff, 0x4afc, func(*speller) string { return "illegal" }},
	{0xffff, 0x4e75, func(s *speller) string { s.op.Uses(arch.Read, sp, 0); return "rts" }},
	{0xfff0, 0x4e40, func(s *speller) string { return fmt.Sprint("trap #", s.opcode&15) }},
	{0xfff8, 0x4e50, (*speller).link},
	{0xfff8, 0x4e58, func(s *speller) string {
		s.op.Uses(arch.Read, s.lowAddressReg(), 0)
		return "unlk " + spelled(s.lowAddressReg())
	}},
	{0xffc0, 0x4e80, pushing("jsr")},
	{0xffc0, 0x4ec0, func(s *speller) string { return "jmp " + s.source(4).String() }},
	{0xff38, 0x4800, nil},
	{0xffc0, 0x4840, pushing("pea")},
	{0xfbc0, 0x48c0, (*speller).moveMultiple},
	{0xff80, 0x4c00, (*speller).longArithmetic},
	{0xf0c0, 0x40c0, nil},
	{0xf900, 0x4000, func(s *speller) string { return s.sized(s.pick("negx clr neg not", 9)) + s.ea(arch.Write, s.size()) }},
	{0xff00, 0x4a00, func(s *speller) string { return s.sized("tst") + s.ea(arch.Read, s.size()) }},
	{0xf0c0, 0x50c0, nil},
	{0xf000, 0x5000, (*speller).quick},
	{0xff00, 0x6100, func(s *speller) string { s.op.Uses(arch.Write, sp, -4); return fmt.Sprintf("bsr %#x", s.Target) }},
	{0xb0c0, 0x80c0, (*speller).wordArithmetic},
	{0xf000, 0xa000, nil},
	{0xffc0, 0xf200, (*speller).float},
	{0xf8c0, 0xe8c0, (*speller).bitField},
	{0xe000, 0xe000, nil},
	{0x8000, 0x8000, (*speller).arithmetic},
}

func describe(code []byte, pc uint64) (arch.Operation, bool) {
	inst, ok := decode(code, pc)
	if !ok {
		return arch.Operation{}, false
	}
	s := speller{decoder: decoder{Inst: arch.Inst{Target: inst.Target}, code: layout.Cursor(code), pc: pc}, op: arch.Operation{Spelling: arch.Spelling{Len: inst.Len}}}
	s.opcode = uint16(s.code.Uint(2))
	for _, form := range spellings {
		if s.opcode&form.mask == form.bits {
			if form.spell != nil {
				s.op.Text = form.spell(&s)
			}
			break
		}
	}
	return s.op, true
}

func spelled(reg arch.Reg) string { return "%" + names.Of(reg) }

func (s *speller) lowAddressReg() arch.Reg { return a0 + arch.Reg(s.opcode&7) }

// pick chooses a word by the opcode's bits from low on.
func (s *speller) pick(words string, low int) string {
	list := strings.Fields(words)
	return list[int(s.opcode>>low)%len(list)]
}

func (s *speller) sized(name string) string { return name + "." + s.pick("b w l -", 6) + " " }

func (s *speller) ea(access arch.Access, size int64) string {
	return s.used(access, s.source(size), size)
}

func (s *speller) used(access arch.Access, o operand, size int64) string {
	switch {
	case o.mode == modePostincrement:
		s.op.Uses(access, o.reg, 0)
	case o.mode == modePredecrement:
		s.op.Uses(access, o.reg, -size)
	case o.place == atRegister:
		s.op.Uses(access, o.reg, o.value)
	case o.place == atAddress:
		s.op.Uses(access, arch.NoReg, o.value)
	case o.index != nil:
		o.index.Access = access
		s.op.Operands = append(s.op.Operands, *o.index)
	}
	return o.String()
}

func (o operand) String() string {
	switch {
	case o.mode == modePostincrement:
		return "(" + spelled(o.reg) + ")+"
	case o.mode == modePredecrement:
		return "-(" + spelled(o.reg) + ")"
	case o.place == inRegister:
		return spelled(o.reg)
	case o.place == atRegister:
		return strings.TrimPrefix(fmt.Sprintf("%d(%s)", o.value, spelled(o.reg)), "0")
	case o.place == atAddress:
		return fmt.Sprintf("%#x", uint32(o.value))
	case o.place == immediate:
		return fmt.Sprint("#", o.value)
	case o.index == nil:
		return "(...)" // through a pointer in memory
	}
	index := fmt.Sprintf("%s.%c*%d", spelled(o.index.Index), "wl"[o.index.IndexBits/32], 1<<o.index.Shift)
	if o.index.Base == arch.NoReg {
		return fmt.Sprintf("%#x(%s)", uint32(o.index.Offset), index)
	}
	return fmt.Sprintf("%d(%s,%s)", o.index.Offset, spelled(o.index.Base), index)
}

func pushing(name string) func(*speller) string {
	return func(s *speller) string {
		s.op.Uses(arch.Write, sp, -4)
		return name + " " + s.source(4).String()
	}
}

func (s *speller) link() string {
	s.op.Uses(arch.Write, sp, -4)
	return fmt.Sprintf("link.w %s,#%d", spelled(s.lowAddressReg()), s.code.Int(2))
}

func (s *speller) move() string {
	size, name := [...]int64{1: 1, 2: 4, 3: 2}[s.opcode>>12], "move."
	from := s.ea(arch.Read, size)
	if s.opcode>>6&7 == modeAddress {
		name = "movea."
	}
	return name + s.pick("- b l w", 12) + " " + from + "," + s.used(arch.Write, s.operand(s.opcode>>6&7, s.opcode>>9&7, size), size)
}

func (s *speller) moveMultiple() string {
	registers := s.code.Uint(2)
	mask := fmt.Sprintf("#%#x", registers)
	size := 4 * int64(bits.OnesCount64(registers))
	if toRegisters := s.opcode&0x400 != 0; toRegisters {
		return "movem.l " + s.block(arch.Read, size) + "," + mask
	}
	return "movem.l " + mask + "," + s.block(arch.Write, size)
}

// block is ea for an operand that fills several registers.
func (s *speller) block(access arch.Access, size int64) string {
	text := s.ea(access, size)
	for i := range s.op.Operands {
		s.op.Operands[i].Size = uint64(size)
	}
	return text
}

// floatMultiple spells a move of the floating-point registers that a mask lists.
func (s *speller) floatMultiple(extension uint64) string {
	const toAddress, listInRegister, registerSize = 0x2000, 0x800, 12
	if extension&listInRegister != 0 {
		return ""
	}
	mask := fmt.Sprintf("#%#x", uint8(extension))
	size := registerSize * int64(bits.OnesCount8(uint8(extension)))
	if extension&toAddress != 0 {
		return "fmovem.x " + mask + "," + s.block(arch.Write, size)
	}
	return "fmovem.x " + s.block(arch.Read, size) + "," + mask
}

// bitTestByRegister is bitTest with the bit's number in a register.
func (s *speller) bitTestByRegister() string {
	name := s.pick("btst bchg bclr bset", 6)
	return name + " " + spelled(s.dataReg()) + "," + s.ea(arch.WriteIf(name != "btst"), 1)
}

// bitField only notes the operand, if the field's offset is a constant.
func (s *speller) bitField() string {
	const offsetInRegister = 0x800
	extension := s.code.Uint(2)
	if extension&offsetInRegister != 0 {
		return ""
	}
	name := s.pick("tst extu chg exts clr ffo set ins", 8)
	writes := name == "chg" || name == "clr" || name == "set" || name == "ins"
	s.ea(arch.WriteIf(writes), 1)
	for i := range s.op.Operands {
		s.op.Operands[i].Offset += int64(extension >> 6 & 31 / 8)
	}
	return ""
}

func (s *speller) compareAndSwap() string {
	regs := s.code.Uint(2)
	return fmt.Sprintf("cas.%s %%d%d,%%d%d,%s", s.pick("- b w l", 9), regs&7, regs>>6&7, s.ea(arch.Write, 4))
}

func (s *speller) bitTest() string {
	name := s.pick("btst bchg bclr bset", 6)
	return fmt.Sprintf("%s #%d,%s", name, s.code.Uint(2), s.ea(arch.WriteIf(name != "btst"), 1))
}

func (s *speller) withImmediate() string {
	name := s.pick("ori andi subi addi - eori cmpi moves", 9)
	return s.sized(name) + s.immediate(s.size()).String() + "," + s.ea(arch.WriteIf(name != "cmpi"), s.size())
}

func (s *speller) quick() string {
	return fmt.Sprintf("%s#%d,%s", s.sized(s.pick("addq subq", 8)), (s.dataReg()+7)%8+1, s.ea(arch.Write, s.size()))
}

func (s *speller) wordArithmetic() string {
	return s.pick("div mul", 14) + s.pick("u s", 8) + ".w " + s.ea(arch.Read, 2) + "," + spelled(s.dataReg())
}

func (s *speller) longArithmetic() string {
	const signed, wide = 11, 10
	extension := s.code.Uint(2)
	name, result := s.pick("mul div", 6)+"us"[extension>>signed&1:][:1], spelled(arch.Reg(extension>>12&7))
	if isWide, other := extension>>wide&1 != 0, spelled(arch.Reg(extension&7)); isWide {
		result = other + ":" + result
	} else if name[0] == 'd' && other != result {
		name, result = name+"l", other+":"+result
	}
	return name + ".l " + s.ea(arch.Read, 4) + "," + result
}

func (s *speller) arithmetic() string {
	name, toMemory := s.pick("or sub - cmp and add - -", 12), s.opcode&0x100 != 0
	switch {
	case s.opcode>>6&3 == 3:
		return name + "a." + s.pick("w l", 8) + " " + s.ea(arch.Read, 2<<(s.opcode>>8&1)) + "," + spelled(s.addressReg())
	case !toMemory:
		return s.sized(name) + s.ea(arch.Read, s.size()) + "," + spelled(s.dataReg())
	case s.opcode>>3&7 <= modeAddress:
		return "" // these encodings are other instructions
	case name == "cmp":
		name = "eor"
	}
	return s.sized(name) + spelled(s.dataReg()) + "," + s.ea(arch.Write, s.size())
}

// float spells the common operations that take or leave a value at an effective address.
func (s *speller) float() string {
	const fromAddress, toAddress, firstMultiple = 2, 3, 6
	extension := s.code.Uint(2)
	format, reg := extension>>10&7, fmt.Sprintf("%%fp%d", extension>>7&7)
	size, suffix := floatSizes[format], "."+"lsxpwdbp"[format:][:1]+" "
	name := map[uint64]string{0: "fmove", 0x20: "fdiv", 0x22: "fadd", 0x23: "fmul", 0x28: "fsub", 0x38: "fcmp", 0x40: "fsmove", 0x44: "fdmove"}[extension&0x7f]
	switch direction := extension >> 13; {
	case direction >= firstMultiple:
		return s.floatMultiple(extension)
	case direction == toAddress:
		return "fmove" + suffix + reg + "," + s.ea(arch.Write, size)
	case direction == fromAddress && format != 7 && s.opcode&0x3f != 0x3c:
		if source := s.ea(arch.Read, size); name != "" {
			return name + suffix + source + "," + reg
		}
	}
	return ""
}
