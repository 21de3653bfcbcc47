// Package archtest runs tables of instructions against a CPU's decoders. Only tests import it.
//
// A case has an instruction's assembly, the bytes that an assembler makes of it, and what
// the CPU's manual says that it does. Registers go by the CPU's Names, and any other by its
// DWARF number, as in dwarf24. Numbers are decimal if they lie between -4096 and 4096, and otherwise hex.
package archtest

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
)

// PC is where every instruction lies, unless its case says otherwise.
const PC = 0x10000

// Bytes returns the bytes that text spells in hex, with any spaces between them.
func Bytes(t *testing.T, text string) []byte {
	t.Helper()
	data, err := hex.DecodeString(withoutSpaces(text))
	if err != nil {
		t.Fatalf("%q is not hex: %v", text, err)
	}
	return slices.Clip(data)
}

// padded returns code with zeros after it, since a decoder is seldom given just one instruction.
func padded(code []byte) []byte { return slices.Concat(code, make([]byte, arch.MaxInstLen)) }

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// expectList compares got with a list whose items are separated by commas, in any order.
func expectList(t *testing.T, what string, got []string, want string) {
	t.Helper()
	wantItems := strings.Split(want, ", ")
	slices.Sort(wantItems)
	gotItems := slices.Sorted(slices.Values(got))
	expect(t, what, strings.Join(gotItems, ", "), strings.Join(wantItems, ", "))
}

func registerName(cpu *arch.Arch, reg arch.Reg) string {
	return cmp.Or(cpu.Names.Of(reg), fmt.Sprint("dwarf", reg))
}

func registerNames(cpu *arch.Arch, set arch.RegSet) string {
	var names []string
	for reg := range set.All {
		names = append(names, registerName(cpu, reg))
	}
	return strings.Join(names, " ")
}

// registerSet returns the registers in a list of names that are separated by spaces.
func registerSet(t *testing.T, cpu *arch.Arch, names string) arch.RegSet {
	t.Helper()
	all := arch.Sequence(0, arch.MaxRegs-1)
	var set arch.RegSet
	for name := range strings.FieldsSeq(names) {
		i := slices.IndexFunc(all, func(reg arch.Reg) bool { return registerName(cpu, reg) == name })
		if i < 0 {
			t.Fatalf("%s has no register %s", cpu.Name, name)
		}
		set |= arch.SetOf(all[i])
	}
	return set
}

// sum is a value in terms of what the registers and memory held before an instruction.
type sum struct {
	// terms are spelled already, each with its sign, as in "+rsp-rax".
	terms    string
	constant int64
}

func term(text string) sum { return sum{terms: "+" + text} }

func (s sum) plus(other sum) sum {
	return sum{terms: s.terms + other.terms, constant: s.constant + other.constant}
}

func (s sum) offset(by int64) sum { return s.plus(sum{constant: by}) }

// String spells the sum as in "rsp-rax+8".
func (s sum) String() string {
	const leastHex = 4096
	text := s.terms
	switch {
	case s.constant <= -leastHex || s.constant >= leastHex:
		text += fmt.Sprintf("%+#x", s.constant)
	case s.constant != 0 || text == "":
		text += fmt.Sprintf("%+d", s.constant)
	}
	return strings.TrimPrefix(text, "+")
}
