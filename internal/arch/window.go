package arch

import "corestack/internal/memory"

// WindowBank is the number of out, of local and of in registers in a window.
const WindowBank = 8

// Window names the first register of each bank of a register window.
type Window struct {
	Out, Local, In Reg
}

// Unwind moves to the caller's window: its outs are the callee's ins, and its
// locals and ins are the sixteen words at saveArea.
func (w *Window) Unwind(callee *Regs, stack *memory.Words, saveArea uint64, caller *Regs) {
	word := int64(stack.WordSize)
	for i := range Reg(WindowBank) {
		caller.Copy(w.Out+i, callee, w.In+i)
		value, err := stack.At(saveArea, int64(i)*word)
		caller.Restore(w.Local+i, value, err)
		value, err = stack.At(saveArea, int64(WindowBank+i)*word)
		caller.Restore(w.In+i, value, err)
	}
}
