// Package elfraw decodes single ELF structures, for the places where debug/elf
// cannot be used: cut cores, cores of more than 65,535 segments, and the first
// page of a file as a core holds it.
package elfraw

import (
	"bytes"
	"debug/elf"
	"errors"
	"slices"

	"corestack/internal/memory"
)

// MaxHeaderSize is the size of a 64-bit file header.
const MaxHeaderSize = 64

// Why a file header cannot be decoded, besides memory.ErrShort.
var (
	ErrNotELF    = errors.New("not an ELF file")
	ErrBadHeader = errors.New("its ELF header is damaged")
)

// Header is an ELF file header.
type Header struct {
	memory.Layout
	Type                       elf.Type
	Machine                    elf.Machine
	Flags                      uint32
	Entry                      uint64
	SegmentsAt                 uint64
	SectionsAt                 uint64
	SegmentCount, SectionCount uint64
	// SectionStride is the distance between section headers, and NamesSection the one that holds their names.
	SectionStride, NamesSection uint64
	// Size is the header's own.
	Size uint64
}

// ParseHeader decodes the header at the start of data.
func ParseHeader(data []byte) (Header, error) {
	if !bytes.HasPrefix(data, []byte(elf.ELFMAG)) {
		return Header{}, ErrNotELF
	}
	if len(data) < elf.EI_NIDENT {
		return Header{}, memory.ErrShort
	}
	var h Header
	switch elf.Class(data[elf.EI_CLASS]) {
	case elf.ELFCLASS32:
		h.WordSize = 4
	case elf.ELFCLASS64:
		h.WordSize = 8
	default:
		return Header{}, ErrBadHeader
	}
	switch elf.Data(data[elf.EI_DATA]) {
	case elf.ELFDATA2LSB:
		h.Order = memory.LittleEndian
	case elf.ELFDATA2MSB:
		h.Order = memory.BigEndian
	default:
		return Header{}, ErrBadHeader
	}
	c := h.Cursor(data)
	c.Skip(elf.EI_NIDENT)
	h.Type, h.Machine = elf.Type(c.Uint(2)), elf.Machine(c.Uint(2))
	c.Skip(4) // version
	h.Entry, h.SegmentsAt, h.SectionsAt = c.Address()&h.AddressMask(), c.Address(), c.Address()
	h.Flags = uint32(c.Uint(4))
	c.Skip(2) // header size
	segmentSize := c.Uint(2)
	h.SegmentCount = c.Uint(2)
	h.SectionStride, h.SectionCount, h.NamesSection = c.Uint(2), c.Uint(2), c.Uint(2)
	h.Size = c.Pos()
	if c.Err() == nil && h.SegmentCount > 0 && segmentSize != h.SegmentSize() {
		return Header{}, ErrBadHeader
	}
	return h, c.Err()
}

// AddressMask clears the bit by which Arm's files mark a function as Thumb code.
func (h Header) AddressMask() uint64 {
	if h.Machine == elf.EM_ARM {
		return ^uint64(1)
	}
	return ^uint64(0)
}

// SegmentSize is the size of one program header.
func (h Header) SegmentSize() uint64 {
	if h.WordSize == 4 {
		return 32
	}
	return 56
}

// Segment decodes one program header from SegmentSize bytes.
func (h Header) Segment(data []byte) elf.ProgHeader {
	p := elf.ProgHeader{Type: elf.ProgType(h.Order.Uint32(data))}
	p.Off, p.Vaddr = h.Word(data, 1), h.Word(data, 2)
	p.Filesz, p.Memsz = h.Word(data, 4), h.Word(data, 5)
	if h.WordSize == 4 {
		p.Flags, p.Align = elf.ProgFlag(h.Word(data, 6)), h.Word(data, 7)
	} else {
		p.Flags, p.Align = elf.ProgFlag(h.Order.Uint32(data[4:])), h.Word(data, 6)
	}
	return p
}

// SectionSize is the size of one section header.
func (h Header) SectionSize() uint64 { return uint64(16 + 6*h.WordSize) }

// Section decodes a section header, less its name. What data lacks of it is zero.
func (h Header) Section(data []byte) elf.SectionHeader {
	c := h.Cursor(data)
	c.Skip(4)
	return elf.SectionHeader{
		Type: elf.SectionType(c.Uint(4)), Flags: elf.SectionFlag(c.Address()), Addr: c.Address(), Offset: c.Address(), Size: c.Address(),
		Link: uint32(c.Uint(4)), Info: uint32(c.Uint(4)),
	}
}

// Segments decodes the program headers that lie within image, the start of a file.
func (h Header) Segments(image []byte) []elf.ProgHeader {
	var segments []elf.ProgHeader
	c := h.Cursor(image)
	c.Seek(h.SegmentsAt)
	for range h.SegmentCount {
		data := c.Bytes(h.SegmentSize())
		if data == nil {
			break
		}
		segments = append(segments, h.Segment(data))
	}
	return segments
}

// Span returns the addresses that a file's segments are linked for, from that of its first byte.
func Span(segments []elf.ProgHeader) (start, end uint64) {
	for _, segment := range slices.Backward(segments) {
		if segment.Type == elf.PT_LOAD {
			start, end = segment.Vaddr-segment.Off, max(end, segment.Vaddr+segment.Memsz)
		}
	}
	return start, end
}

// Find returns the first segment of a type.
func Find(segments []elf.ProgHeader, kind elf.ProgType) (elf.ProgHeader, bool) {
	if i := slices.IndexFunc(segments, func(p elf.ProgHeader) bool { return p.Type == kind }); i >= 0 {
		return segments[i], true
	}
	return elf.ProgHeader{}, false
}

// Slice returns the part of data[offset:offset+size] that exists.
func Slice(data []byte, offset, size uint64) []byte {
	data = data[min(offset, uint64(len(data))):]
	return data[:min(size, uint64(len(data)))]
}
