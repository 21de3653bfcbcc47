package main

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

// symbolIn is as debug/elf reads it. One that names a descriptor gets the address of the code.
func symbolIn(t *testing.T, path, name string) elf.Symbol {
	t.Helper()
	file := must(elf.Open(path))
	defer file.Close()
	symbols := must(file.Symbols())
	i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })
	if i < 0 {
		t.Fatalf("%s has no symbol %s", path, name)
	}
	symbol := symbols[i]
	program := must(elf.Open(strings.TrimSuffix(path, ".debug")))
	defer program.Close()
	if opd := program.Section(".opd"); opd != nil && symbol.Value-opd.Addr < opd.Size {
		symbol.Value = file.ByteOrder.Uint64(must(opd.Data())[symbol.Value-opd.Addr:])
	}
	return symbol
}

func allFrames(named report.Places) (thread report.Thread) {
	for _, address := range named.Addresses {
		thread.Frames = append(thread.Frames, address.Frames...)
	}
	return thread
}

func TestAddressForms(t *testing.T) {
	forEachCPU(t, func(t *testing.T, cpu *arch.Arch, dir string) {
		core := fixture.Path(dir, "orders.core")
		want := symbolIn(t, fixture.Path(dir, "orders"), "total_orders").Value + 4
		for _, form := range []string{
			"total_orders+0x4", "&total_orders+4", "total_orders+0x4 from orders", "/srv/app/orders(total_orders+0x4)",
			fmt.Sprintf("orders+%#x", want), fmt.Sprintf("?? from orders+%#x", want), fmt.Sprintf("./orders(+%#x)", want),
		} {
			expect(t, form, uint64(listing[report.Memory](t, corestack("read", "--json", core, form)).Address), want)
			for _, file := range []string{core, fixture.Path(dir, "orders")} {
				expect(t, form, uint64(listing[report.Places](t, corestack("symbolize", "--json", file, form)).Addresses[0].Address), want)
			}
		}
		stopped := backtrace(t, core).Threads[0].Frames[0]
		for form, want := range map[string]report.Address{"pc": *stopped.PC, "$" + cpu.Names.PC + "-0x4": *stopped.PC - 4} {
			expect(t, form, listing[report.Memory](t, corestack("read", "--json", core, form)).Address, want)
		}
		expect(t, "the exit status for an unknown name", corestack("read", core, "&no_such_name").status, exitUsage)
	})
}

func TestABareAddressOutsideTheFileKeepsItsPlace(t *testing.T) {
	got := corestack("symbolize", fixture.Path("aarch64", "orders"), "[0xffffffffffffffff]")
	expect(t, "the exit status", got.status, exitReport)
	expectText(t, got.stdout, "0xffffffffffffffff in ??", "give that run's core")
}

func TestMangledAndSourceNames(t *testing.T) {
	const symbol = "_ZNK5store5CacheIiE3getEi"
	debug := fixture.Path("s390x", "cache.debug")
	want := symbolIn(t, debug, symbol).Value + 2
	for _, form := range []string{symbol + "+2", "store::Cache<int>::get+2", "store::Cache<int>::get(int) const+2", fmt.Sprintf("./cache(+%#x)", want)} {
		expect(t, form, uint64(listing[report.Places](t, corestack("symbolize", "--json", debug, form)).Addresses[0].Address), want)
	}
	expect(t, "the exit status for another overload", corestack("symbolize", debug, "store::Cache<int>::get(long)").status, exitUsage)
}

// glibcListing is what backtrace_symbols would print of a core's stack, had the program been loaded further on by a distance.
func glibcListing(t *testing.T, cpu *arch.Arch, core string, distance uint64) (lines []string) {
	for i, frame := range backtrace(t, core).Threads[0].Frames {
		if frame.Inlined {
			continue
		}
		var toCall uint64
		if len(lines) > 0 {
			toCall = cpu.ReturnOffset
		}
		lines = append(lines, fmt.Sprintf("Jan  5 09:00:01 ci job[812]: #%d ./%s(+%#x) [%#x]",
			i, frame.Module, uint64(*frame.ModuleAddress)-toCall, uint64(*frame.PC)-toCall+distance))
	}
	return lines
}

