package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

// marked returns the places of these functions, from the marks in their source.
// A leading * says that the call is inlined. _start has no source.
func marked(t *testing.T, source string, functions ...string) []string {
	t.Helper()
	var want []string
	for _, function := range functions {
		function, inlined := strings.CutPrefix(function, "*")
		if function == "_start" || function == "thread_start" {
			want = append(want, place(function, "", 0, false))
		} else {
			want = append(want, place(function, "src/"+source, fixture.MarkedLine(t, fixture.Path("src", source), function), inlined))
		}
	}
	return want
}

func ordersStack(t *testing.T) []string {
	return marked(t, "orders.c", "*discount_of", "*net_price", "price_order", "*add_order", "total_orders", "close_day", "main", "_start")
}

var chainStack = []string{"read_field", "decode_record", "load_table", "main", "_start"}

func cacheStack(t *testing.T) []string {
	return marked(t, "cache.cc", "*store::(anonymous namespace)::Slot::read", "store::Cache<int>::get",
		"*store::Cache<int>::operator[]", "store::lookup", "main", "_start")
}

func TestInlinedCallsWithNoFlags(t *testing.T) {
	forEachCPU(t, func(t *testing.T, cpu *arch.Arch, dir string) {
		r := backtrace(t, fixture.Path(dir, "orders.core"))
		thread := r.Threads[0]
		expectAll(t, "the stack", places(thread), ordersStack(t))
		expect(t, "the status", r.Status, report.Complete)
		expect(t, "the stop", thread.Stop, report.Outermost)
		expect(t, "the number of warnings", len(r.Warnings), 0)
		expect(t, "the dump", fmt.Sprint(r.Dump), fmt.Sprint(report.Dump{
			Format: "elf", OS: "linux", Arch: cpu.Name, PID: r.Dump.PID, Executable: "/srv/app/orders", Command: "/srv/app/orders",
		}))
		expect(t, "the signal", r.Crash.Signal, "SIGSEGV")
		expect(t, "the crashed thread", r.Crash.Thread, thread.ID)
		// discount lies 4 bytes into a null struct.
		expect(t, "the address", *r.Crash.Address, 4)
		expect(t, "address_is_page", r.Crash.AddressIsPage, false)

		const context, cfi = report.ByContext, report.ByCFI
		expectAll(t, "the methods", methods(thread), []report.Method{context, context, context, cfi, cfi, cfi, cfi, cfi})
		for _, frame := range thread.Frames {
			expect(t, "the trust", frame.Trust, report.Exact)
		}
		expect(t, "the directory", thread.Frames[0].Directory, "/build")
		expect(t, "the last role", thread.Frames[7].Role, report.Startup)
	})
}

func TestPositionIndependentCxxWithCompressedDebugFile(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		thread := backtrace(t, fixture.Path(dir, "cache.core")).Threads[0]
		expectAll(t, "the stack", places(thread), cacheStack(t))
		expect(t, "the raw symbol", thread.Frames[1].Symbol, "_ZNK5store5CacheIiE3getEi")
	})
}

func TestSignedReturnAddresses(t *testing.T) {
	expectAll(t, "the stack", places(backtrace(t, fixture.Path("aarch64", "signed.core")).Threads[0]), ordersStack(t))
}

func TestNullCallShowsItsCaller(t *testing.T) {
	forEachCPU(t, func(t *testing.T, cpu *arch.Arch, dir string) {
		thread := backtrace(t, fixture.Path(dir, "hook.core")).Threads[0]
		if cpu.MayHaveDescriptors {
			expectAll(t, "the stack, which faults before the call", places(thread), marked(t, "hook.c", "run_hook", "save_document", "main", "_start"))
			return
		}
		expect(t, "the first frame's pc", *thread.Frames[0].PC, 0)
		expect(t, "the rest of it", *thread.Frames[0], report.Frame{PC: thread.Frames[0].PC, Method: report.ByContext, Trust: report.Exact, Role: report.Program})
		expectAll(t, "the callers", places(thread)[1:], marked(t, "hook.c", "run_hook", "save_document", "main", "_start"))
		expect(t, "main's trust", thread.Frames[3].Trust, report.Derived)
	})
}

