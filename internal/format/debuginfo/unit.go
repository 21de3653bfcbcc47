package debuginfo

import (
	"debug/dwarf"
	"errors"
	"fmt"
	"slices"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/memory"
)

// unit is one unit of .debug_info. Positions in it count from its first byte.
type unit struct {
	*Data
	offset    uint64
	data      []byte
	version   uint64
	sizes     sizes
	abbrevs   *abbrevTable
	abbrevsAt uint64
	// typeAt is where a type unit has its type. It is zero for any other unit.
	typeAt uint64
	// id pairs a skeleton with its split unit, which in DWARF 4 adds rangesBase to the offsets of its ranges.
	// For a type unit, it is the signature.
	id, rangesBase uint64
	rootAt         uint64
	root           entry
	// holder is the answer of entriesHolder for a skeleton, once it has been asked.
	holder *unit
	// scopes lists the entries that qualify the names inside them, once the unit is skimmed.
	scopes  []scope
	skimmed bool
	// vanished has the positions of the functions that have no code left, once it is skimmed.
	vanished []uint64
	// hasTypes is nil until that has been asked.
	hasTypes *bool
	// described has the calls that have been described, by position.
	described map[uint64]described
}

// The unit types of DWARF 5 whose headers have more fields.
const (
	unitType         = 2
	unitSkeleton     = 4
	unitSplitCompile = 5
	unitSplitType    = 6
)

// loadUnit reads the header and root of the unit at offset; nil if it is damaged.
func (d *Data) loadUnit(offset uint64) *unit {
	data, err := d.info.Record(offset)
	if err != nil {
		d.note(err)
		return nil
	}
	u := &unit{Data: d, offset: offset, data: data}
	err = u.parseHeader()
	if err == nil {
		u.abbrevs, err = u.abbrevTable(abbrevKey{offset: u.abbrevsAt, sizes: u.sizes})
	}
	if err != nil {
		u.fault(0, err)
		return nil
	}
	var ok bool
	if u.root, _, ok = u.entryAt(u.rootAt); !ok {
		return nil
	}
	if d.isSplit {
		u.setSplitBases()
	}
	return u
}

func (u *unit) parseHeader() error {
	c := u.layout.Cursor(u.data)
	_, u.sizes.offset = c.InitialLength()
	switch u.version = c.Uint(2); u.version {
	case 2, 3, 4:
		u.abbrevsAt, u.sizes.address = c.Uint(u.sizes.offset), int(c.Byte())
		if u.holdsOnlyTypes {
			u.parseTypeHeader(&c)
		}
	case 5:
		kind := c.Byte()
		u.sizes.address, u.abbrevsAt = int(c.Byte()), c.Uint(u.sizes.offset)
		switch kind {
		case unitSkeleton, unitSplitCompile:
			u.id = c.Uint(8)
		case unitType, unitSplitType:
			u.parseTypeHeader(&c)
		}
	default:
		return fmt.Errorf("unknown DWARF version %d", u.version)
	}
	if u.sizes.address != u.layout.WordSize {
		return fmt.Errorf("addresses of %d bytes", u.sizes.address)
	}
	if u.sizes.refAddr = u.sizes.offset; u.version == 2 {
		u.sizes.refAddr = u.sizes.address
	}
	u.rootAt = c.Pos()
	return nil
}

func (u *unit) parseTypeHeader(c *memory.Cursor) {
	u.id = c.Uint(8)
	u.typeAt = c.Uint(u.sizes.offset)
}

func (u *unit) isType() bool { return u.typeAt != 0 }

func (u *unit) fault(pos uint64, err error) {
	u.note(fmt.Errorf(".debug_info at %#x: %w", u.offset+pos, err))
}

func (u *unit) cursorAt(pos uint64) memory.Cursor {
	c := u.layout.Cursor(u.data)
	c.Seek(pos)
	return c
}

var errBadEntry = errors.New("an entry cannot be decoded")

func (u *unit) entryAt(pos uint64) (entry, dwarf.Tag, bool) {
	c := u.cursorAt(pos)
	if a := u.abbrevs.find(c.ULEB()); a != nil {
		if e := a.read(&c, u.sizes); c.Err() == nil {
			return e, a.tag, true
		}
	}
	u.fault(pos, errBadEntry)
	return entry{}, 0, false
}

// follow returns the unit and position that a reference points at; nil if it cannot.
func (u *unit) follow(ref value) (*unit, uint64) {
	switch {
	case ref.form.isInUnit():
		return u, ref.number
	case ref.form == formRefAddr && ref.number-u.offset < uint64(len(u.data)):
		return u, ref.number - u.offset
	case ref.form == formRefAddr:
		if other := u.unitHolding(ref.number); other != nil {
			return other, ref.number - other.offset
		}
	case ref.form == formRefSig8:
		if other := u.typeUnits().find(ref.number); other != nil {
			return other, other.typeAt
		}
	case ref.form.isSupplementary() && u.supplementary() != nil:
		if other := u.shared.unitHolding(ref.number); other != nil {
			return other, ref.number - other.offset
		}
	}
	return nil, 0
}

// unitHolding finds the unit around an offset, by following the units' lengths as far as it.
func (d *Data) unitHolding(offset uint64) *unit {
	for last := d.unitStarts[len(d.unitStarts)-1]; last <= offset; {
		var ok bool
		if last, ok = d.unitEnd(last); !ok {
			return nil
		}
		d.unitStarts = append(d.unitStarts, last)
	}
	next, _ := slices.BinarySearch(d.unitStarts, offset+1)
	return d.keptUnit(d.unitStarts[next-1])
}

// keptUnit is loadUnit for one that may be wanted again.
func (d *Data) keptUnit(offset uint64) *unit {
	if _, loaded := d.referenced[offset]; !loaded {
		d.referenced[offset] = d.loadUnit(offset)
	}
	return d.referenced[offset]
}

// text returns a string attribute; empty if it is absent or cannot be read.
func (u *unit) text(v value) string {
	switch {
	case v.form == formString:
		return object.NameAt(u.data, v.number)
	case v.form == formStrp:
		return u.textIn(u.str, v.number)
	case v.form == formLineStrp:
		return u.textIn(u.lineStr, v.number)
	case v.form.isStringIndex():
		if offset, ok := u.indexed(u.strOffsets, u.root.strOffsetsBase, v.number, u.sizes.offset); ok {
			return u.textIn(u.str, offset)
		}
	case v.form.isSupplementary() && u.supplementary() != nil:
		return u.textIn(u.shared.str, v.number)
	}
	return ""
}

func (u *unit) textIn(section *object.Section, offset uint64) string {
	var text []byte
	u.note(section.Parse(offset, func(c *memory.Cursor) { text = c.CString() }))
	return string(elfraw.Slice(text, 0, object.MaxNameLength))
}

// indexed reads one element of the unit's table in a section.
func (u *unit) indexed(section *object.Section, base value, index uint64, size int) (element uint64, ok bool) {
	err := section.Parse(base.number+index*uint64(size), func(c *memory.Cursor) { element = c.Uint(size) })
	u.note(err)
	return element, err == nil
}

// address returns an address attribute; 0 if it is absent or cannot be read.
func (u *unit) address(v value) uint64 {
	if v.form.isAddressIndex() {
		return u.addressAt(v.number)
	}
	return v.number
}

func (u *unit) addressAt(index uint64) uint64 {
	addr, _ := u.indexed(u.addr, u.root.addrBase, index, u.sizes.address)
	return addr
}
