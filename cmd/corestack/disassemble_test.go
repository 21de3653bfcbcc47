package main

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

func disassembled(t *testing.T, args ...string) report.Disassembly {
	t.Helper()
	return listing[report.Disassembly](t, corestack(append([]string{"disassemble", "--json"}, args...)...))
}

// currentIn requires exactly one.
func currentIn(t *testing.T, d report.Disassembly) report.ListedInstruction {
	t.Helper()
	marked := slices.DeleteFunc(slices.Clone(d.Instructions), func(inst report.ListedInstruction) bool { return !inst.Current })
	if len(marked) != 1 {
		t.Fatalf("%d instructions are current in %+v", len(marked), d)
	}
	return marked[0]
}

// expectFunction compares the listing's bytes with those that debug/elf reads for a symbol.
func expectFunction(t *testing.T, d report.Disassembly, exe, name string) {
	t.Helper()
	symbol := symbolIn(t, exe, name)
	file := must(elf.Open(exe))
	defer file.Close()
	text := file.Section(".text")
	want := must(text.Data())[symbol.Value-text.Addr:][:symbol.Size]
	next := report.Address(symbol.Value)
	var got strings.Builder
	for _, inst := range d.Instructions {
		expect(t, "an instruction's address", inst.Address, next)
		next = inst.End()
		got.WriteString(inst.Bytes)
	}
	expect(t, "the bytes of "+name, got.String(), hex.EncodeToString(want))
}

func TestDisassembleTheFaultingFunction(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		core := fixture.Path(dir, "orders.core")
		d := disassembled(t, core, "--source-map", "src="+fixture.Path("src"))
		expectFunction(t, d, fixture.Path(dir, "orders"), "price_order")
		expect(t, "the heading", fmt.Sprintln(d.Function, d.Bounds, d.Current.State, d.Current.Frame), "price_order symbol faulted 0\n")

		current := currentIn(t, d)
		headline := backtrace(t, core).Crash.Instruction
		expect(t, "the instruction", fmt.Sprintln(current.Address, current.Text), fmt.Sprintln(headline.Address, headline.Text))
		expect(t, "its place", place(current.Inlined, current.File, current.Line, true), ordersStack(t)[0])
		first := slices.IndexFunc(d.Instructions, func(inst report.ListedInstruction) bool { return inst.Line == current.Line })
		expectText(t, d.Instructions[first].Source, "/* @discount_of */")
		expectText(t, corestack("disassemble", core).stdout, "\n=> "+current.Address.String()+" +", "(discount_of, inlined)")
	})
}

func TestDisassembleACaller(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		core := fixture.Path(dir, "orders.core")
		frames := backtrace(t, core).Threads[0].Frames
		index := slices.IndexFunc(frames, func(f *report.Frame) bool { return f.Function == "close_day" })
		for _, args := range [][]string{{"--frame", fmt.Sprint(index)}, {"close_day"}, {frames[index].PC.String()}} {
			d := disassembled(t, append([]string{core}, args...)...)
			expectFunction(t, d, fixture.Path(dir, "orders"), "close_day")
			expect(t, "the frame", fmt.Sprintln(d.Current.Frame, d.Current.State), fmt.Sprintln(index, report.InCall))
			call := currentIn(t, d)
			expect(t, "the call's line", call.Line, fixture.MarkedLine(t, fixture.Path("src", "orders.c"), "close_day"))
			// POWER calls a function past its first instructions.
			expectText(t, call.TargetName, "total_orders")
		}
		alone := disassembled(t, fixture.Path(dir, "orders"), "close_day+4")
		expectFunction(t, alone, fixture.Path(dir, "orders"), "close_day")
		expect(t, "a program's current frame", alone.Current, nil)
	})
}

func TestDisassembleBlamesAsBtDoes(t *testing.T) {
	d := disassembled(t, fixture.Path("s390x", "deadlock.core"), "--hang", "--skip-frame", "audit")
	expect(t, "the function", d.Function, "auditor")
}

func TestDisassembleACallThroughABadPointer(t *testing.T) {
	forEachCPU(t, func(t *testing.T, cpu *arch.Arch, dir string) {
		core := fixture.Path(dir, "hook.core")
		d := disassembled(t, core)
		expectFunction(t, d, fixture.Path(dir, "hook"), "run_hook")
		expect(t, "the call's line", currentIn(t, d).Line, fixture.MarkedLine(t, fixture.Path("src", "hook.c"), "run_hook"))
		if cpu.MayHaveDescriptors {
			expect(t, "the load from the descriptor", currentIn(t, d).Text, "ld r10,0(r9)")
			return
		}
		expect(t, "the target", *d.Current.BadTarget, 0)
		got := corestack("disassemble", core, "--frame", "0")
		expect(t, "the exit status for the bad address", got.status, exitNoReport)
		expectText(t, got.stderr, "no code at 0x0", "unmapped memory")
	})
}

