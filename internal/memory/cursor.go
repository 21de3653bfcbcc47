package memory

import (
	"bytes"
	"errors"
)

// ErrShort reports a record that runs past the bytes that hold it.
var ErrShort = errors.New("record runs past the end of its data")

// Cursor decodes a record field by field. After an overrun every read gives
// zero and Err reports it, so that a parser checks once, not at each field.
type Cursor struct {
	Layout
	data    []byte
	pos     int
	overran bool
}

// Cursor starts decoding at the beginning of data.
func (l Layout) Cursor(data []byte) Cursor { return Cursor{Layout: l, data: data} }

// Err returns ErrShort if any read has overrun.
func (c *Cursor) Err() error {
	if c.overran {
		return ErrShort
	}
	return nil
}

// Pos is the offset of the next byte.
func (c *Cursor) Pos() uint64 { return uint64(c.pos) }

// Len is the number of bytes left.
func (c *Cursor) Len() uint64 { return uint64(len(c.data) - c.pos) }

// Rest returns the bytes left, without consuming them.
func (c *Cursor) Rest() []byte { return c.data[c.pos:] }

// Seek moves to an offset from the beginning.
func (c *Cursor) Seek(pos uint64) {
	if pos > uint64(len(c.data)) || c.overran {
		c.overrun()
		return
	}
	c.pos = int(pos)
}

// Skip passes over n bytes.
func (c *Cursor) Skip(n uint64) {
	if n > c.Len() {
		c.overrun()
		return
	}
	c.pos += int(n)
}

func (c *Cursor) overrun() { c.pos, c.overran = len(c.data), true }

// Bytes returns the next n bytes, or nil.
func (c *Cursor) Bytes(n uint64) []byte {
	start := c.pos
	if c.Skip(n); c.overran {
		return nil
	}
	return c.data[start:c.pos]
}

// Byte reads one byte.
func (c *Cursor) Byte() byte {
	if c.pos >= len(c.data) {
		c.overran = true
		return 0
	}
	c.pos++
	return c.data[c.pos-1]
}

// Uint reads an unsigned integer of up to eight bytes.
func (c *Cursor) Uint(size int) uint64 {
	b := c.Bytes(uint64(size))
	switch len(b) {
	case 2:
		return uint64(c.Order.Uint16(b))
	case 4:
		return uint64(c.Order.Uint32(b))
	case 8:
		return c.Order.Uint64(b)
	}
	var value uint64
	for i := range b {
		if c.Order == LittleEndian {
			i = len(b) - 1 - i
		}
		value = value<<8 | uint64(b[i])
	}
	return value
}

// Int reads a signed integer of up to eight bytes.
func (c *Cursor) Int(size int) int64 { return SignExtend(c.Uint(size), 8*size) }

// Address reads one word.
func (c *Cursor) Address() uint64 { return c.Uint(c.WordSize) }

// ULEB reads an unsigned LEB128 number.
func (c *Cursor) ULEB() uint64 {
	if c.pos < len(c.data) && c.data[c.pos] < 0x80 {
		c.pos++
		return uint64(c.data[c.pos-1])
	}
	value, _ := c.leb()
	return value
}

// SLEB reads a signed LEB128 number.
func (c *Cursor) SLEB() int64 {
	value, bits := c.leb()
	return SignExtend(value, min(bits, 64))
}

func (c *Cursor) leb() (value uint64, bits int) {
	for {
		b := c.Byte()
		value |= uint64(b&0x7f) << bits
		if bits += 7; b < 0x80 {
			return value, bits
		}
	}
}

// CString reads up to and including a NUL, and returns what precedes it.
func (c *Cursor) CString() []byte {
	text, _, found := bytes.Cut(c.Rest(), []byte{0})
	if !found {
		c.overrun()
		return nil
	}
	c.pos += len(text) + 1
	return text
}

// InitialLength reads the length that opens a DWARF record. Its form also
// tells the size of the offsets inside the record, 4 or 8.
func (c *Cursor) InitialLength() (length uint64, offsetSize int) {
	if length = c.Uint(4); length == 0xffffffff {
		return c.Uint(8), 8
	}
	return length, 4
}

// SignExtend treats the low bits of value as a two's complement number.
func SignExtend(value uint64, bits int) int64 {
	return int64(value<<(64-bits)) >> (64 - bits)
}

// Text returns a NUL-padded field as a string.
func Text(field []byte) string {
	text, _, _ := bytes.Cut(field, []byte{0})
	return string(text)
}
