// Package riscv describes 64-bit RISC-V.
package riscv

import (
	"debug/elf"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

const (
	ra arch.Reg = 1
	sp arch.Reg = 2
	t0 arch.Reg = 5
	s0 arch.Reg = 8
	a0 arch.Reg = 10
)

var layout = memory.Layout{Order: memory.LittleEndian, WordSize: 8}

var names = arch.Named("pc", "zero ra sp gp tp t0-2 s0-1 a0-7 s2-11 t3-6")

// state has the pc in the place of x0.
var state = arch.Record{Regs: slices.Concat(arch.Unused(1), arch.Sequence(ra, 31))}

// The frame pointer points just above its record.
var record = arch.FrameRecord{SavedFP: -16, Return: -8}

// RV64 is riscv64.
var RV64 = &arch.Arch{
	Name:        "riscv64",
	Layout:      layout,
	Machines:    []elf.Machine{elf.EM_RISCV},
	AddressMask: layout.WordMask(),

	SP:        sp,
	FP:        s0,
	Link:      ra,
	Preserved: arch.Span(s0, s0+1) | arch.Span(18, 27),
	Arguments: arch.Sequence(a0, a0+3),

	StackAlign:    8, // Go's
	CodeAlign:     2,
	ReturnSlot:    record.Return,
	CallDistances: []uint64{8, 4, 2},

	Chain:       record.Follow,
	SavedFP:     record.SavedFP,
	Decode:      decode,
	DecodeStub:  decodeStub,
	FarTransfer: farTransfer,
	Describe:    describe,
	Names:       names,
	MaxAlign:    16,

	Ports: map[arch.OS]arch.Port{arch.Linux: {
		Thread: state,
		Calls:  linuxCalls,
		// li a7, 139; ecall. A siginfo and the head of a ucontext precede the registers.
		Trampolines: []arch.Trampoline{{Code: []string{"\x93\x08\xb0\x08", "\x73\x00\x00\x00"}, Interrupted: state.At(sp, 128+176)}},
		LinuxQuirks: arch.LinuxQuirks{
			Roots:     []string{"/usr/riscv64-linux-gnu", "/etc/qemu-binfmt/riscv64"},
			FloatBank: arch.FloatBank{First: 32, Count: 32, Size: 8},
		},
		QEMU: arch.Emulation{StatusSize: 376, IsSystemCall: arch.OneOf("\x73\x00\x00\x00")}, // ecall
	}},
}
