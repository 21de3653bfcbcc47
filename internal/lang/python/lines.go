package python

import "sort"

// lineTable has the runs of a function's instructions, in order.
type lineTable []lineRun

type lineRun struct {
	// end is the offset in bytes after its last instruction. line is zero if they have none.
	end, line int32
}

// at returns the line of the instruction at an offset, or zero.
func (t lineTable) at(offset int) int {
	i := sort.Search(len(t), func(i int) bool { return int(t[i].end) > offset })
	if i == len(t) {
		return 0
	}
	return int(t[i].line)
}

// with adds a run of size bytes.
func (t lineTable) with(size, line int) lineTable {
	if size == 0 {
		return t
	}
	if len(t) == 0 {
		return lineTable{{end: int32(size), line: int32(line)}}
	}
	last := &t[len(t)-1]
	if int(last.line) == line {
		last.end += int32(size)
		return t
	}
	return append(t, lineRun{end: last.end + int32(size), line: int32(line)})
}

// decodePairs reads the table of 3.10. Each pair of bytes has the size of a run, and the change of its line.
func decodePairs(data []byte, line int) (table lineTable) {
	const noLine = -128
	for ; len(data) >= 2; data = data[2:] {
		size := int(data[0])
		change := int(int8(data[1]))
		if change == noLine {
			table = table.with(size, 0)
			continue
		}
		line += change
		table = table.with(size, line)
	}
	return table
}

// decodeLocations reads the table of 3.11 and later. Only the first byte of an entry has its highest bit set.
// That byte's next four bits are the entry's form, and its last three count the instructions of the run, less one.
func decodeLocations(data []byte, line int) (table lineTable) {
	const (
		startsEntry = 0x80
		// The forms below sameLine keep the line too. The two above it add one and two.
		sameLine, twoLinesOn = 10, 12
		noColumns, long      = 13, 14
		noLine               = 15
	)
	for i, first := range data {
		if first&startsEntry == 0 {
			continue
		}
		form := int(first >> 3 & 0xf)
		size := (int(first&7) + 1) * instructionSize
		switch {
		case form == noLine:
			table = table.with(size, 0)
			continue
		case form == noColumns || form == long:
			line += signedVarint(data[i+1:])
		case form >= sameLine && form <= twoLinesOn:
			line += form - sameLine
		}
		table = table.with(size, line)
	}
	return table
}

// signedVarint decodes groups of six bits, the lowest first. The lowest bit of all is the sign.
func signedVarint(data []byte) int {
	const groupBits, hasMore, mostGroups = 6, 0x40, 6
	value := 0
	for i, group := range data[:min(len(data), mostGroups)] {
		value |= int(group&(hasMore-1)) << (groupBits * i)
		if group&hasMore == 0 {
			break
		}
	}
	if value&1 != 0 {
		return -(value >> 1)
	}
	return value >> 1
}
