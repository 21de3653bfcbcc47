package mvs

// Mode is an addressing mode, by its number of bits.
type Mode uint8

// The values of Mode.
const (
	Mode24 Mode = 24
	Mode31 Mode = 31
	Mode64 Mode = 64
)

// Address keeps the bits of a register that address storage.
func (m Mode) Address(value uint64) uint64 {
	mask := ^uint64(0) >> (64 - m)
	return value & mask
}

// WordSize is the size of a stored address.
func (m Mode) WordSize() int {
	if m == Mode64 {
		return 8
	}
	return 4
}

// PSW is the part of a program status word that says where a program stands.
type PSW struct {
	Address uint64
	Mode    Mode
	// UsesOtherSpaces says that operands may lie in a data space or in another address space.
	UsesOtherSpaces bool
}

// ShortPSW decodes the 8-byte form, whose address has at most 31 bits in any mode.
func ShortPSW(psw uint64) PSW {
	return LongPSW(psw, Mode31.Address(psw))
}

// LongPSW decodes the 16-byte form.
func LongPSW(mask, address uint64) PSW {
	const addressSpaceControl = 3 << 46 // PSW bits 16 and 17, which are zero for the primary space
	mode := modeOf(mask)
	return PSW{Address: mode.Address(address), Mode: mode, UsesOtherSpaces: mask&addressSpaceControl != 0}
}

// modeOf reads the addressing mode from the first doubleword of a PSW.
func modeOf(mask uint64) Mode {
	// IBM numbers the bits from the left.
	const (
		extendedAddressing = 1 << 32 // PSW bit 31
		basicAddressing    = 1 << 31 // PSW bit 32
	)
	switch {
	case mask&basicAddressing == 0:
		return Mode24
	case mask&extendedAddressing == 0:
		return Mode31
	}
	return Mode64
}

// ReadPSW reads a PSW of 8 or 16 bytes. It returns false if that is not dumped, or
// if its first doubleword is zero, which means that no PSW was ever stored there.
func (s *Storage) ReadPSW(addr uint64, size int) (PSW, bool) {
	const doubleword = 8
	mask, err := s.Uint(addr, doubleword)
	if size == doubleword || err != nil {
		return ShortPSW(mask), mask != 0
	}
	address, err := s.Uint(addr+doubleword, doubleword)
	return LongPSW(mask, address), mask != 0 && err == nil
}