func TestDisassembleAStrippedProgram(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		whole := fixture.Path(dir, "chain")
		function := backtrace(t, fixture.Path(dir, "chain.core"), whole).Threads[0].Frames[0].Function
		symbol := symbolIn(t, whole, function)
		d := disassembled(t, copyOf(t, dir, "chain.core", t.TempDir(), "core"), "--exe", fixture.Path(dir, "chain.stripped"))
		expect(t, "the start", fmt.Sprintln(d.Bounds, d.Start), fmt.Sprintln(report.ByAnalysis, report.Address(symbol.Value)))
		expect(t, "the end is in the function", d.End > currentIn(t, d).End() && uint64(d.End) <= symbol.Value+symbol.Size, true)

		// On some CPUs this one keeps its unwind tables.
		bounds := report.ByAnalysis
		if frames := must(elf.NewFile(bytes.NewReader(fixture.Read(t, fixture.Path(dir, "cache"))))).Section(".eh_frame"); frames != nil && frames.Size > 0 {
			bounds = report.ByUnwindTable
		}
		d = disassembled(t, copyOf(t, dir, "cache.core", t.TempDir(), "core"), "--exe", copyOf(t, dir, "cache", t.TempDir(), "cache"))
		size := symbolIn(t, fixture.Path(dir, "cache.debug"), "_ZNK5store5CacheIiE3getEi").Size
		expect(t, "the size", fmt.Sprintln(d.Bounds, uint64(d.End-d.Start)), fmt.Sprintln(bounds, size))
	})
}

// withText returns a program whose one function has this code.
func withText(t *testing.T, code []byte) string {
	data := fixture.Read(t, fixture.Path("aarch64", "orders"))
	file := must(elf.NewFile(bytes.NewReader(data)))
	const headerSize, sizeInSegment, sizeInSection, sizeInSymbol, symbolSize = 64, 32, 32, 16, 24
	order := file.ByteOrder
	text := file.Section(".text")
	start := uint64(len(data)+0xfff) &^ 0xfff
	end := file.Progs[0].Vaddr + start + uint64(len(code))
	data = append(append(data, make([]byte, start-uint64(len(data)))...), code...)

	// The first segment and .text grow to the file's new end, and main moves there.
	order.PutUint64(data[headerSize+sizeInSegment:], uint64(len(data)))
	order.PutUint64(data[headerSize+sizeInSegment+8:], uint64(len(data)))
	sections := order.Uint64(data[0x28:])
	order.PutUint64(data[sections+uint64(slices.Index(file.Sections, text))*headerSize+sizeInSection:], end-text.Addr)
	index := 1 + slices.IndexFunc(must(file.Symbols()), func(s elf.Symbol) bool { return s.Name == "main" })
	symbol := data[file.Section(".symtab").Offset+uint64(index*symbolSize):]
	order.PutUint64(symbol[8:], end-uint64(len(code)))
	order.PutUint64(symbol[sizeInSymbol:], uint64(len(code)))
	return fixture.Write(t, data, t.TempDir(), "program")
}

func TestDisassembleAHugeFunctionWithUnknownBytes(t *testing.T) {
	const nop, unknown, count = "\x1f\x20\x03\xd5", "\xff\xff\xff\xff", 30_000
	exe := withText(t, []byte(strings.Repeat(nop, count)+unknown+strings.Repeat(nop, count)))
	d := disassembled(t, exe, fmt.Sprintf("main+%#x", count*len(nop)))
	expect(t, "the number of instructions", len(d.Instructions), 20_000)
	middle := d.Instructions[10_000]
	expect(t, "the unknown word", fmt.Sprintln(middle.Address, middle.IsData, middle.Text), fmt.Sprintln(*d.Address, true, ".long 0xffffffff"))
	expect(t, "the warning", d.Warnings[0].Code, report.LimitReached)
	expect(t, "the first of the start", disassembled(t, exe, "main").Instructions[0].Address, d.Start)
}

func TestDisassembleZOS(t *testing.T) {
	for name, bounds := range map[string]report.Bounds{"o2": report.ByPPA1, "le31-u4039": report.ByNextEntry, "os31": report.ByNextEntry} {
		r := backtrace(t, zosPath(name))
		d := disassembled(t, zosPath(name))
		_, at := r.Crash.First()
		failed := r.Threads[0].Frames[at]
		expect(t, name, fmt.Sprintln(d.Function, d.Start, d.Bounds), fmt.Sprintln(failed.Function, failed.Entry, bounds))
		expect(t, name+": the instruction", currentIn(t, d).Address, r.Crash.Instruction.Address)
		dump := fixture.ZOS(t, name)
		for _, inst := range d.Instructions {
			// The top bits of an opcode give the instruction's length.
			length := [...]int{2, 4, 4, 6}[dump.At(uint64(inst.Address))[0]>>6]
			expect(t, name+": the length at "+inst.Address.String(), inst.IsData || len(inst.Bytes) == 2*length, true)
		}
	}
	expect(t, "the eyecatcher is data", disassembled(t, zosPath("le31-u4039")).Instructions[1].IsData, true)
	expect(t, "a text's instruction", currentIn(t, disassembled(t, listingPath("payroll-job.txt"))).Address, backtrace(t, listingPath("payroll-job.txt")).Crash.Instruction.Address)

	dump, table := withLineTable(t)
	copy(dump.At(o2Start+o2Size), table)
	sources := directoryWith(t, "tariff.c", append(bytes.Repeat([]byte("\n"), 39), "return *bucket;\n"...))
	expectText(t, corestack("disassemble", dump.Save(), "--source-map", "/u/tax="+sources).stdout, "tariff.c:40 | return *bucket;")
}

func TestDisassembleSaysWhatIsWrong(t *testing.T) {
	core := fixture.Path("m68k", "orders.core")
	for want, args := range map[string][]string{
		"has no frame 99":        {core, "--frame", "99"},
		"and not both":           {core, "main", "--frame", "1"},
		"name the program with":  {core, fixture.Path("m68k", "orders")},
		"a program has no frame": {fixture.Path("m68k", "orders")},
		"has no thread 1":        {core, "--thread", "1"},
	} {
		got := corestack(append([]string{"disassemble"}, args...)...)
		expect(t, "the exit status", got.status, exitUsage)
		expectText(t, got.stderr, want)
	}
}
