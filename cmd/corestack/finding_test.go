package main

import (
	"bytes"
	"debug/elf"
	"slices"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

// The program is position-independent, so only the auxiliary vector says where it lies.
func TestAuxiliaryVectorIsTakenFromTheStack(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		for name, edit := range map[string]func(c *fixture.Core){
			"with no note, as valgrind writes": func(c *fixture.Core) { c.KeepNotes(elf.NT_PRPSINFO, elf.NT_PRSTATUS) },
			"with a note that is out of step, as qemu-user writes under ld.so": func(c *fixture.Core) {
				vector := c.RecordedOf(noteAuxv)[0]
				copy(vector, vector[c.Word:])
				c.KeepNotes(noteAuxv, elf.NT_PRPSINFO, elf.NT_PRSTATUS)
			},
		} {
			c := fixture.OpenCore(t, dir, "cache")
			edit(c)
			core := fixture.Write(t, c.Bytes(t), t.TempDir(), "core")
			r := backtrace(t, core, "-s", fixture.Path(dir))
			expectAll(t, name, places(r.Threads[0]), cacheStack(t))
			expect(t, name+", from a bundle", findings(backtrace(t, bundled(t, core, "-s", fixture.Path(dir)))), findings(r))
		}
	})
}

func TestFramePointerIntoCodeIsNoMissingStack(t *testing.T) {
	c := fixture.OpenCore(t, "x86-64", "chain")
	status := c.RecordedOf(elf.NT_PRSTATUS)[0]
	const registersAt, rbp = 112, 4
	c.Order.PutUint64(status[registersAt+8*rbp:], c.Exe.Entry)
	c.KeepNotes(elf.NT_PRSTATUS, elf.NT_PRPSINFO, noteSiginfo, noteAuxv)
	core := fixture.Write(t, c.Bytes(t), t.TempDir(), "core")
	for _, args := range [][]string{{core}, {core, fixture.Path("x86-64", "chain")}} {
		thread := backtrace(t, args...).Threads[0]
		if !slices.Contains([]report.Stop{report.BadFrame, report.NoUnwindRule}, thread.Stop) {
			t.Errorf("%q: the stop is %s", args, thread.Stop)
		}
	}
}

func TestArgumentsAreFoundWhereArgvHasReplacedArgc(t *testing.T) {
	c := fixture.OpenCore(t, "m68k", "orders")
	stack := c.Loads[len(c.Loads)-1]
	argument := bytes.Index(stack.Data, []byte("/srv/app/orders\x00"))
	copy(stack.Data[argument:], "/new") // so that it differs from the note's copy
	argc := bytes.Index(stack.Data, c.Ints(c.Word, 1, stack.Vaddr+uint64(argument), 0))
	copy(stack.Data[argc:], c.Ints(c.Word, stack.Vaddr+uint64(argc+c.Word)))
	expect(t, "the command", asQEMUWrites(t, c, "m68k", "orders").Dump.Command, "/new/app/orders")
}

func TestValgrindsRegistersGiveNoFaultAddress(t *testing.T) {
	const codeAt, pidFromEnd, mapError = 4, 112, 1
	c := fixture.OpenCore(t, "x86-64", "orders")
	info := c.RecordedOf(elf.NT_PRPSINFO)[0]
	c.Order.PutUint32(info[len(info)-pidFromEnd:], 0)
	c.Order.PutUint32(c.RecordedOf(elf.NT_PRSTATUS)[0][codeAt:], mapError)
	c.KeepNotes(elf.NT_PRPSINFO, elf.NT_PRSTATUS)
	r := backtrace(t, fixture.Write(t, c.Bytes(t), t.TempDir(), "vgcore"), fixture.Path("x86-64", "orders"))
	expectAll(t, "the stack", places(r.Threads[0]), ordersStack(t))
	expect(t, "the kind", r.Crash.Kind, report.BadAccess)
	expect(t, "the address", r.Crash.Address, nil)
	expectText(t, warning(r, report.MissingRegisters), "valgrind")
}
