package arm

import (
	"golang.org/x/arch/arm/armasm"

	"corestack/internal/arch"
)

// Compilers put a switch's table right after its jump, and do not state its length there.

// maxCases bounds a table.
const maxCases = 4096

// jumpByOffsets reads the table of tbb or tbh, whose entries count halfwords from its start. It ends before its nearest target.
func (d *decoder) jumpByOffsets(entrySize int) {
	d.Flow = arch.JumpIndirect
	if address, _ := d.in.memory(); address.Base != armasm.PC {
		return
	}
	d.ToThumb = true
	entries := layout.Cursor(d.code[d.Len:])
	size, limit := uint64(0), uint64(maxCases*entrySize)
	for size < limit {
		offset := 2 * entries.Uint(entrySize)
		if leadsIntoTable := offset <= size; leadsIntoTable || entries.Err() != nil {
			break
		}
		d.Cases = append(d.Cases, d.in.pcValue()+offset)
		limit = min(limit, offset)
		size += uint64(entrySize)
	}
	d.TableSize = size + size%2
}

// findTableOfJump is for a load into the pc, or an addition to it.
func (d *decoder) findTableOfJump() {
	in := d.in
	following := in.addr + in.length
	address, isLoad := in.memory()
	switch {
	case isLoad && address.Sign > 0 && address.Base == armasm.PC: // ldrls pc, [pc, r0, lsl #2]
		d.jumpByWords(in.pcValue(), 0)
	case isLoad && address.Sign > 0: // ldr pc, [r1, r0, lsl #2]
		d.jumpByWords(alignUp(following), 0)
	case in.name != "add" || in.inThumb:
	case in.register(1) == pc: // addls pc, pc, r0, lsl #2
		d.jumpToBranches()
	default: // add pc, r1, r0
		d.jumpByWords(following, following)
	}
}

func alignUp(addr uint64) uint64 { return (addr + wordSize - 1) &^ (wordSize - 1) }

// jumpByWords reads a table whose entries are added to base. It ends at one that is no instruction near by.
func (d *decoder) jumpByWords(table, base uint64) {
	const maxDistance = 1 << 20
	end, limit := table, table+maxCases*wordSize
	for end < limit {
		entry, isAtHand := d.wordAt(end)
		pointer := uint64(uint32(base) + entry)
		target := pointer &^ 1
		isNear := target-table+maxDistance < 2*maxDistance
		isInTable := target >= table && target <= end
		isInSameSet := d.in.inThumb && pointer&1 != 0 || !d.in.inThumb && pointer%wordSize == 0
		if !isAtHand || !isNear || isInTable || !isInSameSet {
			break
		}
		if target > table {
			limit = min(limit, target)
		}
		d.Cases = append(d.Cases, target)
		end += wordSize
	}
	d.ToThumb = d.in.inThumb
	d.Literals = []arch.Literal{{Start: table, Size: end - table}}
}

// jumpToBranches is for A32's table that is code: a branch for each case.
func (d *decoder) jumpToBranches() {
	const branch = 0xea
	for addr := d.in.pcValue(); len(d.Cases) < maxCases; addr += wordSize {
		if word, _ := d.wordAt(addr); word>>24 != branch {
			break
		}
		d.Cases = append(d.Cases, addr)
	}
}
