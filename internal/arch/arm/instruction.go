package arm

import (
	"encoding/binary"
	"strings"

	"golang.org/x/arch/arm/armasm"

	"corestack/internal/arch"
)

// instruction is one of either instruction set, in the terms of its assembly language. What
// it does to a frame and to memory is worked out from that, and so only once for both sets.
type instruction struct {
	// name has no condition and no suffix.
	name string
	// isUnspelled says that the name and the arguments are only enough to tell what the instruction overwrites.
	isUnspelled bool
	setsFlags   bool
	condition   condition
	// suffix is a width or a type, such as ".w" or ".f64".
	suffix string
	args   []armasm.Arg

	addr, length uint64
	inThumb      bool
	// fromLibrary is set if armasm has read the instruction, and so can spell it.
	fromLibrary *armasm.Inst
}

// read returns the instruction at the start of code. ifThen is the state of the IT block that a Thumb instruction lies in.
func read(code []byte, pointer uint64, ifThen ifThenState) (*instruction, bool) {
	if pointer&1 != 0 {
		return readThumb(code, pointer&^1, ifThen)
	}
	return readA32(code, pointer)
}

var decodeA32 = arch.OneAtATime(func(code []byte) (armasm.Inst, error) { return armasm.Decode(code, armasm.ModeARM) })

// disassemble mends a mistake of armasm's, which refuses an str whose index is r8 or above.
func disassemble(word uint32) (armasm.Inst, error) {
	const highIndex = 8
	isRefused := word&0x0e500018 == 0x06000008
	if isRefused {
		word -= highIndex
	}
	raw, err := decodeA32(binary.LittleEndian.AppendUint32(nil, word))
	if address, ok := raw.Args[1].(armasm.Mem); ok && isRefused {
		address.Index += highIndex
		raw.Args[1] = address
	}
	return raw, err
}

func readA32(code []byte, addr uint64) (*instruction, bool) {
	in := &instruction{addr: addr, length: 4}
	if len(code) < 4 || addr%4 != 0 {
		return in, false
	}
	word := layout.Order.Uint32(code)
	in.condition = min(condition(word>>28), always)
	if in.fillFrom(extensionForms(), word) || in.fillFrom(newerA32Forms(), word) {
		return in, true
	}
	raw, err := disassemble(word)
	if err != nil {
		return in, false
	}
	operation := strings.ToLower(raw.Op.String()) // such as add.s.eq
	name, modifiers, _ := strings.Cut(operation, ".")
	in.name = name
	in.setsFlags = modifiers == "s" || strings.HasPrefix(modifiers, "s.")
	in.fromLibrary = &raw
	for _, arg := range raw.Args {
		if arg != nil {
			in.args = append(in.args, arg)
		}
	}
	return in, true
}

func readThumb(code []byte, addr uint64, ifThen ifThenState) (*instruction, bool) {
	const firstWide = 0xe800
	in := &instruction{addr: addr, length: 2, inThumb: true, condition: ifThen.condition()}
	c := layout.Cursor(code)
	word := uint32(c.Uint(2))
	forms := narrowForms()
	if word >= firstWide {
		word = word<<16 | uint32(c.Uint(2))
		in.length = 4
		forms = wideForms()
	}
	if c.Err() != nil {
		return in, false
	}
	if inA32, isExtension := extensionInA32(word); isExtension {
		return in, in.fillFrom(extensionForms(), inA32)
	}
	return in, in.fillFrom(forms, word)
}

// extensionInA32 returns A32's encoding of a Thumb instruction for VFP, NEON or a coprocessor. They differ at most in the top byte.
func extensionInA32(word uint32) (uint32, bool) {
	const rest = 0x00ffffff
	switch {
	case word&0xef000000 == 0xef000000: // NEON's arithmetic
		isUnsigned := word >> 28 & 1
		return 0xf2000000 | isUnsigned<<24 | word&rest, true
	case word&0xff100000 == 0xf9000000: // NEON's loads and stores
		return 0xf4000000 | word&rest, true
	}
	return word, word&0xec000000 == 0xec000000
}

// pcValue is what the instruction gets when it reads the pc.
func (in *instruction) pcValue() uint64 {
	if in.inThumb {
		return in.addr + 4
	}
	return in.addr + 8
}

// fromAlignedPC counts from the pc rounded down to a word, as the address of a constant does.
func (in *instruction) fromAlignedPC(offset int64) uint64 {
	return (in.pcValue()&^3 + uint64(offset)) & layout.WordMask()
}

// branchTarget returns where a direct branch or call goes.
func (in *instruction) branchTarget(offset armasm.PCRel) (target uint64, inThumb bool) {
	if changesSet := in.name == "blx"; changesSet {
		return in.fromAlignedPC(int64(offset)), !in.inThumb
	}
	return (in.pcValue() + uint64(offset)) & layout.WordMask(), in.inThumb
}

// arg returns nil for an argument that the instruction does not have.
func (in *instruction) arg(i int) armasm.Arg {
	if i < 0 || i >= len(in.args) {
		return nil
	}
	return in.args[i]
}

func (in *instruction) lastArg() armasm.Arg { return in.arg(len(in.args) - 1) }

// register returns the general register that an argument is, or NoReg.
func (in *instruction) register(i int) arch.Reg {
	if reg, ok := in.arg(i).(armasm.Reg); ok && reg <= armasm.PC {
		return arch.Reg(reg)
	}
	return arch.NoReg
}

// immediate returns the number that an argument is.
func (in *instruction) immediate(i int) (int64, bool) {
	switch arg := in.arg(i).(type) {
	case armasm.Imm:
		return int64(int32(arg)), true
	case armasm.ImmAlt:
		return int64(int32(arg.Imm())), true
	}
	return 0, false
}

// memory returns the operand in brackets, or the base of a transfer of several registers.
func (in *instruction) memory() (armasm.Mem, bool) {
	for _, arg := range in.args {
		switch arg := arg.(type) {
		case armasm.Mem:
			return arg, true
		case elementAddress:
			return arg.Mem, true
		}
	}
	return armasm.Mem{}, false
}

// changesFlags reports whether a condition that held before the instruction may not hold after it.
func (in *instruction) changesFlags() bool {
	switch in.name {
	case "cmp", "cmn", "tst", "teq", "vmrs", "msr", "mrc":
		return true
	}
	return in.setsFlags
}
