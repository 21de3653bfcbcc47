// Package mvs decodes what z/OS itself keeps about a task: PSWs, saved registers and completion codes.
package mvs

import (
	"encoding/binary"

	"corestack/internal/ebcdic"
	"corestack/internal/memory"
)

// PageSize is the unit in which storage is dumped.
const PageSize = 4096

// PSASize is that of the prefixed save area, which lies at address zero.
const PSASize = 2 * PageSize

// Storage reads control blocks field by field, since a block can end in a page
// that is not dumped. It is not safe for concurrent use.
type Storage struct {
	memory.Reader
	Text *ebcdic.Table
	// scratch saves an allocation for each integer that is read.
	scratch [8]byte
}

// Uint reads an unsigned integer of up to eight bytes.
func (s *Storage) Uint(addr uint64, size int) (uint64, error) {
	s.scratch = [8]byte{}
	if err := s.Read(s.scratch[8-size:], addr); err != nil {
		return 0, err
	}
	return binary.BigEndian.Uint64(s.scratch[:]), nil
}

// Field reads an integer of a block. It returns zero if the block's address is null
// or the field is not dumped, so it suits only fields in which zero means "none".
func (s *Storage) Field(block, offset uint64, size int) uint64 {
	if block == 0 {
		return 0
	}
	value, _ := s.Uint(block+offset, size)
	return value
}

// Pointer reads a Field that holds a 31-bit address.
func (s *Storage) Pointer(block, offset uint64) uint64 {
	return Mode31.Address(s.Field(block, offset, 4))
}

// Address reads a Field that holds an address of a program in this mode.
func (s *Storage) Address(mode Mode, block, offset uint64) uint64 {
	return mode.Address(s.Field(block, offset, mode.WordSize()))
}

// Relative reads a Field that holds a signed 4-byte distance, and adds it to origin. It returns zero if the distance is zero.
func (s *Storage) Relative(origin, block, offset uint64) uint64 {
	distance := int32(s.Field(block, offset, 4))
	if distance == 0 {
		return 0
	}
	return origin + uint64(distance)
}

// Holds reports whether these bytes are at addr.
func (s *Storage) Holds(addr uint64, want string) bool {
	data := make([]byte, len(want))
	return s.Read(data, addr) == nil && string(data) == want
}

// Is reports whether a block has its eyecatcher: this text, in EBCDIC, at this offset.
func (s *Storage) Is(block, offset uint64, eyecatcher string) bool {
	return block != 0 && s.Holds(block+offset, ebcdic.Eyecatcher(eyecatcher))
}

// Dumped reports whether the byte at addr can be read.
func (s *Storage) Dumped(addr uint64) bool { return s.Read(s.scratch[:1], addr) == nil }

// Name returns text without its padding, or nothing if it is not dumped or not printable.
func (s *Storage) Name(addr, size uint64) string {
	data := make([]byte, size)
	if addr == 0 || s.Read(data, addr) != nil {
		return ""
	}
	return s.Text.Field(data)
}

// CountedName returns the Name that follows its two-byte length.
func (s *Storage) CountedName(addr uint64) string {
	const lengthSize = 2
	length := s.Field(addr, 0, lengthSize)
	return s.Name(addr+lengthSize, length)
}
