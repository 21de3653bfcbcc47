package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

func TestKindsAndBlame(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		for name, want := range map[string]string{"orders": "null-dereference discount_of", "hook": "bad-call run_hook", "recursion": "stack-overflow parse_"} {
			r := backtrace(t, fixture.Path(dir, name+".core"))
			expectText(t, fmt.Sprint(r.Crash.Kind, " ", r.Threads[0].Frames[*r.Crash.Frame].Function), want)
		}
	})
	for name, want := range map[string]report.Kind{"u4039-leaf": report.Arithmetic, "null-call": report.BadCall, "wild-branch": report.BadCall} {
		expect(t, "the kind of "+name, backtrace(t, zosPath(name)).Crash.Kind, want)
	}
}

func TestTheFaultingInstructionAndItsRegister(t *testing.T) {
	forEachCPU(t, func(t *testing.T, cpu *arch.Arch, dir string) {
		r := backtrace(t, fixture.Path(dir, "orders.core"), "--registers")
		inst, registers := r.Crash.Instruction, r.Threads[0].Registers
		expect(t, "the access", fmt.Sprint(inst.Access, " ", inst.Value), "read 0x0")
		expect(t, "its register is listed", slices.Contains(registers, report.Register{Name: inst.Register}), true)
		expect(t, "the pc is listed", slices.Contains(registers, report.Register{Name: cpu.Names.PC, Value: inst.Address}), true)
	})
}

func variable(r *report.Report, function, name string) report.Variable {
	for _, frame := range r.Threads[0].Frames {
		for _, v := range slices.Concat(frame.Arguments, frame.Locals) {
			if frame.Function == function && v.Name == name {
				return v
			}
		}
	}
	return report.Variable{}
}

func TestValuesAreShownOnRequest(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		core := fixture.Path(dir, "orders.core")
		r := backtrace(t, core, "--full")
		expect(t, "main's customer", variable(r, "main", "regular"), report.Variable{Name: "regular", Type: "customer", Value: "{id = 7, discount = 10}"})
		expectText(t, variable(r, "close_day", "orders").Value, "price = 80}, {customer = 0x0, price = 45}}")
		expect(t, "what was never read", variable(r, "discount_of", "percent").Value, "")
		expectText(t, corestack("bt", core, "--full").stdout, "local regular = {id = 7, discount = 10}", "local percent = <unavailable: ")
		expect(t, "values by default", strings.Contains(corestack("bt", "--json", core).stdout, "regular"), false)
	})
}

func readMemory(t *testing.T, args ...string) (m report.Memory) {
	t.Helper()
	if err := json.Unmarshal([]byte(corestack(append([]string{"read", "--json"}, args...)...).stdout), &m); err != nil || len(m.Runs) == 0 {
		t.Fatalf("read %q gives %+v, %v", args, m, err)
	}
	return m
}

func TestRead(t *testing.T) {
	core := fixture.Path("sparc64", "orders.core")
	r := backtrace(t, core, "--full")
	customer, _, _ := strings.Cut(strings.TrimPrefix(variable(r, "close_day", "orders").Value, "{{customer = "), ",")
	m := readMemory(t, core, customer, "8")
	expect(t, "main's customer", m.Runs[0].Bytes+" in "+m.Region, "000000070000000a in the stack of thread "+string(r.Crash.Thread))
	expectText(t, corestack("read", core, customer, "0x8").stdout, customer+"  00000007 0000000a", "|........|")
	expectText(t, corestack("read", core, r.Threads[0].Frames[2].Entry.String()).stdout, "price_order+0x0, in the code of orders")

	nowhere := corestack("read", core, "4")
	expect(t, "the exit status for no memory", nowhere.status, exitNoReport)
	expectText(t, nowhere.stderr, "0x4 is not mapped")
	expect(t, "the exit status for a bad length", corestack("read", core, customer, "-e", "x", "many").status, exitUsage)

	// An XPLINK entry point follows its marker, whose letters are EBCDIC.
	frame := backtrace(t, zosPath("o2")).Threads[0].Frames[0]
	expect(t, "the entry marker", readMemory(t, zosPath("o2"), (*frame.Entry - 16).String(), "8").Runs[0].Text, ".C.E.E.1")
	expectText(t, corestack("read", zosPath("o2"), frame.Entry.String()).stdout, frame.Function+"+0x0, in load module "+frame.Module)
	expectText(t, readMemory(t, zosPath("o2"), (*frame.DSA+2048).String()).Region, "the stack of task")
}

func TestRestartingAWalk(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		core := fixture.Path(dir, "orders.core")
		frames := backtrace(t, core, "--explain").Threads[0].Frames
		from := frames[slices.IndexFunc(frames, func(f *report.Frame) bool { return f.Function == "close_day" })]
		r := backtrace(t, core, "--sp", from.SP.String(), "--pc", from.PC.String())
		expectAll(t, "the frames", places(r.Threads[0]), marked(t, "orders.c", "close_day", "main", "_start"))
		expect(t, "an exact frame", slices.ContainsFunc(r.Threads[0].Frames, func(f *report.Frame) bool { return f.Trust == report.Exact }), false)
		expect(t, "the crash", fmt.Sprint(r.Crash.Kind, " ", r.Crash.Frame), "null-dereference <nil>")
		expect(t, "the stop outside memory", backtrace(t, core, "--sp", "10").Threads[0].Stop, report.BadFrame)
	})
	for _, name := range []string{"o2", "le31"} {
		whole := backtrace(t, zosPath(name)).Threads[0]
		at := len(whole.Frames) - 3
		for _, flags := range [][]string{{"--pc", whole.Frames[at].PC.String()}, nil} {
			thread := backtrace(t, append(flags, zosPath(name), "--sp", whole.Frames[at].DSA.String())...).Threads[0]
			expectAll(t, fmt.Sprint(name, flags), functions(thread)[1:], functions(whole)[at+1:])
			expect(t, "the trust", thread.Frames[len(thread.Frames)-1].Trust == report.Exact, false)
		}
	}
}

func TestExplain(t *testing.T) {
	dir := t.TempDir()
	core := fixture.Write(t, fixture.Read(t, fixture.Path("s390x", "orders.core")), dir, "core")
	other := fixture.Write(t, fixture.Read(t, fixture.Path("s390x", "hook")), dir, "orders")
	expectText(t, corestack("bt", core, "--explain", "-s", fixture.Path("s390x")).stdout, other+": its build ID", fixture.Path("s390x", "orders")+": taken",
		"found by the thread's registers", "found by the last function's unwind table: cfa=r15+", "this function holds the entry point")
	expectText(t, corestack("bt", zosPath("le31"), "--explain", "--registers").stdout, "back chain", "r13 0x")
}

func TestSourceLines(t *testing.T) {
	core, source := fixture.Path("m68k", "orders.core"), string(fixture.Read(t, fixture.Path("src", "orders.c")))
	expect(t, "the source without a map", backtrace(t, core).Crash.Source, nil)
	for _, text := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")} {
		dir := t.TempDir()
		fixture.Write(t, []byte(text), dir, "orders.c")
		expectText(t, corestack("bt", core, "--source-map", "src="+dir).stdout, "  > 10 |     int percent = customer->discount; /* @discount_of */\n", "newer than the program")
	}
	expect(t, "the exit status for half a map", corestack("bt", core, "--source-map", "src").status, exitUsage)
}
