package gotable

import (
	"corestack/internal/format/debuginfo"
	"corestack/internal/format/object"
)

// Func is one function.
type Func struct {
	object.Symbol
	table  *Table
	record []byte
}

// Offsets in a function's record.
const (
	entryAt      = 0
	nameAt       = 4
	frameSizesAt = 16
	filesAt      = 20
	linesAt      = 24
	tableCountAt = 28
	unitAt       = 32
)

func (f Func) field(offset uint64) uint64 { return f.table.uint32At(f.record, offset) }

func (f Func) byteAt(offset uint64) uint64 { return f.table.file.UintAt(f.record, offset, 1) }

// IsTopFrame reports whether the runtime's own tracebacks end in the function.
func (f Func) IsTopFrame() bool { return f.byteAt(f.table.flagsAt)&1 != 0 }

// WritesSP reports whether the function sets the stack pointer in a way that FrameSize does not follow.
func (f Func) WritesSP() bool { return f.byteAt(f.table.flagsAt)&2 != 0 }

// FrameSize returns how far the function has lowered the stack pointer at addr; negative if that is not known.
func (f Func) FrameSize(addr uint64) int64 { return f.value(f.field(frameSizesAt), addr) }

// value looks addr up in one of the function's tables, which are pairs of a change in value and a run of code; -1 if it has none.
func (f Func) value(offset, addr uint64) int64 {
	c := f.table.file.Cursor(f.table.values)
	c.Seek(offset)
	for pc, value := f.Start, int64(-1); offset != 0 && c.Len() > 0; {
		change := c.ULEB()
		if change == 0 && pc != f.Start {
			break
		}
		value += int64(change>>1) ^ -int64(change&1)
		if pc += c.ULEB() * f.table.quantum; pc > addr {
			return value
		}
	}
	return -1
}

// Place returns the calls that addr stands for.
func (f Func) Place(addr uint64) debuginfo.Place {
	const maxInlined = 256
	place := debuginfo.Place{Entry: f.Start}
	for {
		call := debuginfo.Call{Line: int(max(0, f.value(f.field(linesAt), addr)))}
		if file := f.value(f.field(filesAt), addr); file >= 0 {
			call.File = object.NameAt(f.table.files, f.table.uint32At(f.table.units, 4*(f.field(unitAt)+uint64(file))))
		}
		var isInlined bool
		if call.Name, addr, isInlined = f.inlinedAt(addr); !isInlined || len(place.Calls) == maxInlined {
			call.Name = f.Name
			place.Calls = append(place.Calls, call)
			return place
		}
		place.Calls = append(place.Calls, call)
	}
}

// A record ends with the offsets of the function's tables by pc, and then with those of its data.
const (
	inlineIndexTable = 2 // PCDATA_InlTreeIndex
	inlineTreeData   = 3 // FUNCDATA_InlTree
	noData           = 0xffffffff
)

// These count from a record's flags.
const (
	dataCountAfterFlags = 2
	offsetsAfterFlags   = 3
)

func (f Func) tableOffset(i uint64) uint64 { return f.field(f.table.flagsAt + offsetsAfterFlags + 4*i) }

func (f Func) dataOffset(i uint64) uint64 { return f.tableOffset(f.field(tableCountAt) + i) }

func (f Func) hasInlinedCalls() bool {
	dataCount := f.byteAt(f.table.flagsAt + dataCountAfterFlags)
	return f.field(tableCountAt) > inlineIndexTable && dataCount > inlineTreeData && f.dataOffset(inlineTreeData) != noData
}

// inlinedAt returns the function that is inlined at addr, and an address that stands for its call.
func (f Func) inlinedAt(addr uint64) (name string, callAt uint64, ok bool) {
	if f.table.funcData == 0 || !f.hasInlinedCalls() {
		return "", 0, false
	}
	index := f.value(f.tableOffset(inlineIndexTable), addr)
	if index < 0 {
		return "", 0, false
	}
	return f.inlinedCall(uint64(index))
}

// inlinedCall reads one record of the function's tree. It returns false for bytes that are none.
func (f Func) inlinedCall(index uint64) (name string, callAt uint64, ok bool) {
	t := f.table
	call := t.file.BytesAt(t.funcData + f.dataOffset(inlineTreeData) + index*t.callSize + t.callNameAt)
	nameAt := t.uint32At(call, 0)
	callAt = f.Start + t.uint32At(call, 4)
	return object.NameAt(t.names, nameAt), callAt, len(call) > 0 && t.startsName(nameAt) && callAt < f.End
}
