// Package memory reads a target's bytes, with bounds and byte order.
package memory

import (
	"errors"
)

// The reasons why an address cannot be read. Missing memory is never zeros.
var (
	ErrUnmapped  = errors.New("not mapped")
	ErrNotDumped = errors.New("not in the dump")
	ErrTruncated = errors.New("in the part of the dump that is cut off")
)

// Reader is the address space of a dead process.
type Reader interface {
	// Read fills all of p from addr, or fails.
	Read(p []byte, addr uint64) error
}

// Layout is how a target stores an address-sized integer.
type Layout struct {
	Order    Order
	WordSize int // 4 or 8
}

// Word decodes the index'th word of b.
func (l Layout) Word(b []byte, index int) uint64 {
	if l.WordSize == 4 {
		return uint64(l.Order.Uint32(b[4*index:]))
	}
	return l.Order.Uint64(b[8*index:])
}

// PutWord encodes a word at the start of b.
func (l Layout) PutWord(b []byte, value uint64) {
	if l.WordSize == 4 {
		l.Order.Standard().PutUint32(b, uint32(value))
	} else {
		l.Order.Standard().PutUint64(b, value)
	}
}

// UintAt decodes the unsigned integer of this size at an offset in data; zero if data ends before it does.
func (l Layout) UintAt(data []byte, offset uint64, size int) uint64 {
	c := l.Cursor(data)
	c.Seek(offset)
	return c.Uint(size)
}

// WordMask has every bit of a word set.
func (l Layout) WordMask() uint64 { return ^uint64(0) >> (64 - 8*l.WordSize) }

// Offset returns addr+delta, and false if that leaves the address space.
func (l Layout) Offset(addr uint64, delta int64) (uint64, bool) {
	sum := addr + uint64(delta)
	return sum, (sum < addr) == (delta < 0) && sum <= l.WordMask()
}

// Words reads whole words without allocating. It is not safe for concurrent use.
type Words struct {
	Layout
	Reader
	// Patches hold words that belong in memory, but never got there.
	Patches []Block
	scratch [8]byte
}

// At returns the word at addr+delta.
func (w *Words) At(addr uint64, delta int64) (uint64, error) {
	addr, ok := w.Offset(addr, delta)
	if !ok {
		return 0, ErrUnmapped
	}
	for _, patch := range w.Patches {
		if data := patch.From(addr); len(data) >= w.WordSize {
			return w.Word(data, 0), nil
		}
	}
	buf := w.scratch[:w.WordSize]
	if err := w.Read(buf, addr); err != nil {
		return 0, err
	}
	return w.Word(buf, 0), nil
}

// Field returns the index'th word of a record, or zero if that cannot be read. It serves where zero fails the checks that follow.
func (w *Words) Field(record uint64, index int) uint64 {
	value, _ := w.At(record, int64(index*w.WordSize))
	return value
}

// CString returns up to limit bytes of the text at addr, and whether its end was reached.
func CString(r Reader, addr uint64, limit int) (text string, whole bool) {
	var read []byte
	for next := make([]byte, 1); len(read) < limit && r.Read(next, addr+uint64(len(read))) == nil; read = append(read, next[0]) {
		if next[0] == 0 {
			return string(read), true
		}
	}
	return string(read), false
}

// Path returns the file name at addr, or nothing if its end cannot be read.
func Path(r Reader, addr uint64) string {
	const maxPath = 4096
	if text, whole := CString(r, addr, maxPath); whole {
		return text
	}
	return ""
}

// Block is a Reader over one run of bytes.
type Block struct {
	Start uint64
	Data  []byte
}

// Read implements Reader.
func (b Block) Read(p []byte, addr uint64) error {
	data := b.From(addr)
	if len(data) < len(p) {
		return ErrUnmapped
	}
	copy(p, data)
	return nil
}

// From returns the bytes from addr to the block's end; none if addr is outside it.
func (b Block) From(addr uint64) []byte {
	if addr < b.Start || addr-b.Start >= uint64(len(b.Data)) {
		return nil
	}
	return b.Data[addr-b.Start:]
}

// Overwrite copies into b the part of patch that lies at its addresses.
func (b Block) Overwrite(patch Block) {
	start := max(b.Start, patch.Start)
	copy(b.From(start), patch.From(start))
}
