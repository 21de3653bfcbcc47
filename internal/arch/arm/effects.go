package arm

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/arch/arm/armasm"

	"corestack/internal/arch"
)

// decoder works out what one instruction does if its condition holds. Until followWriteOfPC, the pc is a register like any other.
type decoder struct {
	arch.Inst
	in *instruction
	// code starts with the instruction.
	code []byte
}

func newDecoder(in *instruction, code []byte) *decoder {
	d := &decoder{Inst: arch.Inst{Len: in.length}, in: in, code: code}
	if block, ok := in.block(); ok {
		d.moveBlock(block)
	} else if in.access() != "" {
		d.moveSingle()
	} else if !d.transfer() && !d.compute() {
		d.Clobbers = in.results()
	}
	if d.Writes().Has(pc) {
		d.followWriteOfPC()
	}
	return d
}

// results returns the registers that an instruction writes, other than a base. They are its first operands.
func (in *instruction) results() arch.RegSet {
	first, second := in.register(0), in.register(1)
	switch in.name {
	case "cmp", "cmn", "tst", "teq", "msr":
		return 0
	case "svc":
		return arch.SetOf(r0)
	case "mrc":
		return arch.SetOf(second)
	case "", "vmov", "umull", "smull", "umlal", "umaal", "smlsld", "smlsldx", "ldrd", "ldrexd", "ldaexd":
		if first != arch.NoReg {
			return arch.SetOf(first, second)
		}
	}
	if strings.HasPrefix(in.name, "smlal") {
		return arch.SetOf(first, second)
	}
	isPlainStore := strings.HasPrefix(in.name, "st") && !strings.Contains(in.name, "ex")
	if isPlainStore {
		return 0
	}
	return arch.SetOf(first)
}

// compute covers the moves, additions and constants that size a frame or make an address. It reports whether this is one.
func (d *decoder) compute() bool {
	in := d.in
	dst := in.register(0)
	last := len(in.args) - 1
	constant, hasConstant := in.immediate(last)
	operand := in.register(last)
	switch {
	case in.name == "nop", in.name == "mov" && dst == operand && !in.setsFlags:
		d.Padding = true
	case in.name == "cmp" && dst == sp:
		d.ComparesSP = arch.SetOf(operand)
	case (in.name == "mov" || in.name == "movw") && hasConstant:
		d.setConstant(dst, constant)
	case in.name == "mvn" && hasConstant:
		d.setConstant(dst, ^constant)
	case in.name == "movt": // compilers use it only on a halfword that is still zero
		d.Do(arch.Or, dst, dst, int64(int32(constant<<16)))
	case in.name == "mov" && operand != arch.NoReg:
		d.addRegisters(dst, operand, arch.NoReg)
	case (in.name == "add" || in.name == "addw") && hasConstant:
		d.addConstant(dst, in.register(last-1), constant)
	case (in.name == "sub" || in.name == "subw") && hasConstant:
		d.addConstant(dst, in.register(last-1), -constant)
	case in.name == "add" && operand != arch.NoReg:
		d.addRegisters(dst, in.register(last-1), operand)
	case in.name == "sub" && operand != arch.NoReg && operand != pc && in.register(last-1) != pc:
		d.Combine(arch.Sub, dst, in.register(last-1), operand)
	default:
		return false
	}
	return true
}

// setConstant gives an effect as well, since the size of a large frame passes through a register.
func (d *decoder) setConstant(dst arch.Reg, value int64) {
	d.Do(arch.Add, dst, arch.NoReg, value)
	d.SetConstant(dst, uint64(uint32(value)))
}

func (d *decoder) addConstant(dst, src arch.Reg, amount int64) {
	if src != pc {
		d.Do(arch.Add, dst, src, amount)
		return
	}
	addr := d.in.fromAlignedPC(amount)
	d.setConstant(dst, int64(addr))

	// That is how gcc reaches a constant of two words.
	next, isKnown := read(d.code[d.Len:], arch.CodePointer(d.in.addr+d.Len, d.in.inThumb), 0)
	if address, ok := next.memory(); isKnown && ok && next.access() == arch.Read && arch.Reg(address.Base) == dst {
		d.Literals = []arch.Literal{{Start: addr, Size: next.literalSize()}}
	}
}

