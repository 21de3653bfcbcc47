package walk

import (
	"errors"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/format/expr"
	"corestack/internal/memory"
)

// marksOutermost reports whether there is a row, and it says that its frame has no caller.
func marksOutermost(row *cfi.Row) bool { return row != nil && row.Return.Kind == cfi.Undefined }

// leadsToCaller reports whether there is a row, and it says where the return address is.
func leadsToCaller(row *cfi.Row) bool { return row != nil && row.Return.Kind != cfi.Undefined }

// applyRow computes the caller's registers, and its return address as saved.
// A saved register that cannot be read becomes unknown; only the CFA and the
// return address are needed.
func (w *Walker) applyRow(row *cfi.Row, bias uint64, callee *arch.Regs, caller *arch.Context) error {
	if marksOutermost(row) {
		return errOutermost
	}
	frame := &expr.Frame{Regs: callee, Memory: w.words, Bias: bias, Extra: w.vectorRegister()}
	cfa, err := w.evalCFA(&row.CFA, frame)
	if err != nil {
		return err
	}
	callerSP, err := w.addOffset(cfa, -w.cpu.CFAOffset)
	if err != nil {
		return err
	}
	caller.PC, err = w.evalRule(&row.Return, frame, cfa)
	if err != nil {
		return err
	}

	// A preserved register with no rule of its own still has the caller's value.
	caller.Regs = *callee
	caller.Regs.Forget(^w.cpu.Preserved)
	if row.WindowSaved && w.cpu.Window != nil {
		w.cpu.Window.Unwind(callee, w.words, cfa, &caller.Regs)
	}
	caller.Regs.Set(w.cpu.SP, callerSP)
	caller.SPIsFloor = false
	caller.Mode = arch.Mode{InThumb: w.cpu.IsThumb(caller.PC)}
	w.restoreSaved(row, frame, cfa, &caller.Regs)
	return nil
}

// restoreSaved sets the caller's registers that the row has a rule for.
func (w *Walker) restoreSaved(row *cfi.Row, frame *expr.Frame, cfa uint64, caller *arch.Regs) {
	for i := range row.Saved {
		saved := &row.Saved[i]
		value, err := w.evalRule(&saved.Rule, frame, cfa)
		if err == nil {
			caller.Set(saved.Reg, value)
			continue
		}
		// The stack pointer keeps the value that the CFA gave it.
		if saved.Reg == w.cpu.SP {
			continue
		}
		if errors.Is(err, arch.ErrUnknownReg) {
			caller.Forget(arch.SetOf(saved.Reg))
		} else {
			caller.Restore(saved.Reg, value, err) // marks it as unreadable
		}
	}
}

// evalCFA is evalRule for the CFA's own rule, whose expression starts with an empty stack.
func (w *Walker) evalCFA(rule *cfi.Rule, frame *expr.Frame) (uint64, error) {
	if rule.Kind == cfi.ValueOfExpr {
		return frame.Eval(rule.Expr)
	}
	return w.evalRule(rule, frame, 0)
}

// evalRule returns the value that a rule gives in a frame with this CFA.
func (w *Walker) evalRule(rule *cfi.Rule, frame *expr.Frame, cfa uint64) (uint64, error) {
	switch rule.Kind {
	case cfi.RegOffset:
		base, err := frame.Regs.Need(rule.Source)
		if err != nil {
			return 0, err
		}
		return w.addOffset(base, rule.Offset)
	case cfi.AtCFA:
		return w.words.At(cfa, rule.Offset)
	case cfi.CFAOffset:
		return w.addOffset(cfa, rule.Offset)
	case cfi.AtExpr:
		addr, err := frame.Eval(rule.Expr, cfa)
		if err != nil {
			return 0, err
		}
		return w.words.At(addr, 0)
	case cfi.ValueOfExpr:
		return frame.Eval(rule.Expr, cfa)
	}
	return 0, arch.ErrUnknownReg
}

// addOffset returns addr+delta, unless that lies outside the address space.
func (w *Walker) addOffset(addr uint64, delta int64) (uint64, error) {
	sum, ok := w.cpu.Offset(addr, delta)
	if !ok {
		return 0, memory.ErrUnmapped
	}
	return sum, nil
}
