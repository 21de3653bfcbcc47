package mips

import (
	"slices"
	"sync"

	"corestack/internal/arch"
)

// form is one way to write an instruction. Each letter of its operands stands for a field, as listed in
// fields.go. An instruction has the form if all its other bits are as in the pattern.
type form struct {
	name     string
	operands string
	pattern  word
	use      use
}

// use is what an instruction does that its operands do not show.
type use struct {
	access arch.Access
	// size is how many bytes it reaches, and align what their address must be a multiple of.
	size, align uint64
	// raises is the signal for a trap or an overflow.
	raises arch.Signal
}

func reads(size uint64) use  { return use{access: arch.Read, size: size, align: size} }
func writes(size uint64) use { return use{access: arch.Write, size: size, align: size} }

var (
	// These reach only the part of a word that lies on one side of the address.
	readsPart  = use{access: arch.Read, size: 1}
	writesPart = use{access: arch.Write, size: 1}
	traps      = use{raises: arch.SIGTRAP}
	overflows  = use{raises: arch.SIGFPE}
	plain      = use{}
)

// matcher is a form with the bits that tell it.
type matcher struct {
	form
	mask word
	// written is where the field of the general register that it writes starts, or zero.
	written int
}

// table has the forms by major opcode. Of those that fit, the first counts, so an alias precedes what it stands for.
type table [64][]matcher

var (
	narrowTable = sync.OnceValue(func() *table { return newTable(slices.Concat(integerForms(), floatForms())) })
	wideTable   = sync.OnceValue(func() *table { return newTable(slices.Concat(integerForms(), floatForms(), wideForms())) })
)

func newTable(forms []form) *table {
	t := &table{}
	for _, f := range forms {
		m := matcher{form: f, mask: ^word(0)}
		for _, letter := range []byte(f.operands) {
			operand := fields[letter]
			m.mask &^= operand.mask()
			if operand.kind == result {
				m.written = operand.at
			}
		}
		t[f.pattern.opcode()] = append(t[f.pattern.opcode()], m)
	}
	return t
}

// formOf returns nil for an instruction that is not in release 2 of the architecture, or that a program cannot run.
func (a abi) formOf(w word) *matcher {
	candidates := choose(a, narrowTable, wideTable)()[w.opcode()]
	for i := range candidates {
		if m := &candidates[i]; w&m.mask == m.pattern {
			return m
		}
	}
	return nil
}
