// Package cfi finds and runs DWARF call frame information, from .eh_frame and
// .debug_frame. It frames the records itself, because delve's parser reads
// lengths as little-endian, and has delve execute the instructions.
package cfi

import (
	"fmt"
	"strings"

	"corestack/internal/arch"
)

// Row says how to find the caller of the frame at one address.
type Row struct {
	// CFA is a RegOffset or a ValueOfExpr.
	CFA Rule
	// Return gives the return address; Undefined marks the outermost frame.
	Return Rule
	// Saved lists the caller's registers that have a rule other than "unchanged".
	Saved []SavedReg
	// WindowSaved says that the function has its own register window. On aarch64 the
	// same opcode means a signed return address, which the walk strips regardless.
	WindowSaved bool
	// Signal says that the caller did not call but was interrupted.
	Signal bool
	// SwitchesStack says that the function may have moved to another stack, so that only its runtime knows where the caller is.
	SwitchesStack bool
	// BodyOnly says that the row need not hold in the function's prologue and epilogue.
	BodyOnly bool
	// Blank says that the function's entry in the table has no instructions, so that this row stands for all of its code.
	Blank bool
}

// SavedReg is the rule for one register.
type SavedReg struct {
	Reg arch.Reg
	Rule
}

// Rule says where a value is.
type Rule struct {
	Kind   Kind
	Source arch.Reg
	Offset int64
	Expr   []byte
}

// Kind is the form of a Rule.
type Kind uint8

// The kinds of Rule.
const (
	Undefined   Kind = iota
	RegOffset        // Source + Offset
	AtCFA            // stored at CFA + Offset
	CFAOffset        // CFA + Offset
	AtExpr           // stored at the address that Expr computes
	ValueOfExpr      // what Expr computes
)

// String spells the row for diagnostics, as in "cfa=r7+16 ra=[cfa-8] r6=[cfa-16]".
func (r *Row) String() string {
	return r.Spell(func(reg arch.Reg) string { return fmt.Sprint("r", reg) })
}

// Spell is String with other names for the registers.
func (r *Row) Spell(name func(arch.Reg) string) string {
	if r == nil {
		return "none"
	}
	parts := []string{fmt.Sprintf("cfa=%v ra=%v", r.CFA.spell(name), r.Return.spell(name))}
	for _, saved := range r.Saved {
		parts = append(parts, name(saved.Reg)+"="+saved.spell(name))
	}
	if r.WindowSaved {
		parts = append(parts, "window")
	}
	if r.Signal {
		parts = append(parts, "signal")
	}
	return strings.Join(parts, " ")
}

func (r Rule) spell(name func(arch.Reg) string) string {
	switch r.Kind {
	case RegOffset:
		return strings.TrimSuffix(fmt.Sprintf("%s%+d", name(r.Source), r.Offset), "+0")
	case AtCFA:
		return fmt.Sprintf("[cfa%+d]", r.Offset)
	case CFAOffset:
		return fmt.Sprintf("cfa%+d", r.Offset)
	case AtExpr:
		return fmt.Sprintf("[expr(%x)]", r.Expr)
	case ValueOfExpr:
		return fmt.Sprintf("expr(%x)", r.Expr)
	}
	return "undefined"
}
