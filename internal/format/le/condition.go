package le

import (
	"fmt"
	"strings"

	"corestack/internal/format/mvs"
)

// Unhandled is the condition that replaces any that no handler took.
const Unhandled = "CEE0198S"

// maxSearched bounds the search of a range. It is several times the size of the condition handler's frame.
const maxSearched = 64 << 10

// blockAlignment divides the address of a CIB and of a machine state.
const blockAlignment = 8

// hcomNewestHeader is the field of the 31-bit HCOM that starts the chain of CIB headers.
const hcomNewestHeader = 0x30

// Fields of a 31-bit CIB header.
const (
	headerOlder = 0x04 // CIBH_BACK
	headerCIB   = 0x10 // CIBH_PTR_CIB
	headerFlags = 0x14
	flagInUse   = 0x40 // CIBH_IN_USE
)

// Fields of a 31-bit condition information block (CIB).
const (
	cibToken            = 0x18
	cibMachineState     = 0x24
	cibOriginalToken    = 0x28
	cibDSA              = 0xcc // CIB_SV1
	cibInterruptAddress = 0xd0 // CIB_INT
)

// Condition is a fault or a signal that Language Environment is handling.
type Condition struct {
	// CIB and ID are zero when they are not known.
	CIB uint64
	ID  string
	// DSA is the stack pointer of the routine that was interrupted.
	DSA uint64
	// State is nil for a condition that software raised.
	State *mvs.State
	Abend mvs.Abend
}

// Conditions returns those that the thread is handling, newest first. A 64-bit CAA leads only to the newest.
func (e Environment) Conditions(s *mvs.Storage) []*Condition {
	if e.Mode == mvs.Mode64 {
		cib := s.Field(e.CAA, caa64CurrentCIB, 8)
		if c := Condition64(s, cib); c != nil {
			return []*Condition{c}
		}
		return nil
	}
	// The pointer to the HCOM moved in z/OS 1.11. It is safe to try both places, since a CIB has an eyecatcher.
	for _, field := range [...]uint64{caa31HCOM, caa31OldHCOM} {
		hcom := s.Pointer(e.CAA, field)
		if found := chainedConditions(s, hcom); len(found) > 0 {
			return found
		}
	}
	return nil
}

// chainedConditions follows a 31-bit HCOM's chain of CIB headers, and returns the conditions of those in use.
func chainedConditions(s *mvs.Storage, hcom uint64) []*Condition {
	const maxHeaders = 64
	var found []*Condition
	seen := map[uint64]bool{}
	header := s.Pointer(hcom, hcomNewestHeader)
	for header != 0 && !seen[header] && len(seen) < maxHeaders {
		seen[header] = true
		c := condition31(s, s.Pointer(header, headerCIB))
		if c != nil && s.Field(header, headerFlags, 1)&flagInUse != 0 {
			found = append(found, c)
		}
		header = s.Pointer(header, headerOlder)
	}
	return found
}

// condition31 decodes a 31-bit CIB. It returns nil if there is none at that address.
func condition31(s *mvs.Storage, cib uint64) *Condition {
	if !s.Is(cib, 0, "CIB") {
		return nil
	}
	c := &Condition{CIB: cib, ID: messageID(s, cib+cibToken), DSA: s.Pointer(cib, cibDSA)}
	original := messageID(s, cib+cibOriginalToken)
	isVague := c.ID == "" || c.ID == Unhandled
	if isVague && original != "" {
		c.ID = original
	}

	state := machineState(s, s.Pointer(cib, cibMachineState), mvs.Mode31)
	if state == nil {
		return c
	}
	// This condition's PSW is at the interrupted instruction or just past it. Any other was left by an earlier fault.
	distance := state.Address - s.Pointer(cib, cibInterruptAddress)
	if distance <= mvs.MaxInstructionLength {
		c.State = state
		c.Abend = abendOf(state)
	}
	return c
}

// CIBIn returns the condition of the frame at dsa, if its 31-bit CIB lies in a range, such as the handler's frame.
func CIBIn(s *mvs.Storage, start, size, dsa uint64) *Condition {
	if dsa == 0 {
		return nil
	}
	end := start + min(size, maxSearched)
	for cib := start; cib < end; cib += blockAlignment {
		if s.Pointer(cib, cibDSA) == dsa && s.Is(cib, 0, "CIB") {
			return condition31(s, cib)
		}
	}
	return nil
}

// Condition64 returns the fault behind a 64-bit CIB, or nil. The block's layout is not
// published, so each of its doublewords is tried as a pointer to the machine state.
func Condition64(s *mvs.Storage, cib uint64) *Condition {
	const cibSize = 0x200
	if cib == 0 {
		return nil
	}
	for offset := uint64(0); offset < cibSize; offset += 8 {
		if c := faultAt(s, s.Field(cib, offset, 8)); c != nil {
			c.CIB = cib
			return c
		}
	}
	return nil
}

// FaultsIn returns the faults whose 64-bit machine states lie in a range, such as the handler's frame.
func FaultsIn(s *mvs.Storage, start, size uint64) []*Condition {
	var found []*Condition
	for offset := uint64(0); offset < min(size, maxSearched); offset += blockAlignment {
		if c := faultAt(s, start+offset); c != nil {
			found = append(found, c)
		}
	}
	return found
}

// faultAt makes a condition from a 64-bit machine state alone. It returns nil if there is none at addr.
func faultAt(s *mvs.Storage, addr uint64) *Condition {
	const (
		stackPointer = 4 // R4
		abendCaught  = "CEE3250C"
		// The messages of program checks follow the order of their abends: S0C1 has CEE3201S, and S0CA has CEE3210S.
		checkMessageBase = 3200
		checkAbendBase   = 0x0c0
	)
	state := machineState(s, addr, mvs.Mode64)
	if state == nil {
		return nil
	}
	dsa, known := state.Regs.Get(stackPointer)
	if !known {
		return nil
	}
	c := &Condition{DSA: dsa, State: state, Abend: abendOf(state)}
	if state.IsAbendCall() {
		c.ID = abendCaught
	} else if c.Abend.Occurred() {
		c.ID = fmt.Sprintf("CEE%dS", checkMessageBase+c.Abend.System-checkAbendBase)
	}
	return c
}

// messageID spells the condition token at addr, as in CEE3204S. It is empty if those bytes are no token.
func messageID(s *mvs.Storage, addr uint64) string {
	// Fields of a condition token.
	const (
		tokenSeverity      = 0
		tokenMessageNumber = 2
		tokenFacility      = 5
		facilityLength     = 3
	)
	const severityLetters = "IWESC"

	severity := s.Field(addr, tokenSeverity, 2)
	facility := s.Name(addr+tokenFacility, facilityLength)
	if severity >= uint64(len(severityLetters)) {
		return ""
	}
	if len(facility) != facilityLength || strings.ContainsFunc(facility, isNotCapitalOrDigit) {
		return ""
	}
	number := s.Field(addr, tokenMessageNumber, 2)
	return fmt.Sprintf("%s%04d%c", facility, number, severityLetters[severity])
}

func isNotCapitalOrDigit(r rune) bool {
	isCapital := r >= 'A' && r <= 'Z'
	isDigit := r >= '0' && r <= '9'
	return !isCapital && !isDigit
}
