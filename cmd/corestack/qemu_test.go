package main

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

const (
	noteAuxv    elf.NType = 6
	noteSiginfo elf.NType = 0x53494749
	// signalInStatus is where NT_PRSTATUS has the signal, in two bytes.
	signalInStatus = 12
)

// asQEMUWrites returns the report on a kernel's core, cut down to the notes that qemu-user writes.
func asQEMUWrites(t *testing.T, c *fixture.Core, dir, program string, flags ...string) *report.Report {
	t.Helper()
	c.KeepNotes(noteAuxv, elf.NT_PRPSINFO, elf.NT_PRSTATUS)
	core := fixture.Write(t, c.Bytes(t), t.TempDir(), "core")
	return backtrace(t, append(flags, core, fixture.Path(dir, program))...)
}

func verdict(r *report.Report) string {
	return fmt.Sprint(r.Signature.Text, ", ", r.Signature.Quality)
}

func TestTrapIsFoundWithNoSiginfo(t *testing.T) {
	forEachCPU(t, func(t *testing.T, cpu *arch.Arch, dir string) {
		r := asQEMUWrites(t, fixture.OpenCore(t, dir, "trap"), dir, "trap")
		kind, mark := report.IllegalInstruction, "reject elsewhere"
		if cpu.Window != nil {
			kind, mark = report.BadAccess, "reject on SPARC"
		}
		expect(t, "the signature", verdict(r), string(kind)+" | reject | validate, strong")
		expect(t, "the line", r.Threads[0].Frames[0].Line, fixture.MarkedLine(t, fixture.Path("src", "trap.c"), mark))
		expect(t, "whether it is misaligned", r.Crash.Misaligned, cpu.Window != nil)
		expect(t, "whether the instruction is shown", r.Crash.Instruction != nil, true)
	})
}

func TestOverflowIsFoundWithNoSiginfo(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		r := asQEMUWrites(t, fixture.OpenCore(t, dir, "recursion"), dir, "recursion")
		expect(t, "the signature", r.Signature.Text, "stack-overflow | parse_item | parse_list")
	})
}

// signalOnly leaves the signal to the i'th thread alone, and puts the one that crashed last.
func signalOnly(c *fixture.Core, i int) {
	for j, status := range c.RecordedOf(elf.NT_PRSTATUS) {
		if j != i {
			clear(status[:signalInStatus+2])
		}
	}
	slices.Reverse(c.Recorded)
}

func TestThreadWithTheSignalCrashed(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		c := fixture.OpenCore(t, dir, "threads")
		signalOnly(c, 0)
		r := asQEMUWrites(t, c, dir, "threads")
		expect(t, "the signature", verdict(r), "null-dereference | dispatch, strong")
		expect(t, "the number of threads", len(r.Threads), 4)
	})
}

// A worker is asleep in a system call, so no instruction of its own can have raised the signal.
func TestSignalInASystemCallWasSent(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		c := fixture.OpenCore(t, dir, "threads")
		signalOnly(c, 1)
		expect(t, "the kind", asQEMUWrites(t, c, dir, "threads").Crash.Kind, report.OtherSignal)
	})
}

func TestThreadsWithOneIDAreRenumbered(t *testing.T) {
	const idAt = 32
	c := fixture.OpenCore(t, "s390x", "threads")
	for _, status := range c.RecordedOf(elf.NT_PRSTATUS) {
		copy(status[idAt:], c.Ints(4, 77))
	}
	signalOnly(c, 0)
	r := asQEMUWrites(t, c, "s390x", "threads")
	var ids []report.ThreadID
	for _, thread := range r.Threads {
		ids = append(ids, thread.ID)
	}
	expectAll(t, "the ids", ids, []report.ThreadID{"77", "10000001", "10000002", "10000003"})
	expectText(t, warning(r, report.RenumberedThreads), "10000001")

	one := asQEMUWrites(t, c, "s390x", "threads", "--thread", "10000002")
	expect(t, "the selected thread", fmt.Sprint(len(one.Threads), " ", functions(one.Threads[0])[0]), "1 sleep_for")
}

