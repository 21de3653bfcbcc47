package all_test

import (
	"debug/elf"
	"encoding/binary"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/memory"
)

// There is no x32 core among the fixtures. Its note is x86-64's: rbp, rip and rsp are the 64-bit words 4, 16 and 19.
func TestX32ReadsHalfOfEachRegister(t *testing.T) {
	cpu := all.Find(elf.EM_X86_64, memory.Layout{Order: memory.LittleEndian, WordSize: 4})
	var note []byte
	for i := range uint64(27) {
		note = binary.LittleEndian.AppendUint64(note, 0x100+i)
	}
	words := &memory.Words{Layout: cpu.Layout, Reader: memory.Block{Data: note}}
	var state, caller arch.Context
	err := cpu.Ports[arch.Linux].Thread.Read(cpu, words, 0, words, &state)
	if err != nil || state.PC != 0x110 || state.Regs.Value[cpu.FP] != 0x104 || state.Regs.Value[cpu.SP] != 0x113 {
		t.Errorf("got %+v, %v", state, err)
	}
	state.Regs.Set(cpu.FP, 8)
	if err := cpu.Chain(cpu, &state.Regs, words, &caller); err != nil || caller.PC != 0x102 || caller.Regs.Value[cpu.SP] != 24 {
		t.Errorf("the chain gives %+v, %v", caller, err)
	}
}

func TestVAXCallFrameRestoresWhatRETWould(t *testing.T) {
	cpu := all.Find(elf.EM_VAX, memory.Layout{Order: memory.LittleEndian, WordSize: 4})
	// CALLS dropped 3 bytes to align the frame, and the entry mask named r6 and r11.
	var frame []byte
	for _, word := range []uint32{0, 3<<30 | 1<<29 | (1<<6|1<<11)<<16, 0xa9, 0xf9, 0x10200, 0x66, 0xbb} {
		frame = binary.LittleEndian.AppendUint32(frame, word)
	}
	frame = append(frame, 0, 0, 0, 2, 0, 0, 0) // and it had two arguments
	var callee arch.Regs
	for reg := range arch.Reg(15) {
		callee.Set(reg, 0x1000)
	}
	var caller arch.Context
	err := cpu.Chain(cpu, &callee, &memory.Words{Layout: cpu.Layout, Reader: memory.Block{Start: 0x1000, Data: frame}}, &caller)
	for reg, want := range map[arch.Reg]uint64{0: 0, 6: 0x66, 7: 0x1000, 11: 0xbb, 12: 0xa9, 13: 0xf9, 14: 0x1000 + 28 + 3 + 12} {
		if got, _ := caller.Regs.Get(reg); got != want || err != nil || caller.PC != 0x10200 {
			t.Errorf("r%d is %#x, want %#x; pc %#x, %v", reg, got, want, caller.PC, err)
		}
	}
}
