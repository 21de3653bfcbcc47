package mvs

import (
	"fmt"
	"strconv"
)

// Abend is an abnormal end. The zero value is none.
type Abend struct {
	// System and User are the 12-bit completion codes; the first takes precedence.
	System, User uint16
	Reason       uint32
	HasReason    bool
}

// codeBits is the size of a system or a user completion code.
const codeBits = 12

// System completion codes.
const (
	// abendCheckBase plus the number of a program check, from 1 to 15, is the abend for that check.
	abendCheckBase = 0x0c0
	// abendLastCheck is the highest code that stands for a program check.
	abendLastCheck = 0x0e0
	// abendBadAddress is for a protection exception, and for every translation exception.
	abendBadAddress = 0x0c4
	abendUNIX       = 0xec6
)

// firstLEUserCode starts the user completion codes that Language Environment keeps for itself.
const firstLEUserCode = 4000

// CompletionWord decodes the word in a TCB or an SDWA. The reason lies elsewhere, and counts only if the word says so.
func CompletionWord(word, reason uint64, reasonRead bool) Abend {
	// The word has a byte of flags, the system code and the user code.
	const (
		reasonValid = 0x04 << (2 * codeBits)
		codeMask    = 1<<codeBits - 1
	)
	abend := Abend{
		System: uint16((word >> codeBits) & codeMask),
		User:   uint16(word & codeMask),
	}
	if abend.Occurred() && reasonRead && word&reasonValid != 0 {
		abend.Reason = uint32(reason)
		abend.HasReason = true
	}
	return abend
}

// ParseAbend reads a code spelled like S0C4 or U4039, and a reason in hex, which may be absent.
func ParseAbend(code, reason string) Abend {
	var abend Abend
	if len(code) < 2 {
		return abend
	}
	digits := code[1:]
	if code[0] == 'S' {
		number, _ := strconv.ParseUint(digits, 16, codeBits)
		abend.System = uint16(number)
	} else {
		number, _ := strconv.ParseUint(digits, 10, codeBits)
		abend.User = uint16(number)
	}
	number, err := strconv.ParseUint(reason, 16, 32)
	abend.Reason = uint32(number)
	abend.HasReason = err == nil
	return abend
}

// Abend returns what a program check would end a task with.
func (i Interruption) Abend() Abend {
	const lastWithOwnAbend = 0x0f
	check := i.Check()
	switch {
	case i.IsTranslation():
		return Abend{System: abendBadAddress, Reason: uint32(check), HasReason: true}
	case check >= 1 && check <= lastWithOwnAbend:
		return Abend{System: abendCheckBase + uint16(check), Reason: uint32(check), HasReason: true}
	}
	return Abend{}
}

// Occurred reports whether there is an abend.
func (a Abend) Occurred() bool { return a.System != 0 || a.User != 0 }

// IsProgramCheck reports whether the processor refused an instruction.
func (a Abend) IsProgramCheck() bool { return a.System > abendCheckBase && a.System <= abendLastCheck }

// IsFromLE reports whether the code is in the range that Language Environment keeps for itself.
func (a Abend) IsFromLE() bool { return a.System == 0 && a.User >= firstLEUserCode }

// Code spells the abend as job logs do, or is empty for none.
func (a Abend) Code() string {
	switch {
	case a.System != 0:
		return fmt.Sprintf("S%03X", a.System)
	case a.User != 0:
		return fmt.Sprintf("U%04d", a.User)
	}
	return ""
}
