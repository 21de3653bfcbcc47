package le

import (
	"fmt"
	"strings"

	"corestack/internal/format/mvs"
)

// Unhandled is the condition that replaces any that no handler took.
const Unhandled = "CEE0198S"

// maxSearched is several times the size of the condition handler's frame.
const maxSearched = 64 << 10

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

// Conditions returns those that the thread is handling, newest first.
func (e Environment) Conditions(s *mvs.Storage) []*Condition {
	const maxConditions, inUse = 64, 0x40
	var found []*Condition
	if e.Mode == mvs.Mode64 {
		if c := Condition64(s, s.Field(e.CAA, 0x378, 8)); c != nil {
			found = append(found, c)
		}
		return found
	}
	// The pointer to HCOM moved in z/OS 1.11. Only real CIBs pass the test, so both places are tried.
	for _, hcomAt := range [...]uint64{0x508, 0x400} {
		seen := map[uint64]bool{0: true}
		for header := s.Pointer(s.Pointer(e.CAA, hcomAt), 0x30); !seen[header] && len(seen) <= maxConditions; header = s.Pointer(header, 4) {
			seen[header] = true
			if c := condition31(s, s.Pointer(header, 0x10)); c != nil && s.Field(header, 0x14, 1)&inUse != 0 {
				found = append(found, c)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

func condition31(s *mvs.Storage, cib uint64) *Condition {
	if !s.Is(cib, 0, "CIB") {
		return nil
	}
	c := &Condition{CIB: cib, ID: token(s, cib+0x18), DSA: s.Pointer(cib, 0xcc)}
	if earlier := token(s, cib+0x28); earlier != "" && (c.ID == "" || c.ID == Unhandled) {
		c.ID = earlier
	}
	// A state left by an earlier fault would not match the CIB's own address of the interruption.
	state := machineState(s, s.Pointer(cib, 0x24), mvs.Mode31)
	if state != nil && state.Address-s.Pointer(cib, 0xd0) <= 6 {
		c.State, c.Abend = state, state.Abend()
		if state.IsAbendCall() {
			c.Abend = issuedAbend(state)
		}
	}
	return c
}

// CIBIn returns the condition of the frame at dsa, if its 31-bit CIB lies in a range, such as the handler's frame.
func CIBIn(s *mvs.Storage, start, size, dsa uint64) *Condition {
	for cib := start; cib < start+min(size, maxSearched); cib += 8 {
		if dsa != 0 && s.Pointer(cib, 0xcc) == dsa && s.Is(cib, 0, "CIB") {
			return condition31(s, cib)
		}
	}
	return nil
}

// Condition64 returns the fault behind a 64-bit CIB, or nil. The block's layout
// is not published, so each of its doublewords is tried for the machine state.
func Condition64(s *mvs.Storage, cib uint64) *Condition {
	const cibSize = 0x200
	for offset := uint64(0); cib != 0 && offset < cibSize; offset += 8 {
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
	for offset := uint64(0); offset < min(size, maxSearched); offset += 8 {
		if c := faultAt(s, start+offset); c != nil {
			found = append(found, c)
		}
	}
	return found
}

func faultAt(s *mvs.Storage, addr uint64) *Condition {
	const abendCaught, firstProgramCheck = "CEE3250C", 3200 - 0x0c0
	state := machineState(s, addr, mvs.Mode64)
	if state == nil || !state.Regs.Known.Has(4) {
		return nil
	}
	c := &Condition{DSA: state.Regs.Value[4], State: state, Abend: state.Abend()}
	if state.IsAbendCall() {
		c.ID, c.Abend = abendCaught, issuedAbend(state)
	} else if c.Abend.Occurred() {
		c.ID = fmt.Sprintf("CEE%dS", firstProgramCheck+c.Abend.System)
	}
	return c
}

// issuedAbend reads the operands of the ABEND macro.
func issuedAbend(state *mvs.State) mvs.Abend {
	return mvs.CompletionWord(state.Regs.Value[1], state.Regs.Value[15], state.Regs.Known.Has(15))
}

func machineState(s *mvs.Storage, addr uint64, mode mvs.Mode) *mvs.State {
	if !s.Is(addr, 0, "ZMCH") && !s.Is(addr, 0, "CMCH") {
		return nil
	}
	word := mode.WordSize()
	pswAt := addr + 8 + 16*uint64(word)
	psw, ok := s.ReadPSW(pswAt, 2*word)
	if !ok {
		return nil
	}
	codesAt := pswAt + 2*uint64(word)
	state := &mvs.State{
		PSW: psw, Regs: s.Registers(addr+8, word),
		Interruption: mvs.Interruption{Length: s.Field(codesAt, 0, 2), Code: s.Field(codesAt, 2, 2)},
	}
	state.NoteFault(s.Uint(codesAt+uint64(word), word))
	return state
}

// token spells a condition token as its message id, or is empty if this is none.
func token(s *mvs.Storage, addr uint64) string {
	const severities = "IWESC"
	severity, facility := s.Field(addr, 0, 2), s.Name(addr+5, 3)
	if severity >= uint64(len(severities)) || len(facility) != 3 || strings.ContainsFunc(facility, isNotCapitalOrDigit) {
		return ""
	}
	return fmt.Sprintf("%s%04d%c", facility, s.Field(addr, 2, 2), severities[severity])
}

func isNotCapitalOrDigit(r rune) bool { return (r < 'A' || r > 'Z') && (r < '0' || r > '9') }
