package walk

import "corestack/internal/arch"

// Code that a JIT has generated lies in the dump and in no file. It keeps a frame chain as a rule, but no calling convention.

// IsGenerated reports whether the code at addr is at hand, and belongs to no file.
func (w *Walker) IsGenerated(addr uint64) bool { return !w.program.InModule(addr) && w.hasCodeAt(addr) }

// doubtStackPointer takes the stack pointer that a link has given to a generated caller for no more than the least
// that it can be. HotSpot moves the arguments, and the return address with them, when compiled code calls its interpreter.
func (w *Walker) doubtStackPointer(caller *state) {
	caller.SPIsFloor = true
	caller.Regs.Forget(arch.SetOf(w.cpu.SP))
}

// mayHideFrame reports whether the link from callee to caller may pass over a frame. It cannot
// if no word of the stack between them points at code, other than the caller's own pc.
func (w *Walker) mayHideFrame(callee, caller *state) bool {
	const maxSearched = 4 << 10
	// The return address may be in a register.
	if callee.site.stopped && w.cpu.Link != arch.NoReg {
		return true
	}
	if caller.sp-callee.sp > maxSearched {
		return true
	}
	pointersToCode := 0
	for slot := callee.sp; slot < caller.sp; slot += uint64(w.cpu.WordSize) {
		saved, err := w.returnAddressAt(slot)
		if err != nil {
			return true
		}
		if w.canBeReturnAddress(saved) && !w.program.NotCode(saved) {
			pointersToCode++
		}
	}
	return pointersToCode != 1
}
