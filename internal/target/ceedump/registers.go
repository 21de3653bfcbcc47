package ceedump

import (
	"strconv"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// machineState is as much of the processor's state as an account prints.
type machineState struct {
	mvs.State
	hasPSW bool
	// hasInterruption says that the instruction's length and the interruption code are known.
	hasInterruption bool
}

// readPSW takes a match of wholePSW, or an empty text.
func (s *machineState) readPSW(text string) {
	if psw, ok := parsePSW(text); ok {
		s.PSW = psw
		s.hasPSW = true
	}
}

// readInterruption takes the instruction's length and the interruption code. Either may be empty.
func (s *machineState) readInterruption(length, code string) {
	if length == "" || code == "" {
		return
	}
	s.Length = uint64(addressOrZero(length))
	s.Code = uint64(addressOrZero(code))
	s.hasInterruption = true
}

// pc returns nil if there is no PSW.
func (s *machineState) pc() *report.Address {
	if !s.hasPSW {
		return nil
	}
	return new(report.Address(s.Address))
}

// isProgramCheckOf reports whether the state is that of the program check which an abend stands for.
func (s *machineState) isProgramCheckOf(abend mvs.Abend) bool {
	return s.hasPSW && s.hasInterruption && abend.IsProgramCheck() && s.Abend().System == abend.System
}

const registerCount = 16

// readRegisters reads the general registers at the start of a text, in any of the forms that z/OS prints:
//
//	GPR0..... 00000000_0000ABCD  GPR1..... ********_********
//	GPR 0-3 0000ABCD 0000ABCD 0000ABCD 0000ABCD
//	AR/GR 0: 00000000/0000ABCD   1: 00000000/0000ABCD
//
// It stops at the first word that is neither a label nor a value.
func (s *machineState) readRegisters(text string) {
	// next is the register that a value would be of, and last the final one that its label names.
	next, last := registerCount, 0
	// width is that of the first value. A value of another width has been cut.
	width := 0
	for word := range strings.FieldsSeq(text) {
		if isRegisterTitle(word) {
			continue
		}
		if first, final, isLabel := parseRegisterLabel(word); isLabel {
			next = first
			last = final
			continue
		}
		isValue := strings.Trim(word, "0123456789ABCDEF*_/") == ""
		if !isValue {
			return
		}
		if width == 0 && !s.mayBeHighHalf(word) {
			width = len(word)
		}
		if value, ok := parseRegisterValue(word); ok && next <= last && len(word) == width {
			s.Regs.Set(arch.Reg(next), value)
		}
		next++
	}
}

// mayBeHighHalf reports whether a value is too short for a 64-bit program.
func (s *machineState) mayBeHighHalf(word string) bool {
	return s.Mode == mvs.Mode64 && len(word) == digits31Bit
}

func isRegisterTitle(word string) bool {
	return word == "GPR" || word == "GR" || word == "AR/GR" || word == "REGS"
}

// parseRegisterLabel returns the first and the last register that a label names.
func parseRegisterLabel(word string) (first, last int, ok bool) {
	from, to, isRange := strings.Cut(word, "-")
	switch {
	case isRange:
	case strings.HasPrefix(word, "GPR") && strings.HasSuffix(word, "."):
		from = strings.TrimRight(word[len("GPR"):], ".")
		to = from
	case strings.HasSuffix(word, ":"), word == "F": // LE gives the last of sixteen long values a line of its own.
		from = strings.TrimSuffix(word, ":")
		to = from
	default:
		return 0, 0, false
	}
	first, hasFirst := parseRegisterNumber(from)
	last, hasLast := parseRegisterNumber(to)
	return first, last, hasFirst && hasLast
}

// parseRegisterNumber takes one hex digit, or two decimal ones.
func parseRegisterNumber(text string) (int, bool) {
	base := 10
	if len(text) == 1 {
		base = 16
	}
	number, err := strconv.ParseUint(text, base, 8)
	return int(number), err == nil && number < registerCount
}

// parseRegisterValue drops an access register before a slash, and the asterisks for the high half that a 31-bit program does not use.
func parseRegisterValue(word string) (uint64, bool) {
	word = word[strings.IndexByte(word, '/')+1:]
	word = strings.TrimPrefix(word, "********_")
	return uint64(addressOrZero(word)), isAddress(word)
}

var (
	// routineHeading starts the part of a CEEDUMP that shows one routine's registers and storage.
	routineHeading = newKeywordPattern(`\(DSA address (?P<dsa>`+hexAddress+`)\):`, "(DSA")
	savedRegisters = newPattern(`Saved Registers:`)
)

// readSavedRegisters keeps the registers only of the routines that a report shows them for: the newest, and any that failed.
func (p *parser) readSavedRegisters(m message) {
	t := p.currentThread()
	dsa := parseAddress(m.heading.group("dsa"))
	f := t.nextFrameWithDSA(dsa)
	if f == nil || f.number != 1 && !f.isException {
		return
	}
	if title := savedRegisters.find(m.body); title.found() {
		f.saved = &machineState{}
		if len(m.heading.group("dsa")) > digits31Bit {
			f.saved.Mode = mvs.Mode64
		}
		f.saved.readRegisters(title.rest())
	}
}

// nextFrameWithDSA returns nil if there is none nearby. The routines are listed in the order of the frames, and two can share a DSA.
func (t *thread) nextFrameWithDSA(dsa *report.Address) *frame {
	const maxSkipped = 100
	for i := t.routinesListed; i < min(len(t.frames), t.routinesListed+maxSkipped); i++ {
		if addressesAreEqual(t.frames[i].DSA, dsa) {
			t.routinesListed = i + 1
			return t.frames[i]
		}
	}
	return nil
}
