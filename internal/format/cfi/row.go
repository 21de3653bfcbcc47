// Package cfi finds and runs DWARF call frame information, from .eh_frame and
// .debug_frame. It frames the records itself, because delve's parser reads
// lengths as little-endian, and has delve execute the instructions.
package cfi

import "corestack/internal/arch"

// Row says how to find the caller of the frame at one address.
type Row struct {
	// CFA is a RegOffset or a ValueOfExpr.
	CFA Rule
	// Return gives the return address; Undefined marks the outermost frame.
	Return Rule
	// Saved lists the caller's registers that have a rule other than "unchanged".
	Saved []SavedReg
	// WindowSaved says that the function has its own register window.
	WindowSaved bool
	// Signal says that the caller did not call but was interrupted.
	Signal bool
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
