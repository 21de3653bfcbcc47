package debuginfo

import (
	"slices"

	"corestack/internal/memory"
)

// ranges are pairs of a start and an end, in the form that delve's trees use.
type ranges [][2]uint64

func (r ranges) contain(addr uint64) bool {
	return slices.ContainsFunc(r, func(span [2]uint64) bool { return addr >= span[0] && addr < span[1] })
}

// rangesOf returns the code that an entry covers, in the order given.
func (u *unit) rangesOf(e *entry) ranges {
	var found ranges
	switch {
	case e.ranges.present() && u.version < 5:
		u.note(u.ranges.Parse(u.rangesBase+e.ranges.number, func(c *memory.Cursor) { found = u.parseRanges(c) }))
	case e.ranges.present():
		offset := e.ranges.number
		if e.ranges.form == formRnglistx {
			relative, ok := u.indexed(u.rngLists, u.root.rngListsBase, offset, u.sizes.offset)
			if !ok {
				return nil
			}
			offset = u.root.rngListsBase.number + relative
		}
		u.note(u.rngLists.Parse(offset, func(c *memory.Cursor) { found = u.parseRangeList(c) }))
	case e.highPC.form == formAddr || e.highPC.form.isAddressIndex():
		found = ranges{{u.address(e.lowPC), u.address(e.highPC)}}
	case e.highPC.present():
		start := u.address(e.lowPC)
		found = ranges{{start, start + e.highPC.number}}
	}
	return slices.DeleteFunc(found, func(span [2]uint64) bool { return span[0] < u.codeStart || span[0] >= span[1] })
}

// parseRanges reads a list in .debug_ranges.
func (u *unit) parseRanges(c *memory.Cursor) (found ranges) {
	base := u.address(u.root.lowPC)
	for {
		switch start, end := c.Address(), c.Address(); {
		case start == 0 && end == 0:
			return found
		case start == c.WordMask():
			base = end
		default:
			found = append(found, [2]uint64{base + start, base + end})
		}
	}
}

// The kinds of entry in .debug_rnglists.
const (
	rleBaseAddressx = iota + 1
	rleStartxEndx
	rleStartxLength
	rleOffsetPair
	rleBaseAddress
	rleStartEnd
	rleStartLength
)

// parseRangeList reads a list in .debug_rnglists.
func (u *unit) parseRangeList(c *memory.Cursor) (found ranges) {
	base, discarded := u.address(u.root.lowPC), false
	add := func(start, end uint64) { found = append(found, [2]uint64{start, end}) }
	// The linker leaves the base of a discarded function at 0, and its offsets as they were.
	rebase := func(addr uint64) { base, discarded = addr, addr < u.codeStart || addr == c.WordMask() }
	for {
		switch c.Byte() {
		case rleBaseAddressx:
			rebase(u.addressAt(c.ULEB()))
		case rleBaseAddress:
			rebase(c.Address())
		case rleOffsetPair:
			if start, end := c.ULEB(), c.ULEB(); !discarded {
				add(base+start, base+end)
			}
		case rleStartxEndx:
			add(u.addressAt(c.ULEB()), u.addressAt(c.ULEB()))
		case rleStartEnd:
			add(c.Address(), c.Address())
		case rleStartxLength:
			start := u.addressAt(c.ULEB())
			add(start, start+c.ULEB())
		case rleStartLength:
			start := c.Address()
			add(start, start+c.ULEB())
		default:
			return found
		}
	}
}
