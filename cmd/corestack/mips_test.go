package main

import (
	"fmt"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// bigEndianMIPS are the two whose cores a kernel wrote.
var bigEndianMIPS = []string{"mips", "mips64"}

func TestMIPSKernelCores(t *testing.T) {
	for _, cpu := range bigEndianMIPS {
		r := backtrace(t, fixture.Path(cpu, "orders.core"))
		expectAll(t, "the stack by CFI", places(r.Threads[0]), ordersStack(t))
		expect(t, "the report", fmt.Sprintln(r.Dump.Arch, r.Crash.Signal, r.Crash.SignalCode, r.Crash.Address, r.Status), cpu+" SIGSEGV SEGV_MAPERR 0x4 complete\n")

		hook := backtrace(t, fixture.Path(cpu, "hook.core"))
		expectAll(t, "the callers of a null pointer", places(hook.Threads[0])[1:], marked(t, "hook.c", "run_hook", "save_document", "main", "_start"))
		expect(t, "that call", fmt.Sprintln(hook.Crash.Kind, hook.Crash.Instruction.Text), "bad-call jalr t9\n")

		chain := fixture.Path(cpu, "chain.core")
		named := backtrace(t, chain).Threads[0]
		expectAll(t, "the stack with no CFI", functions(named), chainStack)
		expectAll(t, "the stripped stack", pcs(backtrace(t, chain, fixture.Path(cpu, "chain.stripped")).Threads[0]), pcs(named))

		expect(t, "the endless recursion", backtrace(t, fixture.Path(cpu, "recursion.core")).Crash.Kind, report.StackOverflow)
		trap := backtrace(t, fixture.Path(cpu, "trap.core")).Crash
		expect(t, "the trap", fmt.Sprintln(trap.Kind, trap.Signal, trap.Instruction.Text), "illegal-instruction SIGTRAP teq zero,zero\n")
	}
}

// The call's result has overwritten its number, so only the code shows that.
func TestMIPSThreadsThatSleep(t *testing.T) {
	for _, cpu := range bigEndianMIPS {
		threads := backtrace(t, fixture.Path(cpu, "threads.core")).Threads
		expect(t, "the number of threads", len(threads), 4)
		for _, thread := range threads[1:] {
			stack := places(thread)
			expectAll(t, "a worker's callers", stack[len(stack)-2:], marked(t, "threads.c", "worker", "thread_start"))
			expect(t, "its wait", *thread.WaitsFor, report.Wait{What: report.Sleep, Timed: true})
		}
	}
}

func TestFaultsInDelaySlots(t *testing.T) {
	for _, cpu := range bigEndianMIPS {
		r := backtrace(t, fixture.Path(cpu, "slot.core"))
		thread, crash := r.Threads[0], r.Crash
		expectAll(t, "the stack", functions(thread), []string{"handler", "enter_handler", "load", "main", "_start"})
		expectAll(t, "the interrupted frames", places(thread)[2:4], marked(t, "slot.c", "load", "main"))
		expect(t, "the handler's signal", fmt.Sprintln(crash.Signal, crash.SignalCode), "SIGFPE FPE_INTDIV\n")

		first := crash.Original.Fault
		expect(t, "the first fault", fmt.Sprintln(crash.Kind, first.Signal, first.SignalCode, first.Address), "null-dereference SIGSEGV SEGV_MAPERR 0x8\n")
		expect(t, "its instruction", crash.Instruction.Text, "lw v0,8(a0)")
		expect(t, "the branch before it", *thread.Frames[2].PC, crash.Instruction.Address-4)
	}
}
