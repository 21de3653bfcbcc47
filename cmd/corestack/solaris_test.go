package main

import (
	"fmt"
	"slices"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

const sparcWindow = fixture.GlobalsAndOuts + " " + fixture.LocalsAndIns

// The sizes of the old and new notes of a thread, and its registers.
var solarisLayouts = map[string]struct {
	old, current int
	registers    string
}{
	"sparc":   {508, 896, sparcWindow + " - pc"},
	"sparc64": {904, 1392, sparcWindow + " - pc"},
	"i386":    {432, 800, "- - - - edi esi fp - ebx edx ecx eax - - pc - - sp"},
	"x86-64":  {824, 1296, "r15 r14 r13 r12 r11 r10 r9 r8 rdi rsi fp rbx rdx rcx rax - - pc - - sp"},
}

// auxv has junk after each 32-bit key.
func auxv(c *fixture.Core, entry uint64) []byte {
	return slices.Concat(c.Ints(4, 9, 0xdead)[:c.Word], c.Ints(c.Word, entry, 0, 0))
}

// solarisNotes describes LWP 2, which faulted at 0x24, and LWP 1, which was killed with it. afterCulprit follows LWP 2 in both styles.
func solarisNotes(c *fixture.Core, dir string, afterCulprit []byte) (old, current []byte) {
	layout, class := solarisLayouts[dir], c.Word/8
	at := func(narrow, wide int) int { return [...]int{narrow, wide}[class] }
	registers, siginfo := c.Words(layout.registers), slices.Concat(c.Ints(4, 11, 1, 0, 0)[:at(12, 16)], c.Ints(c.Word, 0x24))
	oldThread := func(id, signal uint64) []byte {
		return c.Note("CORE", 1, fixture.Fields{
			8: siginfo, at(136, 264): c.Ints(2, signal), at(216, 360): c.Ints(4, 77), at(308, 520): c.Ints(4, id), at(356, 600): registers,
		}.Struct(layout.old))
	}
	thread := func(id, signal uint64) []byte {
		return fixture.Fields{4: c.Ints(4, id), 12: c.Ints(2, signal), 16: siginfo, at(344, 544): registers}.Struct(layout.current)
	}
	names := fixture.Fields{0: []byte("chain"), 16: []byte("chain -v")}.Struct(96)
	shared := slices.Concat(c.Note("CORE", 5, []byte("i86pc")), c.Note("CORE", 6, auxv(c, c.Exe.Entry)))
	return slices.Concat(c.Note("CORE", 3, fixture.Fields{at(84, 120): names}.Struct(at(260, 328))), shared, oldThread(2, 11), afterCulprit, oldThread(1, 9)),
		slices.Concat(c.Note("CORE", 13, fixture.Fields{at(88, 136): names}.Struct(at(336, 416))),
			c.Note("CORE", 10, append(fixture.Fields{8: c.Ints(4, 77)}.Struct(at(336, 384)), thread(2, 11)...)),
			shared, c.Note("CORE", 16, thread(1, 9)), c.Note("CORE", 16, thread(2, 11)), afterCulprit)
}

func solarisCore(t testing.TB, dir string) *fixture.Core {
	c := fixture.OpenCore(t, dir, "chain")
	c.DumpCode(t)
	c.WithSymbols = true
	return c
}

func TestSolarisCoresNeedNoOtherFile(t *testing.T) {
	for dir := range solarisLayouts {
		c := solarisCore(t, dir)
		old, current := solarisNotes(c, dir, nil)
		for style, notes := range map[string][][]byte{"both": {old, current}, "old": {old}, "new": {current}, "new ones cut": {old, current[:len(current)-8]}} {
			t.Run(dir+" "+style, func(t *testing.T) {
				c.Notes = notes
				r := backtrace(t, fixture.Write(t, c.Bytes(t), t.TempDir(), "core"))
				expectAll(t, "the stack", functions(r.Threads[0]), chainStack)
				expect(t, "the process", fmt.Sprint(r.Dump), fmt.Sprint(report.Dump{
					Format: "elf", OS: "solaris", Arch: arch.Name(dir), PID: 77, Executable: "chain", Command: "chain -v",
				}))
				expect(t, "the crash", fmt.Sprintln(r.Crash.Signal, r.Crash.Address, r.Crash.Thread, len(r.Threads)), "SIGSEGV 0x24 2 2\n")
				expect(t, "the status", r.Status, report.Complete)
			})
		}
	}
}

func TestSolarisWindowsThatWereNeverSpilled(t *testing.T) {
	for dir, bias := range map[string]uint64{"sparc": 0, "sparc64": 2047} {
		c := solarisCore(t, dir)
		// The three innermost windows move from the stack to the note.
		var pointers, windows []byte
		for sp := c.Registers["sp"]; len(pointers) < 3*c.Word; {
			saved := c.Memory(sp + bias)[:16*c.Word]
			pointers, windows = append(pointers, c.Ints(c.Word, sp)...), append(windows, saved...)
			sp = c.Uint(saved[14*c.Word:], c.Word)
			clear(saved)
		}
		c.Registers["fp"], c.Registers["i7"] = 0, 0
		note := fixture.Fields{0: c.Ints(4, 3), c.Word: pointers, 32 * c.Word: windows}.Struct(32*c.Word + len(windows))
		old, current := solarisNotes(c, dir, c.Note("CORE", 7, note))
		c.Notes = [][]byte{old, current}
		r := backtrace(t, fixture.Write(t, c.Bytes(t), t.TempDir(), "core"))
		expectAll(t, dir, functions(r.Threads[0]), chainStack)
		expect(t, "the stop of the thread that has no such note", r.Threads[1].Stop, report.BadFrame)
	}
}
