package cfi

import (
	"errors"
	"fmt"
	"strings"

	"corestack/internal/memory"
)

// cie holds what a group of functions has in common.
type cie struct {
	codeAlign    uint64
	dataAlign    int64
	returnColumn uint64
	encoding     encoding
	// augmented says that each FDE has a block of further data.
	augmented bool
	signal    bool
	program   memory.Cursor
}

// fde describes the code from start to end.
type fde struct {
	*cie
	start, end uint64
	program    memory.Cursor
}

// record is a CIE or an FDE, not yet decoded. Cursors keep section offsets as positions.
type record struct {
	body  memory.Cursor
	next  uint64
	isCIE bool
	cieAt uint64
}

var errEndOfTable = errors.New("end of the table")

func (t *Table) record(offset uint64) (record, error) {
	c := t.layout.Cursor(t.section.Data)
	c.Seek(offset)
	length, offsetSize := c.InitialLength()
	idAt := c.Pos()
	if c.Skip(length); c.Err() != nil {
		return record{}, c.Err()
	}
	if length == 0 {
		return record{}, errEndOfTable
	}
	r := record{next: c.Pos(), body: t.layout.Cursor(t.section.Data[:c.Pos()])}
	r.body.Seek(idAt)
	if t.isEH {
		id := r.body.Uint(4)
		r.isCIE, r.cieAt = id == 0, idAt-id
	} else {
		r.cieAt = r.body.Uint(offsetSize)
		r.isCIE = memory.SignExtend(r.cieAt, 8*offsetSize) == -1
	}
	return r, r.body.Err()
}

func (t *Table) cie(offset uint64) (*cie, error) {
	if known := t.cies[offset]; known != nil {
		return known, nil
	}
	r, err := t.record(offset)
	if err != nil || !r.isCIE {
		return nil, fmt.Errorf("no CIE at %#x", offset)
	}
	c := &r.body
	version, augmentation := c.Byte(), string(c.CString())
	if version >= 4 {
		c.Skip(2) // the sizes of addresses and segments
	}
	parsed := &cie{codeAlign: c.ULEB(), dataAlign: c.SLEB(), signal: strings.Contains(augmentation, "S")}
	if version == 1 {
		parsed.returnColumn = uint64(c.Byte())
	} else {
		parsed.returnColumn = c.ULEB()
	}
	if letters, ok := strings.CutPrefix(augmentation, "z"); ok {
		parsed.augmented = true
		parsed.encoding = addressEncoding(letters, t.layout.Cursor(c.Bytes(c.ULEB())))
	} else if augmentation != "" && augmentation != "S" {
		return nil, fmt.Errorf("unknown CIE augmentation %q", augmentation)
	}
	if c.Err() != nil {
		return nil, c.Err()
	}
	parsed.program = *c
	t.cies[offset] = parsed
	return parsed, nil
}

// addressEncoding finds the operand of R among a CIE's augmentation data.
func addressEncoding(letters string, data memory.Cursor) encoding {
	for _, letter := range letters {
		switch letter {
		case 'R':
			return encoding(data.Byte())
		case 'L':
			data.Skip(1)
		case 'P':
			encoding(data.Byte()).value(&data)
		}
	}
	return absolute
}

func (t *Table) fde(r record) (fde, error) {
	if r.isCIE {
		return fde{}, errors.New("a CIE stands where an FDE should")
	}
	common, err := t.cie(r.cieAt)
	if err != nil {
		return fde{}, err
	}
	c := &r.body
	start := common.encoding.address(c, t.section.Start)
	size := common.encoding.value(c)
	if common.augmented {
		c.Skip(c.ULEB())
	}
	return fde{cie: common, start: start, end: start + size, program: *c}, c.Err()
}

// encoding is a DW_EH_PE value: a format in the low bits, and what it is relative to.
type encoding byte

const (
	absolute     encoding = 0x00
	uleb         encoding = 0x01
	sleb         encoding = 0x09
	signed       encoding = 0x08
	signed4      encoding = 0x0b
	pcRelative   encoding = 0x10
	dataRelative encoding = 0x30
)

func (e encoding) value(c *memory.Cursor) uint64 {
	size := 1 << max(e&7, 1) / 2
	switch format := e & 0x0f; {
	case format == uleb:
		return c.ULEB()
	case format == sleb:
		return uint64(c.SLEB())
	case format&^signed == absolute:
		return c.Address()
	case format&signed != 0:
		return uint64(c.Int(min(size, 8)))
	}
	return c.Uint(min(size, 8))
}

// address reads a pointer from a cursor whose position 0 lies at base.
func (e encoding) address(c *memory.Cursor, base uint64) uint64 {
	var origin uint64
	switch e & 0x70 {
	case pcRelative:
		origin = base + c.Pos()
	case dataRelative:
		origin = base
	}
	return (origin + e.value(c)) & c.WordMask()
}
