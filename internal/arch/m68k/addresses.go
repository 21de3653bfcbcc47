package m68k

import (
	"fmt"

	"corestack/internal/arch"
)

// modeSet has a bit for each mode of an effective address, and then one for each of the special modes.
type modeSet uint16

const (
	dataDirect    modeSet = 1 << modeData
	addressDirect modeSet = 1 << modeAddress
	postincrement modeSet = 1 << modePostincrement
	predecrement  modeSet = 1 << modePredecrement
	absolute      modeSet = 1<<(modeSpecial+specialShort) | 1<<(modeSpecial+specialLong)
	pcRelative    modeSet = 1<<(modeSpecial+specialRelative) | 1<<(modeSpecial+specialRelativeIndexed)
	immediateData modeSet = 1 << (modeSpecial + specialImmediate)
)

// The classes of modes, as the manual names them.
const (
	controlAlterable = 1<<modeIndirect | 1<<modeDisplacement | 1<<modeIndexed | absolute
	control          = controlAlterable | pcRelative
	memoryAlterable  = controlAlterable | postincrement | predecrement
	dataAlterable    = memoryAlterable | dataDirect
	alterable        = dataAlterable | addressDirect
	dataModes        = dataAlterable | pcRelative | immediateData
	allModes         = dataModes | addressDirect
)

// effective is the effective address in the opcode's low six bits.
func effective(s *speller) string { return s.address(s.word>>3&7, s.word&7, s.modes, s.access) }

// destination is a move's second effective address.
func destination(s *speller) string {
	return s.address(s.word>>6&7, s.word>>9&7, dataAlterable, arch.Write)
}

// address spells an effective address and notes its use.
func (s *speller) address(mode, number uint16, allowed modeSet, access arch.Access) string {
	if !s.allows(allowed, mode, number) {
		return s.refuse()
	}
	reg := a0 + arch.Reg(number)
	switch mode {
	case modeData:
		return spelled(arch.Reg(number))
	case modeAddress:
		return spelled(reg)
	case modeIndirect:
		s.usesAt(access, reg, 0)
		return spelled(reg) + "@"
	case modePostincrement:
		s.usesAt(access, reg, 0)
		return spelled(reg) + "@+"
	case modePredecrement:
		s.usesAt(access, reg, -s.format.bytes*max(s.count, 1))
		return spelled(reg) + "@-"
	case modeDisplacement:
		offset := s.code.Int(2)
		s.usesAt(access, reg, offset)
		return fmt.Sprintf("%s@(%d)", spelled(reg), offset)
	case modeIndexed:
		return s.indexed(access, reg)
	}
	return s.specialAddress(number, access)
}

func (s *speller) allows(allowed modeSet, mode, number uint16) bool {
	if s.format.bytes == 1 {
		allowed &^= addressDirect
	}
	if s.format.bytes > 4 {
		allowed &^= dataDirect
	}
	if mode == modeSpecial {
		mode += number
	}
	return allowed>>mode&1 != 0
}

// specialAddress is for the modes that have no register.
func (s *speller) specialAddress(kind uint16, access arch.Access) string {
	switch kind {
	case specialShort:
		return s.fixed(access, s.code.Int(2))
	case specialLong:
		return s.fixed(access, s.code.Int(4))
	case specialRelative:
		from := s.here()
		return "%pc@(" + s.fixed(access, from+s.code.Int(2)) + ")"
	case specialRelativeIndexed:
		return s.indexed(access, arch.NoReg)
	}
	return constant(s)
}

// here is the address of the next word, which is what a displacement in it counts from.
func (s *speller) here() int64 { return int64(s.pc + s.code.Pos()) }

func (s *speller) fixed(access arch.Access, addr int64) string {
	s.usesAt(access, arch.NoReg, addr)
	return s.target(addr)
}

func (s *speller) target(addr int64) string { return s.op.RefersTo(uint64(uint32(addr))) }

func (s *speller) usesAt(access arch.Access, base arch.Reg, offset int64) {
	s.uses(arch.Operand{Access: access, Base: base, Index: arch.NoReg, Offset: offset})
}

// uses notes an operand, unless the instruction only takes its address.
func (s *speller) uses(operand arch.Operand) {
	if operand.Access == "" {
		return
	}
	operand.Size = uint64(s.count * s.format.bytes)
	s.op.Operands = append(s.op.Operands, operand)
}
