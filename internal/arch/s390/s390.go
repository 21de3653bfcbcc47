// Package s390 describes Linux on IBM Z, 64-bit and 31-bit.
package s390

import (
	"debug/elf"
	"errors"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// DWARF numbers.
const (
	r6  arch.Reg = 6
	r13 arch.Reg = 13
	r14 arch.Reg = 14
	r15 arch.Reg = 15
)

// floatRegs gives the DWARF number of f0 to f15, which are not in order.
var floatRegs = [16]arch.Reg{16, 20, 17, 21, 18, 22, 19, 23, 24, 28, 25, 29, 26, 30, 27, 31}

var (
	// Z64 is s390x.
	Z64 = newArch("s390x", 8, ^uint64(0), 160, arch.Span(24, 31))
	// ESA31 is s390, whose addresses have 31 bits; the top one holds the addressing mode.
	ESA31 = newArch("s390", 4, 0x7fffffff, 96, arch.SetOf(floatRegs[4], floatRegs[6]))
)

func newArch(name arch.Name, wordSize int, addressMask uint64, saveArea int64, preservedFloats arch.RegSet) *arch.Arch {
	layout := memory.Layout{Order: memory.BigEndian, WordSize: wordSize}
	return &arch.Arch{
		Name:        name,
		Layout:      layout,
		Machines:    []elf.Machine{elf.EM_S390},
		AddressMask: addressMask,

		SP:              r15,
		FP:              arch.NoReg,
		Link:            r14,
		Preserved:       arch.Span(r6, r13) | preservedFloats,
		Arguments:       arch.Sequence(2, 5),
		PreservedFloats: preservedFloats,

		CFAOffset:         saveArea,
		StackAlign:        8,
		CodeAlign:         2,
		CallerHasSaveArea: true,
		ReturnSlot:        14 * int64(wordSize),
		SavesSP:           true,
		CallDistances:     []uint64{6, 2, 4},

		Chain:          backChain,
		Decode:         decoder{wordSize: int64(wordSize)}.decode,
		FarTransfer:    farTransfer,
		DecodeStub:     decodeStub,
		Describe:       describe,
		DescribeTarget: describeTarget(addressMask),
		Names:          names,
		MaxAlign:       8,
		Ports:          map[arch.OS]arch.Port{arch.Linux: linux(wordSize, saveArea)},
	}
}

// backChain follows the link that -mbackchain stores in the save area at r15.
// The callee put r14 and r15 in its caller's save area; since nothing marks a
// frame as having a link, one is believed only if that r15 points back at it.
func backChain(cpu *arch.Arch, callee *arch.Regs, stack *memory.Words, caller *arch.Context) error {
	sp, err := callee.Need(r15)
	if err != nil {
		return err
	}
	word, saveArea := int64(stack.WordSize), cpu.CFAOffset
	layouts := [...]struct{ link, r14 int64 }{
		{link: 0, r14: 14 * word},
		{link: saveArea - word, r14: saveArea - 3*word}, // -mpacked-stack
	}
	failure := arch.ErrNoChain
	for _, at := range layouts {
		link, err := stack.At(sp, at.link)
		if err != nil {
			return err
		}
		if link <= sp {
			continue
		}
		savedSP, err := stack.At(link, at.r14+word)
		if err == nil && savedSP == link {
			caller.Regs.Set(r15, link)
			caller.PC, err = stack.At(link, at.r14)
			return err
		}
		if errors.Is(err, memory.ErrTruncated) {
			failure = err
		}
	}
	return failure
}
