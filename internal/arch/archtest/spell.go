package archtest

import (
	"strings"
	"testing"

	"corestack/internal/arch"
)

// SpellCase is an instruction at PC and how a listing must show it.
type SpellCase struct {
	// Code is the whole instruction in hex, or as much of it as is shown as data.
	Code, Text string
	// Rest is the bytes that follow, where they matter.
	Rest string
	// Target is zero if there is none.
	Target     uint64
	Mode       arch.Mode
	NextIfThen uint8
}

// Spell checks each case against the CPU's Spell, and that an instruction is data when it is cut short.
func Spell(t *testing.T, cpu *arch.Arch, cases []SpellCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Text, func(t *testing.T) { c.check(t, cpu) })
	}
}

func (c SpellCase) check(t *testing.T, cpu *arch.Arch) {
	code := Bytes(t, c.Code)
	want := arch.Spelling{Text: c.Text, Len: uint64(len(code)), Target: c.Target, HasTarget: c.Target != 0, IsData: strings.HasPrefix(c.Text, ".")}
	want.NextIfThen = c.NextIfThen
	expect(t, "spelling", cpu.Spell(padded(Bytes(t, c.Code+c.Rest)), PC, c.Mode), want)

	for size := 1; size < len(code); size++ {
		cut := cpu.Spell(code[:size:size], PC, c.Mode)
		if !cut.IsData || cut.Len == 0 || cut.Len > uint64(size) {
			t.Errorf("its first %d bytes were spelled as %+v", size, cut)
		}
	}
}
