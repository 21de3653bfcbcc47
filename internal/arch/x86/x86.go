// Package x86 describes x86-64, its x32 ABI, and i386.
package x86

import (
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// The DWARF numbers of x86-64.
const (
	rax arch.Reg = iota
	rdx
	rcx
	rbx
	rsi
	rdi
	rbp
	rsp
	rip arch.Reg = 16
)

// On i386 DWARF numbers the registers as instructions do.
const (
	eax arch.Reg = iota
	ecx
	edx
	ebx
	esp
	ebp
	esi
	edi
	eip
)

var (
	long = mode{
		bits: 64, sp: rsp, fp: rbp,
		dwarf:     [16]arch.Reg{rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, 8, 9, 10, 11, 12, 13, 14, 15},
		preserved: arch.SetOf(rbx, rbp) | arch.Span(12, 15),
		scratch:   arch.SetOf(rax, rcx, rdx, rsi, rdi),
	}
	protected = mode{
		bits: 32, sp: esp, fp: ebp,
		dwarf:     [16]arch.Reg{eax, ecx, edx, ebx, esp, ebp, esi, edi},
		preserved: arch.SetOf(ebx, ebp, esi, edi),
		scratch:   arch.SetOf(eax, ecx, edx),
	}
)

var (
	// AMD64 is x86-64.
	AMD64 = describe("x86-64", elf.EM_X86_64, 8, long, ports64)
	// X32 has the registers and stack slots of x86-64, and pointers of half their size.
	X32 = describe("x32", elf.EM_X86_64, 4, long, portsX32)
	// I386 is 32-bit x86.
	I386 = describe("i386", elf.EM_386, 4, protected, ports32)
)

func describe(name arch.Name, machine elf.Machine, wordSize int, m mode, ports map[arch.OS]arch.Port) *arch.Arch {
	layout, slot := memory.Layout{Order: memory.LittleEndian, WordSize: wordSize}, m.slot()
	m.narrowPointers = wordSize == 4
	a := &arch.Arch{
		Name:        name,
		Layout:      layout,
		Machines:    []elf.Machine{machine},
		AddressMask: layout.WordMask(),

		SP:        m.sp,
		FP:        m.fp,
		Link:      arch.NoReg,
		Preserved: m.preserved,
		Arguments: m.arguments(),

		StackAlign:      uint64(slot),
		CodeAlign:       1,
		MaxMemberAlign:  uint64(slot),
		PushesArguments: m.bits == 32,
		ReturnSlot:      -slot,
		CallDistances:   []uint64{5, 2, 3, 6, 4, 7, 8},

		Chain:            arch.FrameRecord{Return: slot, End: 2 * slot}.Follow,
		Decode:           m.decode,
		FarTransfer:      farTransfer,
		DecodeStub:       m.decodeStub,
		Describe:         m.describe,
		Names:            arch.Named("eip", "eax ecx edx ebx esp ebp esi edi"),
		MaxAlign:         16,
		HasSignedChar:    true,
		ChosenLongDouble: chosenLongDouble,
		RedZone:          128,
		LongDouble:       arch.Extended80,
		Ports:            ports,
	}
	if m.bits == 64 {
		a.CallAlign = 16
		a.Names = arch.Named("rip", "rax rdx rcx rbx rsi rdi rbp rsp r8-15")
	} else {
		a.ResultPopAlign = 16
	}
	return a
}

// arguments are rdi, rsi, rdx and rcx. On i386 they are pushed.
func (m *mode) arguments() []arch.Reg {
	if m.bits == 32 {
		return nil
	}
	return []arch.Reg{5, 4, 1, 2}
}
