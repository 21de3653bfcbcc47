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

// CompletionWord decodes the word in a TCB or an SDWA. The reason lies elsewhere, and counts only if the word says so.
func CompletionWord(word, reason uint64, reasonRead bool) Abend {
	const reasonValid = 0x04 << 24
	abend := Abend{System: uint16(word >> 12 & 0xfff), User: uint16(word & 0xfff)}
	if abend.Occurred() && reasonRead && word&reasonValid != 0 {
		abend.Reason, abend.HasReason = uint32(reason), true
	}
	return abend
}

// ParseAbend reads a code spelled like S0C4 or U4039, and a reason in hex, which may be absent.
func ParseAbend(code, reason string) Abend {
	var abend Abend
	if len(code) < 2 {
		return abend
	}
	if code[0] == 'S' {
		number, _ := strconv.ParseUint(code[1:], 16, 12)
		abend.System = uint16(number)
	} else {
		number, _ := strconv.ParseUint(code[1:], 10, 12)
		abend.User = uint16(number)
	}
	number, err := strconv.ParseUint(reason, 16, 32)
	abend.Reason, abend.HasReason = uint32(number), err == nil
	return abend
}

// Abend returns what a program check would end a task with.
func (i Interruption) Abend() Abend {
	switch check := i.Check(); {
	case i.IsTranslation():
		return Abend{System: 0x0c4, Reason: uint32(check), HasReason: true}
	case check >= 1 && check <= 0x0f:
		return Abend{System: 0x0c0 + uint16(check), Reason: uint32(check), HasReason: true}
	}
	return Abend{}
}

// Occurred reports whether there is an abend.
func (a Abend) Occurred() bool { return a.System != 0 || a.User != 0 }

// IsProgramCheck reports whether the processor refused an instruction.
func (a Abend) IsProgramCheck() bool { return a.System > 0x0c0 && a.System <= 0x0e0 }

// IsFromLE reports whether the code is in the range that Language Environment keeps for itself.
func (a Abend) IsFromLE() bool { return a.System == 0 && a.User >= 4000 }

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

// Meaning says in words what the code, and where it matters the reason, usually mean.
func (a Abend) Meaning() string {
	const signalReason = 0xff00
	switch {
	case !a.Occurred():
		return ""
	case a.System == 0:
		return a.userMeaning()
	case a.System == 0x0c4 && a.Reason == protection:
		return "protection exception: access to storage that is read-only or has another key"
	case a.System == 0x0c4 && Interruption{Code: uint64(a.Reason)}.IsTranslation():
		return "translation exception: access to an address that is not mapped"
	case a.System == 0xec6 && a.Reason&0xff00 == signalReason:
		return fmt.Sprintf("ended by signal %d", a.Reason&0xff)
	}
	return systemMeaning(a.System)
}

func systemMeaning(code uint16) string {
	switch code {
	case 0x0c1:
		return "operation exception: not an instruction, as after a call through a bad pointer"
	case 0x0c2:
		return "privileged-operation exception"
	case 0x0c3:
		return "execute exception"
	case 0x0c4:
		return "protection or translation exception: access to a bad address"
	case 0x0c5:
		return "addressing exception"
	case 0x0c6:
		return "specification exception: an odd branch address or a misaligned operand"
	case 0x0c7:
		return "data exception: bad packed decimal, or a compare-and-trap"
	case 0x0c8:
		return "fixed-point overflow"
	case 0x0c9:
		return "fixed-point divide exception: division by zero, or a quotient too large"
	case 0x0ca:
		return "decimal overflow"
	case 0x0cb:
		return "decimal divide exception: division by zero, or a quotient too large"
	case 0x0cc, 0x0cd, 0x0ce, 0x0cf:
		return "floating-point exception"
	case 0x013:
		return "a data set could not be opened"
	case 0x106:
		return "a module could not be loaded"
	case 0x806:
		return "a module was not found"
	case 0x80a, 0x878:
		return "storage request failed: none is left, or the request was bad"
	case 0xdc2:
		return "storage request failed: none is left above the bar, or the request was bad"
	case 0xb37, 0xd37, 0xe37:
		return "a data set is out of space"
	case 0x913:
		return "access to a data set was denied"
	case 0x122, 0x222:
		return "cancelled"
	case 0x322:
		return "CPU time limit exceeded"
	case 0x522:
		return "wait time limit exceeded"
	case 0xec6:
		return "ended by z/OS UNIX"
	}
	return "system abend"
}

func (a Abend) userMeaning() string {
	switch a.User {
	case 4036:
		return "a program check that Language Environment could not handle"
	case 4038:
		return "an unhandled condition"
	case 4039:
		return "an unhandled condition, with a system dump"
	case 4083:
		return "a broken back chain"
	case 4087:
		return "a fault while a fault was being handled"
	case 4088:
		return "a damaged or overflowed stack"
	case 4093:
		return "Language Environment could not start"
	case 4094:
		return "Language Environment could not terminate"
	}
	if a.IsFromLE() {
		return "abend of Language Environment"
	}
	return "user abend: the program asked for it"
}
