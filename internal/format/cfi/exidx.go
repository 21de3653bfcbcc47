package cfi

import (
	"debug/elf"
	"math/bits"
	"slices"
	"sort"

	"corestack/internal/arch"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/memory"
)

const armSP, armLR, armPC arch.Reg = 13, 14, 15

// ARMRow returns the row for addr from .ARM.exidx, which 32-bit Arm has in the place of .eh_frame; or nil.
func ARMRow(file *object.File, addr uint64) *Row {
	const entrySize, cannotUnwind, compact = 8, 1, 1 << 31
	index, ok := elfraw.Find(file.Progs, elf.PT_ARM_EXIDX)
	if !ok || file.Machine != elf.EM_ARM {
		return nil
	}
	wordAt := func(at uint64) uint64 { return file.UintAt(file.BytesAt(at), 0, 4) }
	target := func(at uint64) uint64 { return at + uint64(memory.SignExtend(wordAt(at), 31)) }
	after := sort.Search(int(index.Filesz/entrySize), func(i int) bool { return target(index.Vaddr+uint64(i)*entrySize)&^1 > addr })
	at := index.Vaddr + uint64(after)*entrySize - 4
	if after == 0 || wordAt(at) == cannotUnwind {
		return nil
	}
	if wordAt(at)&compact == 0 {
		at = target(at)
	}
	// The instructions follow a head of one or two bytes, whose last may count further words.
	head, further := 1, uint64(0)
	switch first := wordAt(at); {
	case first&compact == 0: // after the address of a personality routine
		at += 4
		further = wordAt(at) >> 24
	case first>>24 != 0x80:
		head, further = 2, first>>16&0xff
	}
	var program []byte
	for i := range further + 1 {
		word := wordAt(at + 4*i)
		program = append(program, byte(word>>24), byte(word>>16), byte(word>>8), byte(word))
	}
	return runARM(file.Cursor(program[head:]))
}

// runARM follows the instructions that undo a prologue, and gives nil for one that it does not know.
func runARM(c memory.Cursor) *Row {
	const finish = 0xb0
	row := &Row{CFA: Rule{Kind: RegOffset, Source: armSP}, Return: Rule{Kind: RegOffset, Source: armLR}, BodyOnly: true}
	top := &row.CFA.Offset
	for c.Len() > 0 && c.Rest()[0] != finish {
		var popped arch.RegSet
		switch op := c.Byte(); {
		case op < 0x40:
			*top += 4 * (int64(op) + 1)
		case op < 0x80:
			*top -= 4 * (int64(op&0x3f) + 1)
		case op < 0x90:
			if popped = arch.RegSet(op&0xf)<<12 | arch.RegSet(c.Byte())<<4; popped == 0 || popped.Has(armSP) {
				return nil
			}
		case op < 0xa0 && row.Saved == nil:
			row.CFA.Source, *top = arch.Reg(op&0xf), 0
		case op >= 0xa0 && op < finish:
			popped = arch.Span(4, 4+arch.Reg(op&7)) | arch.RegSet(op>>3&1)<<armLR
		case op == 0xb1:
			*top += 4 * int64(bits.OnesCount8(c.Byte()))
		case op == 0xb2:
			*top += 0x204 + 4*int64(c.ULEB())
		case op == 0xc8, op == 0xc9: // floating-point registers
			*top += 8 * (int64(c.Byte()&0xf) + 1)
		case op&0xf8 == 0xd0:
			*top += 8 * (int64(op&7) + 1)
		default:
			return nil
		}
		for reg := range popped.All {
			row.Saved = append(row.Saved, SavedReg{Reg: reg, Rule: Rule{Kind: AtCFA, Offset: *top}})
			*top += 4
		}
	}
	for i := range row.Saved {
		if row.Saved[i].Offset -= *top; row.Saved[i].Reg >= armLR {
			row.Return = row.Saved[i].Rule
		}
	}
	row.Saved = slices.DeleteFunc(row.Saved, func(saved SavedReg) bool { return saved.Reg == armLR || saved.Reg == armPC })
	return row
}
