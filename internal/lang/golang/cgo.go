package golang

import (
	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// Under cgo, C runs on the thread's own stack and Go on the goroutine's. Each of the two functions
// that change between them has a frame on both. The top of runtime/cgocall.go describes that.
const (
	callToC       = "runtime.asmcgocall"
	callbackFromC = "runtime.cgocallback"
	// callbackEntry is what C calls. It saves C's registers, and calls callbackFromC.
	callbackEntry = "crosscall2"
)

// leaveC goes from asmcgocall's frame on the thread's stack to the one on the stack that it was called on.
func (r runtime) leaveC(f function, addr, sp uint64) (walk.SavedContext, error) {
	layouts := abis[r.CPU.Name].cgoSlots
	for _, slots := range layouts {
		// The depth counts from the stack's end, since a callback may move the stack.
		stack := r.stackOf(r.Words.Field(sp, slots.goroutine))
		ownSP := stack.End - r.Words.Field(sp, slots.depth)
		if stack.Contains(ownSP) && r.returnsToGo(r.returnAddress(f, ownSP)) {
			return r.sameFrameAt(addr, ownSP), nil
		}
	}
	// Called on the thread's stack, it may save no g, and its stack pointer in place of the depth.
	const largestFrame = 256
	for _, slots := range layouts {
		ownSP := r.Words.Field(sp, slots.depth)
		isJustAbove := ownSP > sp && ownSP-sp <= largestFrame
		if isJustAbove && r.Words.Field(sp, slots.goroutine) == 0 && r.returnsToGo(r.returnAddress(f, ownSP)) {
			return r.sameFrameAt(addr, ownSP), nil
		}
	}
	return walk.SavedContext{}, report.NoUnwindRule.Because("Go called C here, and the frame does not show from which goroutine")
}

// leaveCallback goes from cgocallback's frame on the goroutine's stack to the one on the thread's, which C called.
func (r runtime) leaveCallback(f function, addr, sp uint64) walk.SavedContext {
	if threadSP, ok := r.callbackOnThread(f, addr, sp); ok {
		return r.sameFrameAt(addr, threadSP)
	}
	// The frame on the goroutine's stack is made to look as if the Go code that called C had called it.
	saved := walk.SavedContext{FollowsGap: true}
	saved.PC = r.returnAddress(f, sp)
	saved.Regs.Set(r.CPU.SP, r.callerSP(f, sp))
	saved.IsPlaceholder = r.isPlaceholder(saved.PC)
	return saved
}

// callbackOnThread finds the frame by its arguments, which it passes on. The second points at a
// variable in the C function that called, so it differs for each of several nested callbacks.
func (r runtime) callbackOnThread(f function, addr, sp uint64) (uint64, bool) {
	// This is more than crosscall2 and that function need on any CPU.
	const searchedBytes = 2048
	target, variable := r.callbackArguments(sp)
	lowestIntact, ok := r.lowestIntact(addr, sp)
	if !ok || variable < 2*searchedBytes {
		return 0, false
	}
	word := uint64(r.CPU.WordSize)
	for candidate := variable &^ (word - 1); candidate >= max(lowestIntact, variable-searchedBytes); candidate -= word {
		itsTarget, itsVariable := r.callbackArguments(r.callerSP(f, candidate))
		if itsTarget != target || itsVariable != variable {
			continue
		}
		if caller, _ := r.functionAt(r.returnAddress(f, candidate)); caller.name == callbackEntry {
			return candidate, true
		}
	}
	return 0, false
}

// lowestIntact returns the address from which on the thread's stack still has the C frames under a goroutine's frame.
// A panic gives those up before it is printed, and the runtime then works in their memory.
func (r runtime) lowestIntact(addr, sp uint64) (uint64, bool) {
	g, ok := r.listAt(addr).owner(sp)
	if !ok || r.Words.Field(g.record, gPanic) == 0 {
		return 0, ok
	}
	lowest := r.Words.Field(r.Words.Field(g.thread, mSystemGoroutine), gSavedSP)
	return lowest, lowest != 0
}

// callbackArguments returns the first two that a frame passes on the stack.
func (r runtime) callbackArguments(sp uint64) (target, variable uint64) {
	first := sp + abis[r.CPU.Name].argumentsAt
	return r.Words.Field(first, 0), r.Words.Field(first, 1)
}

// sameFrameAt stands for the frame at addr on its other stack.
func (r runtime) sameFrameAt(addr, sp uint64) walk.SavedContext {
	saved := walk.SavedContext{IsPlaceholder: true}
	saved.PC = addr &^ (r.CPU.CodeAlign - 1)
	saved.Regs.Set(r.CPU.SP, sp)
	return saved
}

// returnAddress reads that of a function which has built its frame at sp.
func (r runtime) returnAddress(f function, sp uint64) uint64 {
	if r.CPU.Link == arch.NoReg {
		sp += uint64(f.frameSize)
	}
	return r.Words.Field(sp, 0)
}

func (r runtime) callerSP(f function, sp uint64) uint64 {
	if r.CPU.Link == arch.NoReg {
		sp += uint64(r.CPU.WordSize)
	}
	return sp + uint64(f.frameSize)
}

// returnsToGo reports whether pc follows a call in Go code.
func (r runtime) returnsToGo(pc uint64) bool {
	_, isGo := r.functionAt(pc)
	_, followsCall := r.CPU.CallBefore(pc, r.Modules.Code)
	return isGo && followsCall
}
