package main

import (
	"debug/elf"
	"fmt"
	"slices"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

const amd64Ascending = "rdi rsi rdx rcx r8 r9 r10 r11 r12 r13 r14 r15 fp rbx rax"

// expectBSD checks a core in which thread 2 of process 77 died of signal 10.
func expectBSD(t *testing.T, c *fixture.Core, dir, os string, notes ...[]byte) *report.Report {
	t.Helper()
	c.Notes = [][]byte{slices.Concat(notes...)}
	r := backtrace(t, fixture.Write(t, c.Bytes(t), t.TempDir(), "core"), "--search", fixture.Path(dir))
	expectAll(t, dir, functions(r.Threads[0]), chainStack)
	expect(t, "the process", fmt.Sprintln(r.Dump.OS, r.Dump.Arch, r.Dump.PID, r.Crash.Signal, r.Crash.Thread, len(r.Threads), r.Status),
		fmt.Sprintln(os, dir, "77 SIGBUS 2 2", report.Complete))
	return r
}

func TestNetBSDCores(t *testing.T) {
	for dir, thread := range map[string]struct {
		kind      uint64
		registers string
	}{
		"sparc":   {32, "- pc - - " + fixture.GlobalsAndOuts},
		"sparc64": {32, "- pc - - " + fixture.GlobalsAndOuts},
		"m68k":    {33, "d0 d1 d2 d3 d4 d5 d6 d7 a0 a1 a2 a3 a4 a5 fp sp - pc"},
		"x86-64":  {33, amd64Ascending + " - - - - - - pc - - sp -"},
		"aarch64": {32, fixture.AArch64 + " - -"},
	} {
		c := fixture.OpenCore(t, dir, "chain")
		process := fixture.Fields{8: c.Ints(4, 10), 80: c.Ints(4, 77), 124: []byte("chain"), 156: c.Ints(4, 2)}.Struct(160)
		lwp := func(owner string) []byte {
			return slices.Concat(c.Note(owner, thread.kind, c.Words(thread.registers)), c.Note(owner, thread.kind+2, make([]byte, 512)))
		}
		expectBSD(t, c, dir, "netbsd", c.Note("NetBSD-CORE", 1, process), c.Note("NetBSD-CORE", 2, auxv(c, c.Exe.Entry)), lwp("NetBSD-CORE@1"), lwp("NetBSD-CORE@2"))
	}
}

// withoutCode drops the segments that a system does not dump, and returns them.
func withoutCode(c *fixture.Core) (dropped []fixture.Load) {
	c.Loads = slices.DeleteFunc(c.Loads, func(load fixture.Load) bool {
		if load.Data == nil {
			dropped = append(dropped, load)
		}
		return load.Data == nil
	})
	return dropped
}

func TestOpenBSDCores(t *testing.T) {
	const cookie = 0x3915a5bd152d4ed1
	for dir, registers := range map[string]string{"sparc64": "- pc - - " + sparcWindow, "x86-64": amd64Ascending + " sp pc - - - - - - -"} {
		c := fixture.OpenCore(t, dir, "chain")
		withoutCode(c)
		// StackGhost disguises each i7 on the stack.
		for sp := c.Registers["sp"]; dir == "sparc64" && sp != 0; {
			window := c.Memory(sp + 2047)
			if i7 := c.Uint(window[15*8:], 8); i7 != 0 {
				copy(window[15*8:], c.Ints(8, i7^cookie))
			}
			sp = c.Uint(window[14*8:], 8)
		}
		process := fixture.Fields{8: c.Ints(4, 10), 32: c.Ints(4, 77), 72: []byte("chain")}.Struct(104)
		expectBSD(t, c, dir, "openbsd", c.Note("OpenBSD", 10, process), c.Note("OpenBSD", 11, auxv(c, c.Exe.Entry)), c.Note("OpenBSD", 23, c.Ints(8, cookie)),
			c.Note("OpenBSD@2", 20, c.Words(registers)), c.Note("OpenBSD@1", 20, c.Words(registers)))
	}
}

func TestFreeBSDCores(t *testing.T) {
	for dir, registers := range map[string]string{
		"x86-64": "r15 r14 r13 r12 r11 r10 r9 r8 rdi rsi fp rbx rdx rcx rax - - pc - - sp -",
		"i386":   "- - - edi esi fp - ebx edx ecx eax - - pc - - sp - -",
	} {
		c := fixture.OpenCore(t, dir, "chain")
		at := func(narrow, wide int) int { return [...]int{narrow, wide}[c.Word/8] }
		code := withoutCode(c)[0]
		thread := func(id uint64) []byte {
			return c.Note("FreeBSD", 1, append(fixture.Fields{at(20, 36): c.Ints(4, 10, id)}.Struct(at(28, 48)), c.Words(registers)...))
		}
		fault := fixture.Fields{at(48, 52): c.Ints(4, 10, 0, 1), at(72, 76): c.Ints(c.Word, 0x24)}.Struct(164)
		mapping := fixture.Fields{0: c.Ints(4, 160), 8: c.Ints(8, code.Vaddr, code.Vaddr+code.Memsz), 56: c.Ints(4, 5), 136: []byte("/usr/local/bin/chain")}
		r := expectBSD(t, c, dir, "freebsd", thread(2), c.Note("FreeBSD", 17, fault), thread(1),
			c.Note("FreeBSD", 8, fixture.Fields{at(44, 76): c.Ints(4, 77)}.Struct(768)),
			c.Note("FreeBSD", 10, append(c.Ints(4, 1160), mapping.Struct(160)...)),
			c.Note("FreeBSD", 16, append(c.Ints(4, 16), c.Ints(c.Word, 9, c.Exe.Entry, 0, 0)...)))
		expect(t, "the fault", fmt.Sprintln(r.Crash.Address, r.Dump.Executable), "0x24 /usr/local/bin/chain\n")
	}
}

// The calls are those that the program's encoder emitted: by CALLS and CALLG, on an unaligned stack, and as a function's last instruction.
func TestVAXCallFrames(t *testing.T) {
	r := backtrace(t, fixture.Path("vax", "calls.core"), fixture.Path("vax", "calls"))
	thread := r.Threads[0]
	expectAll(t, "the stack", functions(thread), []string{"pack_ledger", "pack_page", "pack_tape", "load_block", "scan_tape", "load_batch", "main", "_start"})
	expectAll(t, "the pcs", pcs(thread), []report.Address{0x101a1, 0x101b9, 0x10214, 0x10272, 0x102c8, 0x10314, 0x10367, 0x103b5})
	expect(t, "the last frame", fmt.Sprintln(thread.Frames[7].Method, thread.Frames[7].Trust, thread.Stop), "chain exact outermost\n")
	expectAll(t, "the gaps", project(thread, func(f *report.Frame) bool { return f.MayFollowGap }), make([]bool, 8))
}

func TestUnsupportedCPUStillGivesSignalThreadsAndModules(t *testing.T) {
	core := fixture.Read(t, fixture.Path("sparc64", "threads.core"))
	core[19] = byte(elf.EM_IA_64)
	r := backtrace(t, fixture.Write(t, core, t.TempDir(), "core"))
	expect(t, "the report", fmt.Sprintln(r.Dump.Arch, r.Crash.Signal, len(r.Threads), len(r.Threads[0].Frames), r.Modules[0].Path, r.Status),
		"ia_64-64be SIGSEGV 4 0 /srv/app/threads partial\n")
	expectText(t, warning(r, report.UnsupportedCPU), "Linux on ia_64-64be")
}
