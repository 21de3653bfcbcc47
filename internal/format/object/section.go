package object

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
)

const (
	// maxInflated bounds the memory that one compressed section may hold.
	maxInflated = 1 << 30
	// Beyond smallSection, one may expand only maxRatio times, so that a small file cannot cost much. DWARF expands about five times.
	smallSection, maxRatio = 64 << 20, 200
	// inflateStep keeps small reads from costing a call into the decoder each.
	inflateStep    = 16 << 10
	zlibHeaderSize = 2
)

// Section gives a section's contents, inflating no further than it is asked to.
// The zero Section is an absent one. It is not safe for concurrent use.
type Section struct {
	Name string
	Addr uint64
	// Size is that of the contents, once inflated.
	Size uint64
	// Origin is where they start in the whole section, if this is a Part of one.
	Origin uint64

	layout   memory.Layout
	pages    residence
	deflated []byte
	isZstd   bool
	err      error
	// prefix is the contents so far; all of them if the section is not compressed.
	prefix       []byte
	prefixStream io.Reader
	// window is what Extract last returned, and ends where its stream stands.
	window       memory.Block
	windowStream io.Reader
}

// NewSection returns an uncompressed section that holds data.
func NewSection(name string, layout memory.Layout, data []byte) *Section {
	return &Section{Name: name, Size: uint64(len(data)), layout: layout, prefix: data}
}

// Section returns the section of this name, with Size 0 if there is none.
func (f *File) Section(name string) *Section {
	header := f.elf.Section(name)
	if header == nil {
		header = f.elf.Section(strings.Replace(name, ".debug_", ".zdebug_", 1))
	}
	if header == nil {
		return NewSection(name, f.Layout, nil)
	}
	return f.section(name, header)
}

// Sections returns all those of this name.
func (f *File) Sections(name string) (sections []*Section) {
	for _, header := range f.elf.Sections {
		if header.Name == name {
			sections = append(sections, f.section(name, header))
		}
	}
	return sections
}

// Part returns some of a section as one of its own; as much of it as can be read.
func (s *Section) Part(offset, size uint64) *Section {
	data, _ := s.from(offset, size)
	part := NewSection(s.Name, s.layout, elfraw.Slice(data, 0, size))
	part.Origin = offset
	return part
}

// IsCompressed reports whether offsets in the contents are not those in the file.
func (s *Section) IsCompressed() bool { return s.deflated != nil }

func (f *File) section(name string, header *elf.Section) *Section {
	stored := f.stored(header)
	s := NewSection(name, f.Layout, stored)
	s.Addr, s.pages = header.Addr, residence{mapped: f.mapped, start: f.offset + header.Offset}
	switch c := f.Cursor(stored); {
	case header.Flags&elf.SHF_COMPRESSED != 0:
		method := elf.CompressionType(c.Uint(4))
		c.Seek(uint64(3 * f.WordSize))
		s.isZstd = method == elf.COMPRESS_ZSTD
		if s.setDeflated(c.Rest(), header.Size); method != elf.COMPRESS_ZLIB && !s.isZstd {
			s.err = fmt.Errorf("%s: %v is not supported; recompress it with objcopy --compress-debug-sections=zlib", name, method)
		}
	case header.Name != name && len(stored) >= 12: // "ZLIB" and a big-endian size
		s.setDeflated(stored[12:], binary.BigEndian.Uint64(stored[4:]))
	}
	return s
}

func (s *Section) setDeflated(deflated []byte, size uint64) {
	s.prefix, s.deflated, s.Size = nil, deflated, size
	if size > smallSection && size/maxRatio > uint64(len(deflated)) {
		s.err = fmt.Errorf("%s claims to inflate to %d bytes, past the limit of %d times its size", s.Name, size, maxRatio)
	}
}

// StartPass says that the section is about to be read from its start again. What is passed is then given up, as it was the first time.
func (s *Section) StartPass() {
	s.pages.released = 0
	s.window = memory.Block{}
	s.windowStream = nil
}

// Bytes returns all of the contents.
func (s *Section) Bytes() ([]byte, error) { return s.from(0, s.Size) }