func (d *decoder) addRegisters(dst, left, right arch.Reg) {
	switch {
	case left != pc && right != pc:
		d.Combine(arch.Add, dst, left, right)
	case left != pc:
		d.Do(arch.Add, dst, left, int64(d.in.pcValue()))
	case right != pc:
		d.Do(arch.Add, dst, right, int64(d.in.pcValue()))
	default:
		d.Clobbers = arch.SetOf(dst)
	}
}

func (d *decoder) moveBlock(b block) {
	if b.base == pc {
		d.Clobbers = b.regs
		return
	}
	d.moveWords(b.base, b.lowest, b.regs.All)
	isBaseLoaded := d.in.access() == arch.Read && b.regs.Has(b.base)
	if b.change != 0 && !isBaseLoaded {
		d.Do(arch.Add, b.base, b.base, b.change)
	}
}

// moveWords loads or stores registers at consecutive words.
func (d *decoder) moveWords(base arch.Reg, offset int64, regs iter.Seq[arch.Reg]) {
	var baseFrom *int64
	for reg := range regs {
		switch {
		case d.in.access() == arch.Write && reg == pc:
			d.Do(arch.Store, base, arch.NoReg, offset)
		case d.in.access() == arch.Write:
			d.Do(arch.Store, base, reg, offset)
		case reg == base:
			baseFrom = new(offset) // the other loads need it first
		default:
			d.Do(arch.Load, reg, base, offset)
		}
		offset += wordSize
	}
	if baseFrom != nil {
		d.Do(arch.Load, base, base, *baseFrom)
	}
}

// moveSingle is for a load or a store with an operand in brackets.
func (d *decoder) moveSingle() {
	in := d.in
	address, _ := in.memory()
	base := arch.Reg(address.Base)
	writesBack := address.Mode == armasm.AddrPreIndex || address.Mode == armasm.AddrPostIndex
	if literal, ok := in.literalAddress(); ok {
		d.loadLiteral(literal)
		return
	}
	if hasIndex := address.Sign != 0; hasIndex || base == pc {
		d.Clobbers = in.results()
		if writesBack {
			d.Clobbers |= arch.SetOf(base)
		}
		return
	}

	offset := int64(address.Offset)
	if address.Mode == armasm.AddrPostIndex {
		offset = 0
	}
	switch in.name {
	case "ldr", "str":
		d.moveWords(base, offset, slices.Values([]arch.Reg{in.register(0)}))
	case "ldrd", "strd":
		d.moveWords(base, offset, slices.Values([]arch.Reg{in.register(0), in.register(1)}))
	default:
		d.Clobbers = in.results()
		if in.access() == arch.Write {
			d.Do(arch.Store, base, arch.NoReg, offset)
		}
	}
	if writesBack {
		d.Do(arch.Add, base, base, int64(address.Offset))
	}
}

// loadLiteral knows the value of a word that follows the instruction, as nearly all do.
func (d *decoder) loadLiteral(addr uint64) {
	d.Literals = []arch.Literal{{Start: addr, Size: d.in.literalSize()}}
	if value, isAtHand := d.wordAt(addr); isAtHand && d.in.name == "ldr" {
		d.setConstant(d.in.register(0), int64(int32(value)))
		return
	}
	d.Clobbers = d.in.results()
}

// wordAt reads the code that follows the instruction.
func (d *decoder) wordAt(addr uint64) (uint32, bool) {
	offset := addr - d.in.addr
	if offset >= uint64(len(d.code)) || uint64(len(d.code))-offset < wordSize {
		return 0, false
	}
	return layout.Order.Uint32(d.code[offset:]), true
}
