package debuginfo

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/go-delve/delve/pkg/dwarf/reader"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
)

// Entry is a debugging information entry, with where each of its parts is stored.
type Entry struct {
	Tag    Name
	File   *object.File
	Offset uint64
	// FixedSize is that of the values of every entry with this abbreviation; negative if they differ.
	FixedSize  int
	Attributes []Attribute
}

// Attribute is one of an Entry's.
type Attribute struct {
	Name, Form Name
	Value      string
	// NameAt and FormAt are in the abbreviations.
	NameAt, FormAt     uint64
	ValueSection       string
	ValueAt, ValueSize uint64
}

// Describe returns the unit, function and inlined calls that cover addr, outermost first. A split unit follows its skeleton.
func (d *Data) Describe(addr uint64) ([]Entry, error) {
	var entries []Entry
	d.visitUnits([]query{{addr: addr, place: &Place{}}}, func(u *unit, queries []query) {
		entries = append(entries, u.describe(u.rootAt))
		if holder := u.entriesHolder(); holder != u {
			u, entries = holder, append(entries, holder.describe(holder.rootAt))
		}
		if pos := u.functionsOf(queries)[0].pos; pos != 0 {
			entries = append(entries, u.describe(pos))
			for _, inlined := range slices.Backward(reader.InlineStack(u.bodyOf(pos).inlined, addr)) {
				entries = append(entries, u.describe(uint64(inlined.Offset)))
			}
		}
	})
	return entries, *d.damage
}

// describe reads the entry at pos, which has been read before.
func (u *unit) describe(pos uint64) Entry {
	c := u.cursorAt(pos)
	a := u.abbrevs.find(c.ULEB())
	e := Entry{Tag: tagName(a.tag), File: u.file, Offset: u.info.Origin + u.offset + pos, FixedSize: a.fixedSize}
	abbrevsAt := u.abbrevsAt + a.fieldsAt
	data, _ := u.abbrev.Bytes() // as far as this table, they have been read too
	spec := u.layout.Cursor(elfraw.Slice(data, abbrevsAt, u.abbrev.Size))
	inAbbrevs := func() uint64 { return u.abbrev.Origin + abbrevsAt + spec.Pos() }
	for _, f := range a.fields {
		attribute := Attribute{Name: attrName(f.attr), NameAt: inAbbrevs()}
		spec.ULEB()
		attribute.FormAt = inAbbrevs()
		spec.ULEB()
		start := c.Pos()
		v := f.form.read(&c, u.sizes)
		attribute.ValueSection, attribute.ValueAt, attribute.ValueSize = u.info.Name, u.info.Origin+u.offset+start, c.Pos()-start
		if f.form == formImplicitConst {
			attribute.ValueSection, attribute.ValueAt = u.abbrev.Name, inAbbrevs()
			v.number = uint64(spec.SLEB())
			attribute.ValueSize = inAbbrevs() - attribute.ValueAt
		}
		attribute.Form, attribute.Value = f.form.name(), u.spell(v, u.data[start:c.Pos()])
		e.Attributes = append(e.Attributes, attribute)
	}
	return e
}

// spell gives a value as what it stands for: a string's text, an address, the section offset of what is referred to.
func (u *unit) spell(v value, stored []byte) string {
	switch f := v.form; {
	case f == formString, f == formStrp, f == formLineStrp, f == formStrpSup, f == formGNUStrpAlt, f.isStringIndex():
		return u.text(v)
	case f == formAddr, f.isAddressIndex():
		return fmt.Sprintf("%#x", u.address(v))
	case f >= formRef1 && f <= formRefUdata:
		return fmt.Sprintf("%#x", u.info.Origin+u.offset+v.number)
	case f == formRefAddr, f == formSecOffset, f == formRefSig8, f.isSupplementary():
		return fmt.Sprintf("%#x", v.number)
	case f == formFlagPresent:
		return "1"
	case f == formSdata, f == formImplicitConst:
		return strconv.FormatInt(int64(v.number), 10)
	case f == formExprloc, f == formBlock, f == formBlock1, f == formBlock2, f == formBlock4, f == formData16:
		return fmt.Sprintf("% x", stored)
	}
	return strconv.FormatUint(v.number, 10)
}
