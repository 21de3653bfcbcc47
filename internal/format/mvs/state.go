package mvs

import "corestack/internal/arch"

// State is a program as an interruption left it.
type State struct {
	PSW
	Regs arch.Regs
	Interruption
	// FaultPage is the page that could not be accessed, if the state records one.
	FaultPage    uint64
	HasFaultPage bool
	// FaultPageMayBeStale says that nothing in the control block shows that page to be of this interruption.
	FaultPageMayBeStale bool
}

// Interruption is why a program last lost the processor.
type Interruption struct {
	// Length is that of the instruction, and Code a program check's number or an SVC's.
	Length, Code uint64
}

// The numbers of program checks, as in the z/Architecture Principles of Operation.
const (
	checkProtection         = 0x04
	checkSegmentTranslation = 0x10
	checkPageTranslation    = 0x11
	// The ASCE-type exception is followed by those for the three region tables.
	checkASCEType               = 0x38
	checkRegionThirdTranslation = 0x3b

	// eventBits may be added to any number. They mark a PER event and an aborted transaction.
	eventBits = 0x0280
)

// Check is the number of the program check, if that is what this was.
func (i Interruption) Check() uint64 { return i.Code &^ eventBits }

// IsTranslation reports whether a program check is for an address that is not mapped.
func (i Interruption) IsTranslation() bool {
	check := i.Check()
	if check == checkSegmentTranslation || check == checkPageTranslation {
		return true
	}
	return check >= checkASCEType && check <= checkRegionThirdTranslation
}

// IsAbendCall reports whether this is the SVC that the ABEND macro issues.
func (i Interruption) IsAbendCall() bool {
	const (
		svcLength = 2
		svcAbend  = 13
	)
	return i.Length == svcLength && i.Code == svcAbend
}

// MaxInstructionLength is in bytes.
const MaxInstructionLength = 6

// InstructionLength goes by an instruction's first byte.
func InstructionLength(opcode byte) int { return [...]int{2, 4, 4, 6}[opcode>>6] }

// FailingInstruction is where the instruction of a program check or an SVC starts.
func (s *State) FailingInstruction() uint64 {
	if s.IsTranslation() {
		return s.Address // the PSW stays at the instruction, so that it can be retried
	}
	isValidLength := s.Length <= MaxInstructionLength && s.Length%2 == 0
	if !isValidLength || s.Length > s.Address {
		return s.Address
	}
	return s.Address - s.Length
}

// NoteFault takes the result of reading a program check's failing address. The processor stores only its page.
func (s *State) NoteFault(address uint64, err error) {
	hasAddress := s.IsTranslation() || s.Check() == checkProtection
	if hasAddress && err == nil {
		s.FaultPage = s.Mode.Address(address) &^ (PageSize - 1)
		s.HasFaultPage = true
	}
}

const generalRegisters arch.Reg = 16

// Registers reads R0 to R15, of size bytes each.
func (s *Storage) Registers(addr uint64, size int) arch.Regs {
	var regs arch.Regs
	for reg := range generalRegisters {
		value, err := s.Uint(addr+uint64(reg)*uint64(size), size)
		regs.Restore(reg, value, err)
	}
	return regs
}

// SplitRegisters reads registers whose halves lie apart. Only a 64-bit program needs the high ones,
// and its registers are unknown if their address is null.
func (s *Storage) SplitRegisters(mode Mode, lowHalves, highHalves uint64) arch.Regs {
	const halfSize = 4
	regs := s.Registers(lowHalves, halfSize)
	if mode != Mode64 {
		return regs
	}
	if highHalves == 0 {
		return arch.Regs{Unreadable: arch.Span(0, generalRegisters-1)}
	}
	high := s.Registers(highHalves, halfSize)
	for reg := range generalRegisters {
		regs.Value[reg] |= high.Value[reg] << 32
	}
	regs.Known &= high.Known
	regs.Unreadable |= high.Unreadable
	return regs
}
