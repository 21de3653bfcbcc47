package ppc

// A compiler for 64-bit POWER ends each function with a word of zero and a traceback table, which describes the function
// to a debugger. The table's bytes would decode as instructions. Its layout is in the ELFv1 supplement, section 3.3.

// The bytes of the table's fixed part.
const (
	tableVersion = iota
	tableLanguage
	tableKind
	tableTraits
	tableSavedFloats
	tableSavedGenerals
	tableFixedParameters
	tableFloatParameters
	tableFixedSize
)

// The flags that say which optional fields follow.
const (
	kindHasSize     = 0x20
	traitHasName    = 0x40
	traitUsesAlloca = 0x20
)

// tracebackSize returns the size of the table that data starts with, or zero if there is none.
func (d decoder) tracebackSize(data []byte) uint64 {
	const fieldSize, nameLengthSize = 4, 2
	if len(data) < tableFixedSize || !isTraceback(data) {
		return 0
	}
	table := d.Cursor(data)
	table.Skip(tableFixedSize)
	if countsParameters(data) {
		table.Skip(fieldSize) // their types
	}
	if data[tableKind]&kindHasSize != 0 {
		table.Skip(fieldSize)
	}
	if data[tableTraits]&traitHasName != 0 {
		table.Skip(table.Uint(nameLengthSize))
	}
	if data[tableTraits]&traitUsesAlloca != 0 {
		table.Skip(1) // the frame pointer's number
	}
	if table.Err() != nil {
		return tableFixedSize
	}
	return (table.Pos() + fieldSize - 1) &^ (fieldSize - 1)
}

// isTraceback tells a table's fixed part from other data, and from the code that follows zeros of padding.
func isTraceback(table []byte) bool {
	const lastLanguage, countMask, maxSaved = 14, 0x3f, 19
	if table[tableVersion] != 0 || table[tableLanguage] > lastLanguage {
		return false
	}
	if table[tableSavedFloats]&countMask > maxSaved || table[tableSavedGenerals]&countMask > maxSaved {
		return false
	}
	// A short table has none of the optional fields.
	isFull := table[tableKind]&kindHasSize != 0
	return isFull || !countsParameters(table)
}

func countsParameters(table []byte) bool {
	const onStackBit = 1
	return table[tableFixedParameters] != 0 || table[tableFloatParameters]&^onStackBit != 0
}
