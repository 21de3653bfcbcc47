package all_test

import (
	"slices"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/memory"
)

const callAt, futexAt = 0x1000, 0x5000

// cutShort is a futex call as each CPU's kernel dumps it, by arch/*/kernel/signal.c and the CPU's elf_gregset_t.
type cutShort struct {
	cpu         arch.Name
	instruction string
	// registers are by DWARF's numbers, and words by their place in the note. The others are zero.
	registers map[arch.Reg]int64
	words     map[int]uint64
	// result is the register that holds ERESTARTSYS.
	result    arch.Reg
	lostFirst bool
}

var cutShortCalls = []cutShort{
	{cpu: "x86-64", instruction: "\x0f\x05", registers: map[arch.Reg]int64{0: -512, 5: futexAt}, words: map[int]uint64{15: 202}},
	{cpu: "i386", instruction: "\xcd\x80", registers: map[arch.Reg]int64{0: -512, 3: futexAt}, words: map[int]uint64{11: 240}},
	{cpu: "m68k", instruction: "\x4e\x40", registers: map[arch.Reg]int64{0: -512, 1: futexAt}, words: map[int]uint64{16: 235}},
	{cpu: "s390x", instruction: "\x0a\xee", registers: map[arch.Reg]int64{2: -512}, words: map[int]uint64{26: futexAt}, result: 2},
	{cpu: "s390", instruction: "\x0a\x00", registers: map[arch.Reg]int64{1: 422, 2: -512}, words: map[int]uint64{34: futexAt}, result: 2},
	{cpu: "sparc64", instruction: "\x91\xd0\x20\x6d", registers: map[arch.Reg]int64{1: 142, 6: futexAt, 8: 512}, words: map[int]uint64{32: 1 << 32}, result: 8},
	{cpu: "sparc", instruction: "\x91\xd0\x20\x10", registers: map[arch.Reg]int64{1: 142, 6: futexAt, 8: 512}, words: map[int]uint64{32: 1 << 20}, result: 8},
	{cpu: "ppc64le", instruction: "\x02\x00\x00\x44", registers: map[arch.Reg]int64{0: 221, 3: 512}, words: map[int]uint64{34: futexAt, 38: 1 << 28}, result: 3},
	{cpu: "ppc64le", instruction: "\x01\x00\x00\x44", registers: map[arch.Reg]int64{0: 221, 3: -512}, words: map[int]uint64{34: futexAt}, result: 3},
	{cpu: "riscv64", instruction: "\x73\x00\x00\x00", registers: map[arch.Reg]int64{17: 98, 10: -512}, result: 10, lostFirst: true},
}

// read returns the call that the CPU's port finds, once edit has changed the thread.
func (c cutShort) read(edit func(*arch.Stopped)) (arch.SystemCall, bool) {
	cpu := all.Arches[slices.IndexFunc(all.Arches, func(a *arch.Arch) bool { return a.Name == c.cpu })]
	port := cpu.Ports[arch.Linux]
	context := &arch.Context{PC: callAt + uint64(len(c.instruction))}
	for reg := range arch.Span(0, 31).All {
		context.Regs.Set(reg, uint64(c.registers[reg])&cpu.WordMask())
	}
	record := make([]byte, 48*cpu.WordSize)
	for i, word := range c.words {
		cpu.PutWord(record[i*cpu.WordSize:], word)
	}
	code := memory.Block{Start: callAt, Data: []byte(c.instruction + "\x00\x00\x00\x00")}
	thread := arch.Stopped{Context: context, Saved: port.Calls.Saved(cpu, record), Code: code.From}
	edit(&thread)
	return port.UnfinishedCall(cpu, thread)
}

func TestCallThatWasCutShort(t *testing.T) {
	for _, c := range cutShortCalls {
		call, ok := c.read(func(*arch.Stopped) {})
		hasAddress := call.Arguments[0] == futexAt
		if !ok || call.Name != "futex" || call.At != callAt || call.Lost[0] != c.lostFirst || hasAddress == c.lostFirst {
			t.Errorf("%s: got %+v, %v", c.cpu, call, ok)
		}
	}
}

func TestFinishedCallIsNone(t *testing.T) {
	for _, c := range cutShortCalls {
		// A read can return 512.
		for _, result := range []uint64{0, 512} {
			call, ok := c.read(func(thread *arch.Stopped) {
				thread.Regs.Set(c.result, result)
				thread.Saved.IsNoError = true
			})
			if ok {
				t.Errorf("%s, with the result %d: got %+v", c.cpu, result, call)
			}
		}
	}
}

// Arm's kernels dump every blocked thread so, and RISC-V's newer ones do.
func TestCallThatIsToBeRestarted(t *testing.T) {
	for _, c := range []cutShort{
		{cpu: "aarch64", instruction: "\x01\x00\x00\xd4", registers: map[arch.Reg]int64{8: 98, 0: futexAt}},
		{cpu: "riscv64", instruction: "\x73\x00\x00\x00", registers: map[arch.Reg]int64{17: 98, 10: futexAt}},
	} {
		call, ok := c.read(func(thread *arch.Stopped) { thread.PC = callAt })
		if !ok || call.Name != "futex" || call.Arguments[0] != futexAt {
			t.Errorf("%s: got %+v, %v", c.cpu, call, ok)
		}
	}
}

func TestCallUnderQEMU(t *testing.T) {
	blocked := cutShort{cpu: "x86-64", instruction: "\x0f\x05", registers: map[arch.Reg]int64{0: 202, 5: futexAt}}
	if call, ok := blocked.read(func(thread *arch.Stopped) { thread.IsEmulated = true }); !ok || call.Name != "futex" {
		t.Errorf("a blocked thread has %+v, %v", call, ok)
	}
	if call, ok := blocked.read(func(thread *arch.Stopped) { thread.IsEmulated, thread.TookSignal = true, true }); ok {
		t.Errorf("the thread that took the signal after a call has %+v", call)
	}
}
