package cfi

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/frame"

	"corestack/internal/arch"
)

// row has delve run the function's instructions up to addr.
func (function fde) row(addr, sectionAddr uint64) (row *Row, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			row, err = nil, fmt.Errorf("invalid instructions: %v", cause)
		}
	}()
	f := filter{function: function, sectionAddr: sectionAddr, location: function.start, initial: map[uint64][]byte{}}
	if err := f.run(function.cie.program, addr, true); err != nil {
		return nil, err
	}
	if err := f.run(function.program, addr, false); err != nil {
		return nil, err
	}
	flattened := frame.FrameDescriptionEntry{
		CIE:          &frame.CommonInformationEntry{DataAlignmentFactor: function.dataAlign},
		Instructions: f.program,
	}
	state, err := flattened.EstablishFrame(0)
	if err != nil {
		return nil, err
	}

	row = &Row{
		CFA:         Rule{Kind: RegOffset, Source: arch.Column(state.CFA.Reg), Offset: state.CFA.Offset},
		Return:      Rule{Kind: RegOffset, Source: arch.Column(function.returnColumn)},
		WindowSaved: f.windowSaved,
		Signal:      function.signal,
		Blank:       function.isBlank(),
	}
	if f.cfaIsExpression {
		row.CFA = Rule{Kind: ValueOfExpr, Expr: state.CFA.Expression}
	}
	if rule, changed := ruleFor(state, function.returnColumn); changed {
		row.Return = rule
	}
	for column := range state.Regs {
		if rule, changed := ruleFor(state, column); changed && column != function.returnColumn && arch.Column(column) != arch.NoReg {
			row.Saved = append(row.Saved, SavedReg{Reg: arch.Column(column), Rule: rule})
		}
	}
	slices.SortFunc(row.Saved, func(a, b SavedReg) int { return cmp.Compare(a.Reg, b.Reg) })
	return row, nil
}

// isBlank reports whether the function's instructions are only padding.
func (function fde) isBlank() bool {
	return !slices.ContainsFunc(function.program.Rest(), func(code byte) bool { return code != frame.DW_CFA_nop })
}

func ruleFor(state *frame.FrameContext, column uint64) (rule Rule, changed bool) {
	switch found, ok := state.Regs[column]; {
	case !ok, found.Rule == frame.RuleSameVal:
		return Rule{}, false
	case found.Rule == frame.RuleOffset:
		return Rule{Kind: AtCFA, Offset: found.Offset}, true
	case found.Rule == frame.RuleValOffset:
		return Rule{Kind: CFAOffset, Offset: found.Offset}, true
	case found.Rule == frame.RuleRegister:
		return Rule{Kind: RegOffset, Source: arch.Column(found.Reg)}, true
	case found.Rule == frame.RuleExpression:
		return Rule{Kind: AtExpr, Expr: found.Expression}, true
	case found.Rule == frame.RuleValExpression:
		return Rule{Kind: ValueOfExpr, Expr: found.Expression}, true
	}
	return Rule{Kind: Undefined}, true
}
