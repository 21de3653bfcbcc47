package debuginfo

import (
	"maps"
	"slices"

	"corestack/internal/format/object"
)

// With -fdebug-types-section, each type is in a unit of its own, and is referred to by that unit's signature.

// typeUnits finds those of one file.
type typeUnits struct {
	owner *Data
	// sections are all that may hold some. A .dwp file has an index instead.
	sections []*Data
	index    *object.Section
	places   map[uint64]unitPlace
}

// unitPlace is where a unit starts.
type unitPlace struct {
	section *Data
	offset  uint64
}

// root returns that of the unit which holds the entries.
func (p unitPlace) root() Node {
	u := p.section.keptUnit(p.offset)
	if u == nil {
		return Node{}
	}
	return u.entriesHolder().rootNode()
}

// typeUnits reads the headers of all units when it is first called.
func (d *Data) typeUnits() *typeUnits {
	if d.signatures != nil {
		return d.signatures
	}
	t := &typeUnits{owner: d, places: map[uint64]unitPlace{}}
	d.signatures = t
	if d.isSplit && d.file.Section(".debug_tu_index").Size > 0 {
		t.index = d.file.Section(".debug_tu_index")
		return t
	}
	t.sections = d.sectionsOfUnits()
	for _, section := range t.sections {
		t.add(section)
	}
	return t
}

// sectionsOfUnits returns one Data for each. In a .dwo file, gcc gives every type unit a section of its own.
func (d *Data) sectionsOfUnits() (sections []*Data) {
	if !d.isSplit {
		types := d.beside(d.file, d.section)
		types.info = d.section(".debug_types")
		return []*Data{d, types.asDebugTypes()}
	}
	for _, info := range d.file.Sections(".debug_info.dwo") {
		sections = append(sections, d.splitData(d.file, info, nil))
	}
	for _, info := range d.file.Sections(".debug_types.dwo") {
		sections = append(sections, d.splitData(d.file, info, nil).asDebugTypes())
	}
	return sections
}

// asDebugTypes notes that d's units have the headers of .debug_types, and returns d.
func (d *Data) asDebugTypes() *Data {
	d.holdsOnlyTypes = true
	return d
}

// add notes the type units in one section.
func (t *typeUnits) add(section *Data) {
	const longestHeader = 40
	section.signatures = t
	for offset := range section.unitOffsets {
		header, _ := section.info.Extract(offset, longestHeader) // without it, the unit is no type's
		u := unit{Data: section, offset: offset, data: header}
		if u.parseHeader() == nil && u.isType() {
			t.places[u.id] = unitPlace{section: section, offset: offset}
		}
	}
}

// find returns nil if no unit has the signature.
func (t *typeUnits) find(signature uint64) *unit {
	if _, isKnown := t.places[signature]; !isKnown && t.index != nil {
		t.addFromPackage(signature)
	}
	place, isKnown := t.places[signature]
	if !isKnown {
		return nil
	}
	return place.section.keptUnit(place.offset)
}

// signatures returns them all, in order.
func (t *typeUnits) signatures() []uint64 {
	if t.index == nil {
		return slices.Sorted(maps.Keys(t.places))
	}
	const slotCountAt, signatureSize = 12, 8
	data, _ := t.index.Bytes() // without them, there are none
	c := t.owner.file.Cursor(data)
	c.Seek(slotCountAt)
	var signatures []uint64
	for range min(c.Uint(4), c.Len()/signatureSize) {
		if signature := c.Uint(signatureSize); signature != 0 {
			signatures = append(signatures, signature)
		}
	}
	return signatures
}

func (t *typeUnits) addFromPackage(signature uint64) {
	file := t.owner.file
	parts := packageParts(file, t.index, signature)
	if info := parts[".debug_info"]; info != nil {
		t.add(t.owner.splitData(file, info, parts))
	}
	if info := parts[".debug_types"]; info != nil {
		t.add(t.owner.splitData(file, info, parts).asDebugTypes())
	}
}
