package walk

import (
	"strings"

	"corestack/internal/arch"
	"corestack/internal/report"
)

// Words of the Go runtime's g. They have not moved since Go 1.4, except the saved link register, which is in one of two.
const (
	gStackLow  = 0
	gStackHigh = 1
	gThread    = 6
	gSavedSP   = 7
	gSavedPC   = 8
	gSavedLink = 11
)

// runningGoroutine returns the g of the goroutine that a thread runs, given any g of that thread; or zero.
// Its place in the thread's record varies by release, but no other has saved a state and points back, save the first.
func (w *Walker) runningGoroutine(g uint64) uint64 {
	const threadWords = 48
	thread := w.words.Field(g, gThread)
	for i := 1; i < threadWords && thread != 0; i++ {
		if other := w.words.Field(thread, i); other != w.words.Field(thread, 0) && w.words.Field(other, gThread) == thread && w.words.Field(other, gSavedPC) != 0 {
			return other
		}
	}
	return 0
}

// toGoroutine goes back from the thread's own stack, where the runtime and C code run, to where the goroutine left its own.
func (w *Walker) toGoroutine(callee, caller *state) error {
	// Called on the thread's stack, it stays there, and then has a caller like any function.
	if w.stepByRow(callee.site.row, report.ByCFI, callee, caller) == nil && w.calls(caller.site, callee.site) {
		return nil
	}
	current, _ := callee.Regs.Get(w.cpu.Go.Goroutine.First())
	g := w.runningGoroutine(current)
	left := state{trust: callee.trust.Weakest(report.Derived), method: report.ByChain, sp: w.words.Field(g, gSavedSP), switches: callee.switches + 1}
	if left.sp < w.words.Field(g, gStackLow) || left.sp >= w.words.Field(g, gStackHigh) || callee.switches >= maxStackSwitches {
		return report.NoUnwindRule.Because("the Go runtime changed stacks here, and the goroutine cannot be found")
	}
	left.PC = w.words.Field(g, gSavedPC)
	left.site, left.stack = w.stoppedAt(left.PC), w.stackAround(left.sp)
	left.Regs.Set(w.cpu.SP, left.sp)
	if w.cpu.Link != arch.NoReg {
		link := w.words.Field(g, gSavedLink)
		if w.program.NotCode(link) {
			link = w.words.Field(g, gSavedLink+1)
		}
		left.Regs.Set(w.cpu.Link, link)
	}
	// This function never runs: it only stands for the callee's frame on the goroutine's stack.
	if strings.HasPrefix(w.functionAt(left.PC), "runtime.systemstack_switch") && left.site.row != nil {
		return w.stepByRow(left.site.row, report.ByCFI, &left, caller)
	}
	*caller = left
	return nil
}
