package arch

import "corestack/internal/memory"

// WindowBank is the number of out, of local and of in registers in a window.
const WindowBank = 8

// Window names the first register of each bank of a register window.
type Window struct {
	Out, Local, In Reg
	// Cookie is what OpenBSD's StackGhost XORs with the return address in a window on the stack.
	Cookie uint64
}

// Unwind moves to the caller's window: its outs are the callee's ins, and the rest is at saveArea.
func (w *Window) Unwind(callee *Regs, stack *memory.Words, saveArea uint64, caller *Regs) {
	for i := range Reg(WindowBank) {
		caller.Copy(w.Out+i, callee, w.In+i)
	}
	w.Fill(stack, saveArea, caller)
}

// Fill reads the locals and ins from the sixteen words at saveArea.
func (w *Window) Fill(stack *memory.Words, saveArea uint64, regs *Regs) {
	word := int64(stack.WordSize)
	for i := range Reg(WindowBank) {
		regs.Load(stack, saveArea, int64(i)*word, w.Local+i)
		regs.Load(stack, saveArea, int64(WindowBank+i)*word, w.In+i)
	}
	// The outermost window is made by the kernel, and holds a plain zero.
	if returnAddress := &regs.Value[w.In+WindowBank-1]; *returnAddress != 0 {
		*returnAddress ^= w.Cookie
	}
}

// UnspilledWindows reads Solaris's gwindows_t at addr: the windows that could not
// be written to the stack. It returns each as the memory that it should have been.
func (a *Arch) UnspilledWindows(saved *memory.Words, addr uint64) (windows []memory.Block) {
	const maxWindows = 31
	var field [4]byte
	if saved.Read(field[:], addr) != nil {
		return nil
	}
	word := uint64(a.WordSize)
	for i := range uint64(min(a.Order.Uint32(field[:]), maxWindows)) {
		sp, err := saved.At(addr, int64((1+i)*word))
		window := make([]byte, 2*WindowBank*word)
		if err == nil && saved.Read(window, addr+(1+maxWindows)*word+i*uint64(len(window))) == nil {
			windows = append(windows, memory.Block{Start: a.StackAddress(sp), Data: window})
		}
	}
	return windows
}
