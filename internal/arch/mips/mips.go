// Package mips describes MIPS up to release 2, with the ABIs o32 and n64, in both byte orders.
package mips

import (
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// DWARF numbers, which are also those in instructions.
const (
	zero arch.Reg = 0
	v0   arch.Reg = 2
	v1   arch.Reg = 3
	a0   arch.Reg = 4
	a3   arch.Reg = 7
	t7   arch.Reg = 15 // t3 in n64
	s0   arch.Reg = 16
	s7   arch.Reg = 23
	t8   arch.Reg = 24
	t9   arch.Reg = 25
	gp   arch.Reg = 28
	sp   arch.Reg = 29
	s8   arch.Reg = 30
	ra   arch.Reg = 31
)

// The CPUs have the names that Debian gives them.
var (
	MIPS     = newArch("mips", "mips-linux-gnu", memory.BigEndian, 4)
	MIPSEL   = newArch("mipsel", "mipsel-linux-gnu", memory.LittleEndian, 4)
	MIPS64   = newArch("mips64", "mips64-linux-gnuabi64", memory.BigEndian, 8)
	MIPS64EL = newArch("mips64el", "mips64el-linux-gnuabi64", memory.LittleEndian, 8)
)

func newArch(name arch.Name, triplet string, order memory.Order, wordSize int) *arch.Arch {
	a := abi{memory.Layout{Order: order, WordSize: wordSize}}
	preserved := arch.Span(s0, s7) | arch.SetOf(s8)
	return &arch.Arch{
		Name:        name,
		Layout:      a.Layout,
		Machines:    []elf.Machine{elf.EM_MIPS},
		AddressMask: a.WordMask(),

		SP: sp,
		// s8 may serve as a frame pointer, but it points at no record.
		FP:           arch.NoReg,
		Link:         ra,
		ResolverLink: arch.SetOf(t7),
		// In o32 a caller restores gp itself.
		Preserved: choose(a, preserved, preserved|arch.SetOf(gp)),
		Arguments: arch.Sequence(a0, a3),

		StackAlign:     uint64(wordSize), // Go's
		CodeAlign:      instSize,
		CallsNeedFrame: true,
		// Compilers save ra at the top of a frame, unless floating-point registers lie above it.
		ReturnSlot:    -int64(wordSize),
		CallDistances: []uint64{2 * instSize},
		HasDelaySlots: true,
		StopsAtBranch: true,

		Chain:              noChain,
		Decode:             a.decode,
		FarTransfer:        a.farTransfer,
		NewGOTReader:       a.gotReader,
		DecodeStub:         a.decodeStub,
		UnsupportedVariant: unsupportedVariant,

		Describe:      a.describe,
		Names:         choose(a, o32Names, n64Names),
		MaxAlign:      2 * uint64(wordSize),
		HasSignedChar: true,

		Ports: map[arch.OS]arch.Port{arch.Linux: a.linux("/usr/"+triplet, "/etc/qemu-binfmt/"+string(name))},
	}
}

func noChain(*arch.Arch, *arch.Regs, *memory.Words, *arch.Context) error { return arch.ErrNoChain }

const n32Name = "the n32 ABI"

// unsupportedVariant goes by the flags in a file's header. Each of these gives the same bytes another meaning.
func unsupportedVariant(flags uint32) string {
	const (
		n32       = 0x00000020 // EF_MIPS_ABI2
		microMIPS = 0x02000000
		mips16    = 0x04000000
		// The highest four bits name the architecture. This is MIPS32's release 6, and MIPS64's follows it.
		firstRelease6 = 0x90000000
	)
	switch {
	case flags&n32 != 0:
		return n32Name
	case flags >= firstRelease6:
		return "MIPS release 6"
	case flags&microMIPS != 0:
		return "microMIPS"
	case flags&mips16 != 0:
		return "MIPS16"
	}
	return ""
}
