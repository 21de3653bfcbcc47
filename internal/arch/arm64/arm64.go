// Package arm64 describes AArch64.
package arm64

import (
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

const (
	x0 arch.Reg = 0
	fp arch.Reg = 29
	lr arch.Reg = 30
	sp arch.Reg = 31
)

var layout = memory.Layout{Order: memory.LittleEndian, WordSize: 8}

// state is x0 to x30, sp and the pc, as every system saves them.
var state = arch.Record{Regs: arch.Sequence(x0, sp), PC: 32}

// AArch64 is the little-endian ABI with 64-bit pointers.
var AArch64 = &arch.Arch{
	Name:         "aarch64",
	Layout:       layout,
	Machines:     []elf.Machine{elf.EM_AARCH64},
	AddressMask:  layout.WordMask(),
	SignsReturns: true,

	SP:        sp,
	FP:        fp,
	Link:      lr,
	Preserved: arch.Span(x0+19, fp),
	Arguments: arch.Sequence(x0, x0+3),
	// SVE's vectors have 128 to 2,048 bits, and the register VG counts their doublewords.
	Vectors: &arch.ScalableVectors{Column: 46, Unit: 8, SizeStep: 16, MaxSize: 256},

	StackAlign:    8, // that of a frame record
	CodeAlign:     4,
	CallAlign:     16,
	CallDistances: []uint64{4},

	// gcc puts the record at the bottom of the frame, and clang near its top.
	Chain:       arch.FrameRecord{Return: 8, End: 16, Floats: true}.Follow,
	Decode:      decode,
	DecodeStub:  decodeWholeStub,
	FarTransfer: farTransfer,
	Describe:    describe,
	Names:       arch.Named("pc", "x0-30 sp"),
	MaxAlign:    16,

	Ports: map[arch.OS]arch.Port{
		arch.Linux: {
			Thread: state,
			Calls:  linuxCalls,
			// mov x8, #139; svc #0
			Trampolines: []arch.Trampoline{{Code: []string{"\x68\x11\x80\xd2", "\x01\x00\x00\xd4"}, Interrupted: state.At(sp, 312)}},
			LinuxQuirks: arch.LinuxQuirks{
				Roots:     []string{"/usr/aarch64-linux-gnu", "/etc/qemu-binfmt/aarch64"},
				FloatBank: arch.FloatBank{First: 64, Count: 32, Size: 16},
				Status:    []arch.Status{{Name: "cpsr", Word: 33}},
			},
			QEMU: arch.Emulation{StatusSize: 392, IsSystemCall: arch.OneOf("\x01\x00\x00\xd4")}, // svc #0
		},
		arch.NetBSD: {
			Thread:      state,
			Trampolines: []arch.Trampoline{{Function: "__sigtramp_siginfo_2", Interrupted: state.At(x0+28, 64)}},
		},
	},
}
