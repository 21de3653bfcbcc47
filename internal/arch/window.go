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
		caller.Load(stack, saveArea, int64(i)*word, w.Local+i)
		caller.Load(stack, saveArea, int64(WindowBank+i)*word, w.In+i)
	}
}
