package mvs

import "fmt"

// Meaning says in words what the code, and where it matters the reason, usually mean.
func (a Abend) Meaning() string {
	if !a.Occurred() {
		return ""
	}
	if a.System == 0 {
		return a.userMeaning()
	}
	if meaning := a.reasonMeaning(); meaning != "" {
		return meaning
	}
	return systemMeaning(a.System)
}

// reasonMeaning explains a system abend whose reason says more than its code does. It is empty for any other.
func (a Abend) reasonMeaning() string {
	// z/OS UNIX gives the reason FFxx for signal xx.
	const (
		signalMark   = 0xff00
		signalNumber = 0x00ff
	)
	switch a.System {
	case abendBadAddress:
		// The reason is the number of the program check.
		check := Interruption{Code: uint64(a.Reason)}
		if check.Code == checkProtection {
			return "protection exception: access to storage that is read-only or has another key"
		}
		if check.IsTranslation() {
			return "translation exception: access to an address that is not mapped"
		}
	case abendUNIX:
		if a.Reason&signalMark == signalMark {
			return fmt.Sprintf("ended by signal %d", a.Reason&signalNumber)
		}
	}
	return ""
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
