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
	switch {
	case f.name == callToC:
		return r.leaveC(f, addr, sp)
	case f.name == callbackFromC:
		return r.leaveCallback(f, addr, sp), nil
	case f.readsClock():
		return r.leaveClock(f, addr, sp, regs)
	}
	return r.leaveSystemStack(addr, sp, regs)
}

// leaveSystemStack goes back from the thread's own stack, where the runtime works, to where the goroutine left its own.
func (r runtime) leaveSystemStack(addr, sp uint64, regs *arch.Regs) (walk.SavedContext, error) {
	g := r.runningGoroutine(r.threadRecord(addr, sp, regs))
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

// threadRecord returns a thread's struct m, given a frame on the thread's own stack; or zero.
func (r runtime) threadRecord(addr, sp uint64, regs *arch.Regs) uint64 {
	current, _ := regs.Get(abis[r.CPU.Name].goroutine.First())
	thread := r.Words.Field(current, gThread)
	if thread != 0 && r.Words.Field(r.Words.Field(thread, mSystemGoroutine), gThread) == thread {
		return thread
	}
	// On i386 no register has the goroutine.
	if all := r.listAt(addr); all != nil {
		for _, g := range all.live {
			if g.thread != 0 && r.stackOf(r.Words.Field(g.thread, mSystemGoroutine)).Contains(sp) {
				return g.thread
			}
		}
	}
	return 0
}

// runningGoroutine returns the g of the goroutine that a thread runs, or zero.
// Its place in the thread's record varies by release. But no other g but g0 has saved a state and points back at the thread.
func (r runtime) runningGoroutine(thread uint64) uint64 {
	const searchedWords = 48
	for i := mSystemGoroutine + 1; thread != 0 && i < searchedWords; i++ {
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
