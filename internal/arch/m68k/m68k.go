// Package m68k describes the Motorola 68020 and its successors.
package m68k

import (
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// DWARF numbers.
const (
	d0  arch.Reg = 0
	d1  arch.Reg = 1
	d2  arch.Reg = 2
	d7  arch.Reg = 7
	a0  arch.Reg = 8
	a2  arch.Reg = 10
	a6  arch.Reg = 14
	sp  arch.Reg = 15
	fp0 arch.Reg = 16
)

var layout = memory.Layout{Order: memory.BigEndian, WordSize: 4}

// M68k is the family's one ABI.
var M68k = &arch.Arch{
	Name:        "m68k",
	Layout:      layout,
	Machines:    []elf.Machine{elf.EM_68K},
	AddressMask: layout.WordMask(),

	SP:              sp,
	FP:              a6,
	Link:            arch.NoReg,
	Preserved:       arch.Span(d2, d7) | arch.Span(a2, a6),
	PreservedFloats: arch.Span(fp0+2, fp0+7),

	StackAlign:      2,
	MaxMemberAlign:  2,
	CodeAlign:       2,
	PushesArguments: true,
	ReturnSlot:      -4,
	CallDistances:   []uint64{6, 2, 4, 8, 10, 12},

	Chain: arch.FrameRecord{Return: 4, End: 8}.Follow,
	// gcc writes no rows for epilogues at all.
	StaleEpilogueCFI: true,
	Decode:           decode,
	FarTransfer:      farTransfer,
	DecodeStub:       decodeStub,
	Describe:         describe,
	Names:            names,
	MaxAlign:         2,
	HasSignedChar:    true,
	LongDouble:       arch.Extended80,

	Ports: ports,
}
