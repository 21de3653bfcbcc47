package sparc

import (
	"fmt"
	"strings"

	"corestack/internal/arch"
)

// stateRegisters are those that a program can use, by their number. V8 has a name only for the first.
var stateRegisters = [32]struct {
	name       string
	isReadOnly bool
}{
	0:  {name: "%y"},
	2:  {name: "%ccr"},
	3:  {name: "%asi"},
	4:  {name: "%tick", isReadOnly: true},
	5:  {name: "%pc", isReadOnly: true},
	6:  {name: "%fprs"},
	16: {name: "%pcr"},
	17: {name: "%pic"},
	19: {name: "%gsr"},
	24: {name: "%stick"},
	26: {name: "%cfr"},
	27: {name: "%asr27"}, // a write pauses the thread
}

func (d dialect) stateRegister(number word) string {
	if d.isV8 && number != 0 {
		return fmt.Sprintf("%%asr%d", number)
	}
	return stateRegisters[number].name
}

// readState spells rd, and the barriers, which are encoded as reads of one register.
func (s *speller) readState() string {
	const barriers = 15
	number := s.bits(rs1At, 5)
	if number == barriers && s.rd() == arch.NoReg {
		return s.barrier()
	}
	name := s.stateRegister(number)
	if name == "" || s.bits(0, 14) != 0 {
		return ""
	}
	return join("rd", name, s.result())
}

func (s *speller) writeState() string {
	number := s.bits(rdAt, 5)
	name := s.stateRegister(number)
	if name == "" || stateRegisters[number].isReadOnly {
		return ""
	}
	// The register gets the exclusive or of the two sources. For V8's registers, a zero is left out.
	omitsZero := number == 0 || strings.HasPrefix(name, "%asr")
	firstIsZero := s.rs1() == arch.NoReg
	switch {
	case omitsZero && s.secondIsZero():
		return join("wr", s.first(), name)
	case omitsZero && firstIsZero:
		return join("wr", s.second(), name)
	}
	return join("wr", s.first(), s.second(), name)
}

// barrierKinds are the bits of membar's mask, from the highest.
var barrierKinds = [...]string{"#Sync", "#MemIssue", "#Lookaside", "#StoreStore", "#LoadStore", "#StoreLoad", "#LoadLoad"}

func (w word) barrier() string {
	mask := w.bits(0, 13)
	switch {
	case !w.hasImmediate() && mask == 0:
		return "stbar"
	case !w.hasImmediate() || mask>>len(barrierKinds) != 0:
		return ""
	case mask == 0:
		return "membar 0"
	}
	var kinds []string
	for i, kind := range barrierKinds {
		if w.has(len(barrierKinds) - 1 - i) {
			kinds = append(kinds, kind)
		}
	}
	return join("membar", strings.Join(kinds, "|"))
}
