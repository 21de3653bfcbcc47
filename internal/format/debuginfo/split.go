package debuginfo

import (
	"cmp"
	"fmt"

	"corestack/internal/format/object"
)

// splitUnit returns the unit that holds a skeleton's entries, in a .dwo or .dwp file; nil if there is none to be had.
func (u *unit) splitUnit() *unit {
	name := u.text(u.root.dwoName)
	var found *unit
	accept := func(file *object.File) bool {
		found = u.findIn(file)
		return found != nil
	}
	if u.companions.Split == nil || !u.companions.Split(name, u.text(u.root.directory), accept) {
		u.note(&MissingError{What: fmt.Sprintf("its split DWARF file %s, with ID %016x,", name, u.splitID())})
		return nil
	}
	// Addresses and lines stay with the skeleton.
	found.addr, found.root.addrBase, found.root.lowPC = u.addr, u.root.addrBase, value{form: formAddr, number: u.address(u.root.lowPC)}
	if found.version < 5 {
		found.ranges, found.rangesBase = u.ranges, u.root.rangesBase.number
	}
	return found
}

// setSplitBases is for a unit in a .dwo file, whose tables in DWARF 5 start just after their headers.
func (u *unit) setSplitBases() {
	const offsetCountSize = 4
	if u.version < 5 {
		return
	}
	header := uint64(2 * u.sizes.offset)
	u.root.strOffsetsBase.number = header
	u.root.rngListsBase.number = header + offsetCountSize
	u.root.locListsBase.number = header + offsetCountSize
}

// splitData prepares to read one section of units in a .dwo file, or one unit's parts of a .dwp file.
func (d *Data) splitData(file *object.File, info *object.Section, parts map[string]*object.Section) *Data {
	split := d.beside(file, func(name string) *object.Section { return cmp.Or(parts[name], file.Section(name+".dwo")) })
	split.info = info
	split.isSplit = true
	return split
}

func (u *unit) splitID() uint64 { return cmp.Or(u.id, u.root.dwoID.number) }

func (u *unit) findIn(file *object.File) *unit {
	parts := map[string]*object.Section{}
	if index := file.Section(".debug_cu_index"); index.Size > 0 {
		if parts = packageParts(file, index, u.splitID()); parts == nil {
			return nil
		}
	}
	infos := file.Sections(".debug_info.dwo") // gcc gives each type unit a section of its own
	if part := parts[".debug_info"]; part != nil {
		infos = []*object.Section{part}
	}
	for _, info := range infos {
		d := u.splitData(file, info, parts)
		for offset := range d.unitOffsets {
			if split := d.loadUnit(offset); split != nil && split.splitID() == u.splitID() && !split.isType() {
				return split
			}
		}
	}
	return nil
}

// packageParts returns the pieces of a .dwp file's sections that belong to one unit; nil if it is not there.
func packageParts(file *object.File, index *object.Section, id uint64) map[string]*object.Section {
	data, _ := index.Bytes() // without them, nothing is found
	c := file.Cursor(data)
	// Version 2 is a word, and version 5 half of one.
	names := map[uint64]string{1: ".debug_info", 2: ".debug_types", 3: ".debug_abbrev", 5: ".debug_loc", 6: ".debug_str_offsets"}
	if c.Uint(4) != 2 {
		names[5], names[8] = ".debug_loclists", ".debug_rnglists"
	}
	columns, units, slots := c.Uint(4), c.Uint(4), c.Uint(4)
	field := func(at uint64, size int) uint64 { return file.UintAt(data, at, size) }
	const headerSize = 16
	tableAt := headerSize + 12*slots
	// The slots are a hash table, whose size is a power of two.
	mask := slots - 1
	stride := id>>32 | 1
	for probe := range min(slots, c.Len()/8) {
		slot := (id + probe*stride) & mask
		row := field(headerSize+8*slots+4*slot, 4)
		if row == 0 {
			break
		}
		if field(headerSize+8*slot, 8) != id {
			continue
		}
		parts := map[string]*object.Section{}
		for column := range min(columns, c.Len()/4) {
			if name := names[field(tableAt+4*column, 4)]; name != "" {
				parts[name] = file.Section(name+".dwo").Part(field(tableAt+4*(row*columns+column), 4), field(tableAt+4*((units+row)*columns+column), 4))
			}
		}
		return parts
	}
	return nil
}
