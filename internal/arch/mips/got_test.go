package mips_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/mips"
	"corestack/internal/memory"
	"corestack/tools/fixture"
)

// gp points 32,752 bytes into the GOT, so -32684(gp) is the slot at 0x44.
func TestCallsThroughTheGOT(t *testing.T) {
	for _, c := range []struct {
		name, code string
		// call is the number of that instruction. want is zero if the code does not show the entry.
		call uint64
		want arch.GOTEntry
	}{
		{
			// lw t9,-32684(gp); li a0,1; jalr t9; nop
			name: "a load before the call",
			code: "8f998054 24040001 0320f809 00000000",
			call: 2, want: arch.GOTEntry{Offset: 0x44},
		},
		{
			// lw t9,-32684(gp); addiu t9,t9,2128; jr t9; nop
			name: "a local function",
			code: "8f998054 27390850 03200008 00000000",
			call: 2, want: arch.GOTEntry{Offset: 0x44, Addend: 2128},
		},
		{
			// beqz v0,.+16; lw t9,-32684(gp); jr ra; nop; jalr t9; nop
			name: "a load in the delay slot of a branch",
			code: "10400003 8f998054 03e00008 00000000 0320f809 00000000",
			call: 4, want: arch.GOTEntry{Offset: 0x44},
		},
		{
			// beqz v0,.+12; lw t9,-32684(gp); lw t9,-32684(gp); jalr t9; nop
			name: "two paths that agree",
			code: "10400002 8f998054 8f998054 0320f809 00000000",
			call: 3, want: arch.GOTEntry{Offset: 0x44},
		},
		{
			// beqz v0,.+12; lw t9,-32680(gp); lw t9,-32684(gp); jalr t9; nop
			name: "two paths that differ",
			code: "10400002 8f998058 8f998054 0320f809 00000000",
			call: 3,
		},
		{
			// lw t9,-32684(gp); jalr t9; nop; b .-8; lw t9,-32680(gp)
			name: "a later branch with another load",
			code: "8f998054 0320f809 00000000 1000fffd 8f998058",
			call: 1,
		},
		{
			// lw t9,-32684(gp); beqzl v0,.+16; lw t9,-32680(gp); jalr t9; nop
			name: "a delay slot that does not run",
			code: "8f998054 50400003 8f998058 0320f809 00000000",
			call: 3, want: arch.GOTEntry{Offset: 0x44},
		},
		{
			// lw t9,8(s0); jalr t9; nop
			name: "a pointer",
			code: "8e190008 0320f809 00000000",
			call: 1,
		},
		{
			// lw t9,-32684(gp); bal .+64; nop; jalr t9; nop
			name: "an earlier call",
			code: "8f998054 0411000f 00000000 0320f809 00000000",
			call: 3,
		},
	} {
		read := mips.MIPS.NewGOTReader(memory.Block{Start: archtest.PC, Data: fixture.Hex(t, c.code)})
		got, isFound := read(archtest.PC + 4*c.call)
		if got != c.want || isFound != (c.want != arch.GOTEntry{}) {
			t.Errorf("%s: got %+v, %t", c.name, got, isFound)
		}
	}
}
