package debuginfo

import (
	"debug/dwarf"

	"corestack/internal/memory"
)

// abbrev is the shape of a group of entries.
type abbrev struct {
	tag         dwarf.Tag
	hasChildren bool
	// hasCode says that the entries have addresses.
	hasCode bool
	// hasVanished says that they are functions which the compiler has left no code of.
	hasVanished bool
	// fixedSize is the size of all the values, or variableSize. Most entries
	// have one, and passing over those is then a single addition.
	fixedSize int
	fields    []field
	// fieldsAt is where they start in the table.
	fieldsAt uint64
}

// maxFields bounds the work for an entry, which may be one byte whatever their number.
const maxFields = 256

type field struct {
	attr     dwarf.Attr
	form     form
	size     int16
	implicit int64
}

// abbrevKey includes the sizes, since units that differ in them may share a table.
type abbrevKey struct {
	offset uint64
	sizes  sizes
}

type abbrevTable struct {
	// Compilers count codes up from 1; those that do not are in sparse.
	dense  []abbrev
	sparse map[uint64]*abbrev
}

func (t *abbrevTable) find(code uint64) *abbrev {
	if code-1 < uint64(len(t.dense)) {
		return &t.dense[code-1]
	}
	return t.sparse[code]
}

func (d *Data) abbrevTable(key abbrevKey) (*abbrevTable, error) {
	// Units share a table with their neighbours or not at all.
	if d.lastAbbrevs != nil && d.lastAbbrevKey == key {
		return d.lastAbbrevs, nil
	}
	var table *abbrevTable
	if err := d.abbrev.ParseInOrder(key.offset, func(c *memory.Cursor) { table = parseAbbrevs(c, key.sizes) }); err != nil {
		return nil, err
	}
	d.lastAbbrevKey, d.lastAbbrevs = key, table
	return table, nil
}

func parseAbbrevs(c *memory.Cursor, s sizes) *abbrevTable {
	table := &abbrevTable{sparse: map[uint64]*abbrev{}}
	var fields []field
	for code := c.ULEB(); code != 0; code = c.ULEB() {
		a := abbrev{tag: dwarf.Tag(c.ULEB()), hasChildren: c.Byte() != 0}
		a.fieldsAt = c.Pos()
		first := len(fields)
		for {
			f := field{attr: dwarf.Attr(c.ULEB()), form: form(c.ULEB())}
			if f.attr == 0 && f.form == 0 {
				break
			} else if len(fields)-first == maxFields {
				return table // an entry of this shape or a later one is then an error
			}
			if f.form == formImplicitConst {
				f.implicit = c.SLEB()
			}
			f.size = int16(f.form.size(s))
			if f.size == variableSize || a.fixedSize == variableSize {
				a.fixedSize = variableSize
			} else {
				a.fixedSize += int(f.size)
			}
			a.hasCode = a.hasCode || f.attr == dwarf.AttrLowpc || f.attr == dwarf.AttrRanges
			fields = append(fields, f)
		}
		a.fields = fields[first:]
		a.hasVanished = a.isVanished()
		if code == uint64(len(table.dense))+1 {
			table.dense = append(table.dense, a)
		} else {
			table.sparse[code] = new(a)
		}
	}
	return table
}

// skip passes over an entry's values.
func (a *abbrev) skip(c *memory.Cursor, s sizes) {
	if a.fixedSize != variableSize {
		c.Skip(uint64(a.fixedSize))
		return
	}
	for i := range a.fields {
		if f := &a.fields[i]; f.size != variableSize {
			c.Skip(uint64(f.size))
		} else {
			f.form.read(c, s)
		}
	}
}
