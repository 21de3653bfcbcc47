package archtest

import (
	"fmt"
	"testing"

	"corestack/internal/arch"
)

// Effects checks the net result of a list of effects, so that a test need not know in which steps a decoder
// gets there. want lists the changes in any order, as in "rsp = rsp-8, [rsp-8] = rbp". A register's name
// always stands for its value beforehand, brackets for a word of memory, and ? for a value that is not tracked.
func Effects(t *testing.T, cpu *arch.Arch, effects []arch.Effect, want string) {
	t.Helper()
	m := machine{cpu: cpu, regs: map[arch.Reg]sum{}}
	for _, effect := range effects {
		m.run(effect)
	}
	expectList(t, "effects", m.changes(), want)
}

// machine runs effects on symbols.
type machine struct {
	cpu *arch.Arch
	// regs has the registers that have been written.
	regs map[arch.Reg]sum
	// events are the stores and the moves of the register window.
	events []string
}

func (m *machine) run(e arch.Effect) {
	src := m.get(e.Src)
	imm := sum{constant: e.Imm}
	switch e.Op {
	case arch.Add:
		m.set(e.Dst, src.plus(m.get(e.Other)).plus(imm))
	case arch.Sub:
		m.set(e.Dst, src.plus(sum{terms: "-" + m.get(e.Other).String()}))
	case arch.Or:
		m.set(e.Dst, term(fmt.Sprintf("%v|%v", src, imm)))
	case arch.Xor:
		m.set(e.Dst, term(fmt.Sprintf("%v^%v", src, imm)))
	case arch.AlignSP:
		m.set(e.Dst, term(fmt.Sprintf("%v&%v", src, imm)))
	case arch.Load:
		m.set(e.Dst, term(fmt.Sprintf("[%v]", src.offset(e.Imm))))
	case arch.AddLiteral:
		literal := term(fmt.Sprintf("int%d[%v]", 8*e.Size, src.offset(e.Imm)))
		m.set(e.Dst, m.get(e.Dst).plus(literal))
	case arch.Store:
		if e.Src == arch.NoReg {
			src = term("?")
		}
		m.events = append(m.events, fmt.Sprintf("[%v] = %v", m.get(e.Dst).offset(e.Imm), src))
	case arch.SaveWindow:
		m.events = append(m.events, "save window")
	case arch.RestoreWindow:
		m.events = append(m.events, "restore window")
	}
}

func (m *machine) get(reg arch.Reg) sum {
	if reg == arch.NoReg {
		return sum{}
	}
	if value, isWritten := m.regs[reg]; isWritten {
		return value
	}
	return term(registerName(m.cpu, reg))
}

func (m *machine) set(reg arch.Reg, value sum) {
	if reg != arch.NoReg {
		m.regs[reg] = value
	}
}

func (m *machine) changes() []string {
	changes := m.events
	for reg, value := range m.regs {
		name := registerName(m.cpu, reg)
		if value != term(name) {
			changes = append(changes, fmt.Sprintf("%s = %v", name, value))
		}
	}
	return changes
}
