package debuginfo

import (
	"debug/dwarf"

	"corestack/internal/memory"
)

// Location returns the expression that an attribute has at addr, or nothing. isListed says that it
// is for just some addresses; one that is not does not hold until the function has set the variable.
func (n Node) Location(attr dwarf.Attr, addr uint64) (program []byte, isListed bool) {
	a := n.own(attr)
	if !a.present() {
		return n.Block(attr), false // a static variable has it in the origin
	} else if a.block != nil {
		return a.block, false
	}
	u, offset := a.unit, a.number
	if a.form == formLoclistx {
		relative, ok := u.indexed(u.locLists, u.root.locListsBase, offset, u.sizes.offset)
		if !ok {
			return nil, true
		}
		offset = u.root.locListsBase.number + relative
	}
	section := u.locLists
	if u.version < 5 {
		section = u.loc
	}
	u.note(section.Parse(offset, func(c *memory.Cursor) { program = u.findLocation(c, addr) }))
	return program, true
}

// The kinds of entry in .debug_loclists.
const (
	lleEnd = iota
	lleBaseAddressx
	lleStartxEndx
	lleStartxLength
	lleOffsetPair
	lleDefault
	lleBaseAddress
	lleStartEnd
	lleStartLength
	lleViewPair
)

func (u *unit) findLocation(c *memory.Cursor, addr uint64) (fallback []byte) {
	base := u.address(u.root.lowPC)
	for c.Err() == nil {
		kind, start, end := u.locationRange(c)
		switch kind {
		case lleEnd:
			return fallback
		case lleBaseAddress:
			base = start
			continue
		case lleViewPair:
			continue
		case lleOffsetPair:
			start, end = base+start, base+end
		}
		var program []byte
		if u.version < 5 {
			program = c.Bytes(c.Uint(2))
		} else {
			program = c.Bytes(c.ULEB())
		}
		if kind == lleDefault {
			fallback = program
		} else if addr >= start && addr < end {
			return program
		}
	}
	return nil
}

// locationRange reads the head of an entry in any of the three forms of list.
func (u *unit) locationRange(c *memory.Cursor) (kind byte, start, end uint64) {
	if isSplit := u.root.dwoID.present(); u.version < 5 && !isSplit {
		switch start, end = c.Address(), c.Address(); {
		case start == 0 && end == 0:
			return lleEnd, 0, 0
		case start == c.WordMask():
			return lleBaseAddress, end, 0
		}
		return lleOffsetPair, start, end
	}
	switch kind = c.Byte(); kind {
	case lleBaseAddressx:
		return lleBaseAddress, u.addressAt(c.ULEB()), 0
	case lleBaseAddress:
		return kind, c.Address(), 0
	case lleStartxEndx:
		return kind, u.addressAt(c.ULEB()), u.addressAt(c.ULEB())
	case lleStartxLength:
		if start = u.addressAt(c.ULEB()); u.version < 5 {
			return kind, start, start + c.Uint(4)
		}
		return kind, start, start + c.ULEB()
	case lleOffsetPair, lleViewPair:
		return kind, c.ULEB(), c.ULEB()
	case lleStartEnd:
		return kind, c.Address(), c.Address()
	case lleStartLength:
		start = c.Address()
		return kind, start, start + c.ULEB()
	case lleDefault:
		return kind, 0, 0
	}
	return lleEnd, 0, 0
}
