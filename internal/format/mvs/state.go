package mvs

import "corestack/internal/arch"

// PageSize is the unit in which storage is dumped.
const PageSize = 4096

// Mode is an addressing mode, by its number of bits.
type Mode uint8

// The values of Mode.
const (
	Mode24 Mode = 24
	Mode31 Mode = 31
	Mode64 Mode = 64
)

// Address keeps the bits of a register that address storage.
func (m Mode) Address(value uint64) uint64 { return value & (^uint64(0) >> (64 - m)) }

// WordSize is the size of a stored address.
func (m Mode) WordSize() int {
	if m == Mode64 {
		return 8
	}
	return 4
}

// PSW is where a program stands.
type PSW struct {
	Address uint64
	Mode    Mode
}

// ShortPSW decodes the 8-byte form.
func ShortPSW(psw uint64) PSW {
	if mode := modeOf(psw); mode != Mode24 {
		return PSW{Address: Mode31.Address(psw), Mode: mode}
	}
	return PSW{Address: Mode24.Address(psw), Mode: Mode24}
}

// LongPSW decodes the 16-byte form.
func LongPSW(mask, address uint64) PSW {
	return PSW{Address: modeOf(mask).Address(address), Mode: modeOf(mask)}
}

func modeOf(mask uint64) Mode {
	const extended, basic = 1 << 32, 1 << 31
	switch {
	case mask&basic == 0:
		return Mode24
	case mask&extended == 0:
		return Mode31
	}
	return Mode64
}

// State is a program as an interruption left it.
type State struct {
	PSW
	Regs arch.Regs
	Interruption
	// FaultPage is the page that could not be accessed, if the state records one.
	FaultPage    uint64
	HasFaultPage bool
}

// Interruption is why a program last lost the processor.
type Interruption struct {
	// Length is that of the instruction, and Code a program check's number or an SVC's.
	Length, Code uint64
}

const (
	protection = 0x04
	// eventBits may be added to any program check's code.
	eventBits = 0x0280
	abendSVC  = 13
)

// Check is the number of the program check, if that is what this was.
func (i Interruption) Check() uint64 { return i.Code &^ eventBits }

// IsTranslation reports whether a program check is for an address that is not mapped.
func (i Interruption) IsTranslation() bool {
	check := i.Check()
	return check == 0x10 || check == 0x11 || check >= 0x38 && check <= 0x3b
}

// IsAbendCall reports whether this is the SVC that the ABEND macro issues.
func (i Interruption) IsAbendCall() bool { return i == Interruption{Length: 2, Code: abendSVC} }

// FailingInstruction is where the instruction of a program check or an SVC
// starts. The PSW points past it, unless it is to be retried.
func (s *State) FailingInstruction() uint64 {
	if s.IsTranslation() || s.Length > 6 || s.Length%2 != 0 || s.Length > s.Address {
		return s.Address
	}
	return s.Address - s.Length
}

// NoteFault takes the failing address of a program check. The processor stores only its page.
func (s *State) NoteFault(address uint64, err error) {
	if err == nil && (s.IsTranslation() || s.Check() == protection) {
		s.FaultPage, s.HasFaultPage = s.Mode.Address(address)&^(PageSize-1), true
	}
}

// ReadPSW reads a PSW of 8 or 16 bytes. One of all zeros was never stored.
func (s *Storage) ReadPSW(addr uint64, size int) (PSW, bool) {
	mask, err := s.Uint(addr, 8)
	if size == 8 || err != nil {
		return ShortPSW(mask), mask != 0
	}
	address, err := s.Uint(addr+8, 8)
	return LongPSW(mask, address), mask != 0 && err == nil
}

// Registers reads R0 to R15, of size bytes each.
func (s *Storage) Registers(addr uint64, size int) arch.Regs {
	var regs arch.Regs
	for reg := range arch.Reg(16) {
		value, err := s.Uint(addr+uint64(reg)*uint64(size), size)
		regs.Restore(reg, value, err)
	}
	return regs
}

// SplitRegisters reads registers whose halves lie apart. Only a 64-bit program needs the high ones.
func (s *Storage) SplitRegisters(mode Mode, lowHalves, highHalves uint64) arch.Regs {
	regs := s.Registers(lowHalves, 4)
	if mode != Mode64 {
		return regs
	}
	high := s.Registers(highHalves, 4)
	for reg := range arch.Reg(16) {
		regs.Value[reg] |= high.Value[reg] << 32
	}
	regs.Known &= high.Known
	regs.Unreadable |= high.Unreadable
	return regs
}
