package main

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/render"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

func listing[T render.Listing](t *testing.T, got result) (parsed T) {
	t.Helper()
	if err := json.Unmarshal([]byte(got.stdout), &parsed); err != nil || got.status != exitReport {
		t.Fatalf("%v: %+v", err, got)
	}
	return parsed
}

func TestInfoNeedsNoOtherFile(t *testing.T) {
	core := fixture.Read(t, fixture.Path("sparc64", "threads.core"))
	info := listing[report.Info](t, piped(core, "info", "--json", "-"))
	expect(t, "the info", fmt.Sprintln(info.Status, info.Dump.Arch, info.Dump.Executable, info.Crash.Signal, info.ThreadCount, len(info.Warnings)),
		"complete sparc64 /srv/app/threads SIGSEGV 4 0\n")
	expectText(t, piped(core[:len(core)-100], "info", "-").stdout, "Segmentation fault in thread", "threads     4", "truncated; 100 bytes are missing")
	expectText(t, corestack("info", fixture.Path("zos", "le31-u4039.gz")).stdout, "U4039", "zos, whole")
}

func TestModulesSaysWhatWasFoundAndRejected(t *testing.T) {
	found := listing[report.Modules](t, corestack("modules", "--json", fixture.Path("m68k", "cache.core"))).Modules[0]
	expect(t, "the module", fmt.Sprintln(found.Path, found.Match, found.File, found.DebugFile),
		fmt.Sprintln("/srv/app/cache verified", fixture.Path("m68k", "cache"), fixture.Path("m68k", "cache.debug")))
	expectText(t, corestack("modules", fixture.Path("m68k", "cache.core"), fixture.Path("m68k", "orders")).stdout,
		"cache: mismatch", "build ID    "+string(found.BuildID), "orders was rejected: its build ID is")
}

func TestAllowMismatchMarksTheFrames(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		rebuilt := fixture.Read(t, fixture.Path(dir, "orders"))
		buildIDBytes(t, rebuilt)[0]++
		args := []string{fixture.Path(dir, "orders.core"), fixture.Write(t, rebuilt, t.TempDir(), "orders"), "--allow-mismatch"}
		r := backtrace(t, args...)
		expectAll(t, "the stack", places(r.Threads[0]), ordersStack(t))
		expect(t, "the report", fmt.Sprintln(r.Status, r.Modules[0].Match, r.Threads[0].Frames[3].Trust), "partial mismatch guessed\n")
		expectAll(t, "the marks", slices.Compact(project(r.Threads[0], func(f *report.Frame) bool { return f.Mismatch })), []bool{true})
		expectText(t, corestack(append([]string{"bt"}, args...)...).stdout, "(from another build)", "but --allow-mismatch uses it")
	})
}

func TestFilesFoundByContentOrUnderAContainersRoot(t *testing.T) {
	tree, root := t.TempDir(), t.TempDir()
	copyOf(t, "s390x", "trap", tree, "renamed")
	core := copyOf(t, "s390x", "trap.core", t.TempDir(), "core")
	expect(t, "the function, with no build ID", backtrace(t, core, "-s", tree).Threads[0].Frames[0].Function, "reject")

	copyOf(t, "s390x", "trap", root, "app/trap")
	expect(t, "the function, under a prefix", backtrace(t, core, "--sysroot", root).Threads[0].Frames[0].Function, "reject")

	onlyDebug := backtrace(t, copyOf(t, "s390x", "cache.core", t.TempDir(), "core"), copyOf(t, "s390x", "cache.debug", tree, "kept"))
	expectAll(t, "the stack from the debug file alone", places(onlyDebug.Threads[0]), cacheStack(t))
}

// crashedAt is the pc in a core of orders, which is linked for a fixed address.
func crashedAt(t *testing.T, dir string) string {
	return report.Address(fixture.OpenCore(t, dir, "orders").Registers["pc"]).String()
}

func TestSymbolize(t *testing.T) {
	exe, pc := fixture.Path("sparc64", "orders"), crashedAt(t, "sparc64")
	for name, got := range map[string]result{
		"a file":         corestack("symbolize", "--json", exe, pc, "0"),
		"a core":         corestack("symbolize", "--json", fixture.Path("sparc64", "orders.core"), pc, "0"),
		"standard input": piped([]byte("\ufeff"+strings.ToUpper(pc[2:])+"\r\n\r\n0x0"), "symbolize", "--json", exe),
	} {
		addresses := listing[report.Places](t, got).Addresses
		expectAll(t, name, places(report.Thread{Frames: addresses[0].Frames}), ordersStack(t)[:3])
		expect(t, name+": the name of nothing", addresses[1].Frames[0].Function, "")
	}
	expectText(t, piped([]byte(pc+"\n"), "symbolize", exe).stdout, pc+" in net_price at /build/src/orders.c:17 from orders (inlined)\n")
	expect(t, "the exit status for a word", corestack("symbolize", exe, "no_such_name").status, exitUsage)

	dump := fixture.Path("zos", "cxx.gz")
	routine := listing[report.Symbols](t, corestack("symbols", "--json", dump)).Symbols[1]
	expectText(t, corestack("symbolize", dump, (routine.Entry+2).String()).stdout, routine.Function+"+0x2")
}

// The entries are compared with those that debug/dwarf reads at their offsets.
func TestDWARFGivesOffsets(t *testing.T) {
	exe, pc := fixture.Path("sparc64", "orders"), crashedAt(t, "sparc64")
	data := fixture.Read(t, exe)
	file, _ := elf.NewFile(bytes.NewReader(data))
	whole, err := file.DWARF()
	if err != nil {
		t.Fatal(err)
	}
	found := listing[report.DWARF](t, corestack("dwarf", "--json", exe, pc))
	var tags []string
	for _, entry := range found.Entries {
		reader := whole.Reader()
		reader.Seek(dwarf.Offset(entry.Offset))
		want, _ := reader.Next()
		tags = append(tags, string(entry.Tag))
		expect(t, "the number of attributes", len(entry.Attributes), len(want.Field))
		for i, a := range entry.Attributes {
			expect(t, string(a.Name), data[file.Section(".debug_abbrev").Offset+uint64(a.AttrOffset)]&0x7f, byte(want.Field[i].Attr&0x7f))
			if line, ok := want.Field[i].Val.(int64); ok && a.ValueLength == 1 {
				expect(t, string(a.Name), fmt.Sprint(a.Value, data[file.Section(a.ValueSection).Offset+uint64(a.ValueOffset)]), fmt.Sprintf("%d%[1]d", line))
			}
		}
	}
	expectAll(t, "the tags", tags, []string{"DW_TAG_compile_unit", "DW_TAG_subprogram", "DW_TAG_inlined_subroutine", "DW_TAG_inlined_subroutine"})
	expectText(t, found.Unwind.Row, "cfa=r14+2047")

	one := corestack("dwarf", exe, pc, "--attr", "DW_AT_comp_dir").stdout
	expect(t, "the number of attributes shown", strings.Count(one, "DW_AT_"), 1)
	expectText(t, one, "/build")
	expect(t, "the exit status for an unknown attribute", corestack("dwarf", exe, pc, "--attr", "colour").status, exitUsage)
	expect(t, "the exit status for a core", corestack("dwarf", fixture.Path("sparc64", "orders.core"), pc).status, exitNoReport)
}
