package walk

import (
	"errors"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/format/expr"
	"corestack/internal/memory"
)

// applyRow computes the caller's registers, and its return address as saved.
// A saved register that cannot be read becomes unknown; only the CFA and the
// return address are needed.
func (w *Walker) applyRow(row *cfi.Row, bias uint64, callee *arch.Regs, caller *arch.Context) error {
	if row.Return.Kind == cfi.Undefined {
		return errOutermost
	}
	frame := &expr.Frame{Regs: callee, Memory: w.words, Bias: bias}
	cfa, err := w.evalCFA(&row.CFA, frame)
	if err != nil {
		return err
	}
	callerSP, err := w.offset(cfa, -w.cpu.CFAOffset)
	if err != nil {
		return err
	}
	if caller.PC, err = w.eval(&row.Return, frame, cfa); err != nil {
		return err
	}

	caller.Regs, caller.SPIsFloor = *callee, false
	caller.Regs.Forget(^w.cpu.Preserved)
	if row.WindowSaved && w.cpu.Window != nil {
		w.cpu.Window.Unwind(callee, w.words, cfa, &caller.Regs)
	}
	caller.Regs.Set(w.cpu.SP, callerSP)
	for i := range row.Saved {
		saved := &row.Saved[i]
		switch value, err := w.eval(&saved.Rule, frame, cfa); {
		case err == nil:
			caller.Regs.Set(saved.Reg, value)
		case saved.Reg == w.cpu.SP: // the CFA gives it too
		case errors.Is(err, arch.ErrUnknownReg):
			caller.Regs.Forget(arch.SetOf(saved.Reg))
		default:
			caller.Regs.Restore(saved.Reg, value, err)
		}
	}
	return nil
}

func (w *Walker) evalCFA(rule *cfi.Rule, frame *expr.Frame) (uint64, error) {
	if rule.Kind == cfi.ValueOfExpr {
		return frame.Eval(rule.Expr)
	}
	return w.eval(rule, frame, 0)
}

func (w *Walker) eval(rule *cfi.Rule, frame *expr.Frame, cfa uint64) (uint64, error) {
	switch rule.Kind {
	case cfi.RegOffset:
		base, err := frame.Regs.Need(rule.Source)
		if err != nil {
			return 0, err
		}
		return w.offset(base, rule.Offset)
	case cfi.AtCFA:
		return w.words.At(cfa, rule.Offset)
	case cfi.CFAOffset:
		return w.offset(cfa, rule.Offset)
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

func (w *Walker) offset(addr uint64, delta int64) (uint64, error) {
	sum, ok := w.cpu.Offset(addr, delta)
	if !ok {
		return 0, memory.ErrUnmapped
	}
	return sum, nil
}