func TestOverflowedStackIsWalkedToTheEnd(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		thread := backtrace(t, fixture.Path(dir, "recursion.core")).Threads[0]
		want := marked(t, "recursion.c", "main", "_start")
		for pair := marked(t, "recursion.c", "parse_list", "parse_item"); len(want) < len(thread.Frames)-1; {
			want = slices.Insert(want, 0, pair[len(want)%2])
		}
		expectAll(t, "the callers", places(thread)[1:], want)
		// No frame of these functions reaches 300 bytes, and the stack has 24 KiB.
		if len(thread.Frames) < 24<<10/300 {
			t.Errorf("only %d frames", len(thread.Frames))
		}
	})
}

func TestSPARCOverflowWithNoPCShowsItsRecursion(t *testing.T) {
	for _, dir := range []string{"sparc64", "sparc"} {
		path := fixture.Path(dir, "unprobed.core")
		r := backtrace(t, path)
		thread := r.Threads[0]
		names := functions(thread)
		if len(names) < 24<<10/300 {
			t.Fatalf("only %d frames", len(names))
		}
		expectAll(t, "the bottom", names[len(names)-4:], []string{"parse_item", "parse_list", "main", "_start"})
		expect(t, "whether the calls alternate", len(slices.Compact(slices.Clone(names))), len(names))
		expect(t, "the first frame", fmt.Sprintln(thread.Frames[0].Method, thread.Frames[0].MayFollowGap), "chain true\n")
		expectAll(t, "the trust", slices.Compact(project(thread, func(f *report.Frame) report.Trust { return f.Trust })), []report.Trust{report.Derived})
		expect(t, "the status", r.Status, report.Partial)
		expectText(t, warning(r, report.MissingRegisters), "stack overflow")
		expectText(t, corestack("bt", path).stdout, "Stack overflow in parse_", "frames may be missing", "[chain, derived]")
	}
}

func TestFrameChains(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		programs := []string{"chain"}
		if strings.HasPrefix(dir, "s390") {
			programs = append(programs, "packed")
		}
		for _, program := range programs {
			core := fixture.Path(dir, program+".core")
			thread := backtrace(t, core).Threads[0]
			expectAll(t, program, functions(thread), chainStack)
			const chain = report.ByChain
			expectAll(t, "the methods", methods(thread), []report.Method{report.ByContext, report.ByPrologue, chain, chain, chain})

			stripped := backtrace(t, core, fixture.Path(dir, program+".stripped"))
			expectAll(t, "the stripped program's pcs", pcs(stripped.Threads[0]), pcs(thread))
			expectAll(t, "its names", functions(stripped.Threads[0]), make([]string, 5))
			expect(t, "its stop", stripped.Threads[0].Stop, report.Outermost)
			expectAll(t, "its gaps", project(stripped.Threads[0], func(f *report.Frame) bool { return f.MayFollowGap }), make([]bool, 5))
		}
	})
}

func TestSignalNumberAndTrappingInstruction(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		signal, mark := arch.SIGILL, "reject elsewhere"
		switch dir {
		case "sparc", "sparc64":
			signal, mark = arch.SIGBUS, "reject on SPARC" // 10 there, which is SIGUSR1 elsewhere
		case "aarch64", "riscv64", "ppc64le", "ppc64":
			signal = arch.SIGTRAP
		}
		r := backtrace(t, fixture.Path(dir, "trap.core"))
		expect(t, "the signal", r.Crash.Signal, signal)
		first := place("reject", "src/trap.c", fixture.MarkedLine(t, fixture.Path("src", "trap.c"), mark), false)
		expectAll(t, "the stack", places(r.Threads[0]), append([]string{first}, marked(t, "trap.c", "validate", "main", "_start")...))
	})
}

func TestEveryThreadHasItsOwnStack(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		r := backtrace(t, fixture.Path(dir, "threads.core"))
		expect(t, "the number of threads", len(r.Threads), 4)
		expectAll(t, "the crashed stack", places(r.Threads[0]), marked(t, "threads.c", "dispatch", "main", "_start"))
		for i, thread := range r.Threads {
			expect(t, "crashed", thread.Crashed, i == 0)
			expect(t, "the stop", thread.Stop, report.Outermost)
			if i > 0 {
				// Where the call will be restarted, the pc is back on it.
				if thread.Frames[0].Function == "system_call" {
					thread.Frames = thread.Frames[1:]
				}
				expect(t, "the waiting function", thread.Frames[0].Function, "sleep_for")
				expectAll(t, "its callers", places(thread)[1:], marked(t, "threads.c", "worker", "thread_start"))
			}
		}
	})
}
