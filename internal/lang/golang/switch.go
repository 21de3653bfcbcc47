package golang

import (
	"strings"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// findSavedContext says where the stack goes on below a function that has changed stacks.
func (r runtime) findSavedContext(addr uint64, regs *arch.Regs) (walk.SavedContext, error) {
	f, _ := r.functionAt(addr)
	sp, _ := regs.Get(r.CPU.SP) // zero fails the checks that follow
	switch f.name {
	case callToC:
		return r.leaveC(f, addr, sp)
	case callbackFromC:
		return r.leaveCallback(f, addr, sp), nil
	}
	return r.leaveSystemStack(addr, sp, regs)
}

// leaveSystemStack goes back from the thread's own stack, where the runtime works, to where the goroutine left its own.
func (r runtime) leaveSystemStack(addr, sp uint64, regs *arch.Regs) (walk.SavedContext, error) {
	g := r.goroutineOfThread(addr, sp, regs)
	saved := walk.SavedContext{Context: r.scheduledContext(g)}
	if !r.stackOf(g).Contains(saved.Regs.Value[r.CPU.SP]) {
		return walk.SavedContext{}, report.NoUnwindRule.Because("the Go runtime changed stacks here, and the goroutine cannot be found")
	}
	saved.IsPlaceholder = r.isPlaceholder(saved.PC)
	return saved, nil
}

// isPlaceholder reports whether a saved pc only stands for a function that has left the stack.
func (r runtime) isPlaceholder(pc uint64) bool {
	function := r.Modules.Callee(r.Modules.Extent(pc).Start)
	return strings.HasPrefix(function, "runtime.systemstack_switch")
}

// goroutineOfThread returns the g that a thread works for, given a frame on the thread's own stack; or zero.
func (r runtime) goroutineOfThread(addr, sp uint64, regs *arch.Regs) uint64 {
	if current, isKnown := regs.Get(abis[r.CPU.Name].goroutine.First()); isKnown && r.isGoroutine(current) {
		return r.runningGoroutine(current)
	}
	// On i386 no register has it.
	if all := r.listAt(addr); all != nil {
		for _, g := range all.live {
			if g.thread != 0 && r.stackOf(r.Words.Field(g.thread, mSystemGoroutine)).Contains(sp) {
				return g.record
			}
		}
	}
	return 0
}

// isGoroutine reports whether g is the record of one that has a thread, or of a thread's own stack.
func (r runtime) isGoroutine(g uint64) bool {
	thread := r.Words.Field(g, gThread)
	return thread != 0 && r.Words.Field(r.Words.Field(thread, mSystemGoroutine), gThread) == thread
}

// runningGoroutine returns the g of the goroutine that a thread runs, given any g of that thread; or zero.
// Its place in the thread's record varies by release. But no other g but g0 has saved a state and points back at the thread.
func (r runtime) runningGoroutine(g uint64) uint64 {
	const searchedWords = 48
	thread := r.Words.Field(g, gThread)
	for i := mSystemGoroutine + 1; i < searchedWords; i++ {
		other := r.Words.Field(thread, i)
		if other == r.Words.Field(thread, mSystemGoroutine) {
			continue
		}
		if r.Words.Field(other, gThread) == thread && r.Words.Field(other, gSavedPC) != 0 {
			return other
		}
	}
	return 0
}