func TestSPARCRegistersInQEMUsOrder(t *testing.T) {
	const registersAt = 72
	c := fixture.OpenCore(t, "sparc", "orders")
	copy(c.RecordedOf(elf.NT_PRSTATUS)[0][registersAt:], c.Words("- pc - - "+fixture.GlobalsAndOuts+" "+fixture.LocalsAndIns))
	r := asQEMUWrites(t, c, "sparc", "orders")
	expectAll(t, "the stack", places(r.Threads[0]), ordersStack(t))
	expect(t, "the kind", r.Crash.Kind, report.NullDereference)
}

func TestUnknownLayoutGivesNoStrongSignature(t *testing.T) {
	const registersAt = 112
	for evidence, change := range map[string]func(*fixture.Core){
		"0 of its 4 threads have a signal": func(c *fixture.Core) { signalOnly(c, -1) },
		"3 of its 4 threads have a signal": func(c *fixture.Core) { clear(c.RecordedOf(elf.NT_PRSTATUS)[3][:signalInStatus+2]) },
		"344 bytes, and not 336":           func(c *fixture.Core) { c.Recorded[0].Data = slices.Concat(c.Recorded[0].Data, make([]byte, 8)) },
		"pc is not in code":                func(c *fixture.Core) { clear(c.Recorded[0].Data[registersAt:]) },
	} {
		c := fixture.OpenCore(t, "s390x", "threads")
		change(c)
		r := asQEMUWrites(t, c, "s390x", "threads")
		expectText(t, warning(r, report.UnknownLayout), evidence)
		expect(t, evidence, fmt.Sprint(r.Signature.Quality, " ", r.Status), "weak partial")
	}
}

func TestMisalignedAccessIsNamed(t *testing.T) {
	for _, dir := range []string{"sparc", "sparc64"} {
		core := fixture.Path(dir, "trap.core")
		crash := backtrace(t, core).Crash
		expect(t, "the code", crash.SignalCode, "BUS_ADRALN")
		expect(t, "the address's distance from a word", *crash.Address%4, 1)

		saved := fixture.Write(t, []byte(corestack("bt", "--json", core).stdout), t.TempDir(), "saved.json")
		for _, text := range []string{corestack("bt", core).stdout, corestack("triage", saved).stdout} {
			expectText(t, text, "Misaligned access in reject", "misaligned read of "+crash.Address.String())
		}
	}
	if text := corestack("bt", fixture.Path("s390x", "trap.core")).stdout; strings.Contains(strings.ToLower(text), "misaligned access") {
		t.Errorf("a trap is called misaligned:\n%s", text)
	}
}

// The overflow's core is given a stack that goes on below the fault, as it does where the guard is part of the mapping.
func TestGuardInsideTheStacksMapping(t *testing.T) {
	const below, codeAt, addressAt, protectionKey = 64 << 10, 8, 16, 4
	open := func() (c *fixture.Core, stack *fixture.Load, siginfo []byte) {
		c = fixture.OpenCore(t, "x86-64", "recursion")
		stack = &c.Loads[slices.IndexFunc(c.Loads, func(l fixture.Load) bool { return l.Vaddr+l.Memsz > c.Registers["sp"] })]
		stack.Vaddr -= below
		stack.Memsz += below
		stack.Data = slices.Concat(make([]byte, below), stack.Data)
		return c, stack, c.RecordedOf(noteSiginfo)[0]
	}
	kindOf := func(c *fixture.Core) report.Kind {
		c.KeepNotes(elf.NT_PRSTATUS, noteSiginfo, noteAuxv)
		return backtrace(t, fixture.Write(t, c.Bytes(t), t.TempDir(), "core"), fixture.Path("x86-64", "recursion")).Crash.Kind
	}

	c, _, _ := open()
	expect(t, "a fault at the stack pointer", kindOf(c), report.StackOverflow)

	c, _, siginfo := open()
	clear(siginfo)
	expect(t, "a fault with no address", kindOf(c), report.StackOverflow)

	c, stack, siginfo := open()
	copy(siginfo[addressAt:], c.Ints(8, stack.Vaddr+stack.Memsz-1))
	expect(t, "a fault above every frame", kindOf(c), report.BadAccess)

	c, _, siginfo = open()
	copy(siginfo[codeAt:], c.Ints(4, protectionKey))
	expect(t, "a fault by a protection key", kindOf(c), report.BadAccess)
}
