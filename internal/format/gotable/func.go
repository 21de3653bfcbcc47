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
const nameAt, frameSizesAt, filesAt, linesAt, tableCountAt, unitAt = 4, 16, 20, 24, 28, 32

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

// inlinedAt returns the function that is inlined at addr, and an address that stands for its call.
func (f Func) inlinedAt(addr uint64) (name string, callAt uint64, ok bool) {
	const indexTable, treeData = 2, 3
	t := f.table
	tablesAt, tables := t.flagsAt+3, f.field(tableCountAt)
	if t.funcData == 0 || tables <= indexTable || f.byteAt(t.flagsAt+2) <= treeData {
		return "", 0, false
	}
	index := f.value(f.field(tablesAt+4*indexTable), addr)
	if index < 0 {
		return "", 0, false
	}
	call := t.file.BytesAt(t.funcData + f.field(tablesAt+4*(tables+treeData)) + uint64(index)*t.callSize + t.callNameAt)
	nameAt, callAt := t.uint32At(call, 0), f.Start+t.uint32At(call, 4)
	// A later release may move the pointer to these records; what is read then is no name's start.
	return object.NameAt(t.names, nameAt), callAt, nameAt > 0 && object.NameAt(t.names, nameAt-1) == "" && object.NameAt(t.names, nameAt) != "" && callAt < f.End
}