func TestGlibcListingInALog(t *testing.T) {
	forEachCPU(t, func(t *testing.T, cpu *arch.Arch, dir string) {
		core := fixture.Path(dir, "cache.core")
		lines := glibcListing(t, cpu, core, 0x10000)
		lines = append(lines, "/lib/libc.so.6(__libc_start_main+0x85) [0x7f14305]")
		log := "\ufeffObtained some frames:\r\n42\r\n\x1b[31m" + strings.Join(lines, "\r\n") + "\x1b[0m\r\nadd\r\n"
		for _, file := range []string{core, fixture.Path(dir, "cache")} {
			named := listing[report.Places](t, piped([]byte(log), "symbolize", "--json", file))
			want := append(cacheStack(t), place("__libc_start_main", "", 0, false))
			expectAll(t, file, places(allFrames(named)), want)
			expect(t, "the number of warnings", len(named.Warnings), 1)
			expect(t, "the exit status as text", piped([]byte(log), "symbolize", file).status, exitReport)
		}
	})
}

func TestGlibcListingOfAnotherBuild(t *testing.T) {
	exe := fixture.Path("aarch64", "orders")
	start := symbolIn(t, exe, "total_orders").Value
	log := fmt.Sprintf("./orders() [%#x]\n./orders() [%#x]\n", start+4, start+8)
	expectText(t, piped([]byte(log), "symbolize", exe).stdout, "(perhaps from another build)", "follow no calls")
	log = fmt.Sprintf("./orders() [%#x]\n./orders(total_orders+0x4) [%#x]\n", start+4, start+0x44)
	expectText(t, piped([]byte(log), "symbolize", exe).stdout, "(perhaps from another build)", "the line is of another build")
}

func TestABadLineAmongAddressesIsAnError(t *testing.T) {
	for _, format := range []string{"text", "json"} {
		got := piped([]byte("main+4\nno_such_name+4\n"), "symbolize", "--format", format, fixture.Path("m68k", "orders"))
		expect(t, "the exit status", got.status, exitUsage)
		expectText(t, got.stderr, "line 2", "no_such_name")
	}
}

// The report of a stripped program is named later, from the whole one.
func TestAReportPastesBackIn(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		bare := corestack("bt", copyOf(t, dir, "cache.core", t.TempDir(), "core"), copyOf(t, dir, "cache", t.TempDir(), "cache")).stdout
		named := listing[report.Places](t, piped([]byte(bare), "symbolize", "--json", fixture.Path(dir, "cache")))
		expectAll(t, "the stripped stack", places(allFrames(named)), cacheStack(t))

		core := fixture.Path(dir, "orders.core")
		named = listing[report.Places](t, piped([]byte(corestack("bt", core).stdout), "symbolize", "--json", core))
		expectAll(t, "the whole stack", places(allFrames(named)), ordersStack(t))
	})
}

func TestZOSPlacesPasteBackIn(t *testing.T) {
	for _, name := range []string{"cxx", "le31-u4039", "os31", "odd-names", "modules"} {
		dump := zosPath(name)
		thread := backtrace(t, dump, "--registers").Threads[0]
		for _, frame := range thread.Frames {
			form := fmt.Sprintf("?? from %s+%v", frame.Module, frame.ModuleAddress)
			want := frame.PC
			if frame.Function != "" && frame.Offset != nil {
				form = strings.TrimSuffix(fmt.Sprintf("%s+%v from %s", frame.Function, frame.Offset, frame.Module), " from ")
				want = cmp.Or(frame.CallInstruction, frame.PC)
			}
			expect(t, form, listing[report.Memory](t, corestack("read", "--json", dump, form)).Address, *want)
		}
		psw := thread.Registers[slices.IndexFunc(thread.Registers, func(r report.Register) bool { return r.Name == "psw" })]
		expect(t, "the PSW's address", listing[report.Memory](t, corestack("read", "--json", dump, "PSW-0x2")).Address, psw.Value-2)
	}
	expectText(t, corestack("read", zosPath("le31-u4039"), "PAYIO335+0x10").stderr, "2 meanings", "(module PAYIO335)", "(function PAYIO335 from PAYIO335)")
}