// from returns the contents from offset on: at least size bytes, unless the section ends first.
func (s *Section) from(offset, size uint64) ([]byte, error) {
	if offset > s.Size {
		return nil, fmt.Errorf("%s: offset %#x is past its end", s.Name, offset)
	}
	end := offset + min(size, s.Size-offset)
	if have := uint64(len(s.prefix)); end > have {
		if end > maxInflated {
			return nil, s.tooLarge()
		}
		if s.prefix == nil && s.err == nil {
			// Pages that are never written cost nothing, and growing would copy.
			s.prefix = make([]byte, 0, min(s.Size, maxInflated))
		}
		end = min(end+inflateStep, uint64(cap(s.prefix)))
		if err := s.inflate(&s.prefixStream, 0, s.prefix[have:end]); err != nil {
			return nil, err
		}
		s.prefix = s.prefix[:end]
	}
	if s.deflated == nil {
		s.pages.reached(offset)
	}
	return s.prefix[offset:], nil
}

// Parse runs parse on the record at offset, whose length only parsing can
// tell. It may run more than once, each time on more of the section.
func (s *Section) Parse(offset uint64, parse func(*memory.Cursor)) error {
	const usualSize = 256
	return s.parse(offset, usualSize, s.from, parse)
}

// ParseInOrder is Parse for records that are read once, and as a rule in order. Like Extract, it keeps none of those before.
func (s *Section) ParseInOrder(offset uint64, parse func(*memory.Cursor)) error {
	const usualSize = 4 << 10
	return s.parse(offset, usualSize, s.Extract, parse)
}

func (s *Section) parse(offset, size uint64, read func(offset, size uint64) ([]byte, error), parse func(*memory.Cursor)) error {
	for {
		data, err := read(offset, size)
		if err != nil {
			return err
		}
		c := s.layout.Cursor(data)
		if parse(&c); c.Err() == nil {
			return nil
		}
		if offset+uint64(len(data)) == s.Size {
			return fmt.Errorf("%s at %#x: %w", s.Name, offset, c.Err())
		}
		size = 2 * uint64(len(data))
	}
}

// Extract returns size bytes from offset, or as many as there are. While the
// offsets rise, a compressed section keeps nothing but the bytes returned.
func (s *Section) Extract(offset, size uint64) ([]byte, error) {
	if s.prefix != nil || s.deflated == nil || offset < s.window.Start || offset > s.Size {
		data, err := s.from(offset, size)
		return elfraw.Slice(data, 0, size), err
	}
	size = min(size, s.Size-offset)
	have := s.window.From(offset)
	if uint64(len(have)) >= size {
		return have[:size], nil
	}
	if size > maxInflated || s.err != nil {
		return nil, cmp.Or(s.err, s.tooLarge())
	}
	position := s.window.Start + uint64(len(s.window.Data))
	data := make([]byte, size)
	if err := s.inflate(&s.windowStream, offset-min(offset, position), data[copy(data, have):]); err != nil {
		return nil, err
	}
	s.window = memory.Block{Start: offset, Data: data}
	return data, nil
}

// RecordEnd returns where the DWARF record at offset ends.
func (s *Section) RecordEnd(offset uint64) (uint64, error) {
	const longestLength = 12
	head, err := s.Extract(offset, longestLength)
	if err != nil {
		return 0, err
	}
	c := s.layout.Cursor(head)
	length, _ := c.InitialLength()
	if c.Err() != nil || length > s.Size-offset-c.Pos() {
		return 0, fmt.Errorf("%s at %#x: %w", s.Name, offset, memory.ErrShort)
	}
	return offset + c.Pos() + length, nil
}

// Record returns the DWARF record at offset, with the length that opens it.
func (s *Section) Record(offset uint64) ([]byte, error) {
	end, err := s.RecordEnd(offset)
	if err != nil {
		return nil, err
	}
	return s.Extract(offset, end-offset)
}

func (s *Section) tooLarge() error {
	return fmt.Errorf("%s needs more than %d MiB when inflated; decompress it with objcopy --decompress-debug-sections", s.Name, maxInflated>>20)
}
