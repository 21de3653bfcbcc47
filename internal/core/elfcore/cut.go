package elfcore

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/elfraw"
)

const (
	cutPage = 4096
	// continues is a flag of those that ELF leaves to each system. It marks a segment that was one mapping with the segment before it.
	continues elf.ProgFlag = 0x08000000
)

// cutter lays out a core whose contents are parts of another.
type cutter struct {
	file   *core.PagedFile
	header elfraw.Header
	// segments still have their offsets in file.
	segments []elf.ProgHeader
	// secrets is nil if they are to be kept.
	secrets *core.Secrets
}

// Cut returns a core that has file's notes and mappings, but of its memory only the pages that have been read.
// A mapping is split into several segments, since one can hold only its own beginning, and a hole would read as zeros.
// Unless secrets is nil, they are blanked.
func Cut(file *core.PagedFile, header elfraw.Header, keepsSections bool, secrets *core.Secrets) (io.Reader, error) {
	s, err := readSegments(file, header)
	if err != nil {
		return nil, err
	}
	c := cutter{file: file, header: header, secrets: secrets}
	for _, notes := range s.notes {
		c.segments = append(c.segments, elf.ProgHeader{Type: elf.PT_NOTE, Off: notes.offset, Filesz: c.present(notes), Align: 4})
	}
	for i, mapping := range s.mappings {
		c.split(mapping, s.stored[i])
	}
	var sections []byte
	if keepsSections {
		if sections, err = file.Available(header.SectionsAt, header.SectionCount*header.SectionSize()); err != nil {
			return nil, err
		}
	}
	return c.assemble(sections[:uint64(len(sections))/header.SectionSize()*header.SectionSize()])
}

// present is how much of an extent the file has.
func (c *cutter) present(e extent) uint64 { return min(e.size, c.file.Size-min(e.offset, c.file.Size)) }

func (c *cutter) split(mapping core.Mapping, stored extent) {
	size, flags := mapping.End-mapping.Start, mapping.Permissions
	add := func(from, to, inFile uint64) {
		if from < to {
			c.segments = append(c.segments, elf.ProgHeader{
				Type: elf.PT_LOAD, Flags: flags, Vaddr: mapping.Start + from, Memsz: to - from, Off: stored.offset + from, Filesz: inFile, Align: 1,
			})
			flags |= continues
		}
	}
	present := c.present(stored)
	isKept := func(at uint64) bool {
		// The last page that is stored stays with what follows it, which on some systems stands for zeros.
		return c.file.WasRead(stored.offset+at, min(cutPage, present-at)) || stored.size < size && at+cutPage >= stored.size
	}
	from := uint64(0)
	for from < present {
		kept, to := isKept(from), from
		for to < present && isKept(to) == kept {
			to = min(to+cutPage, present)
		}
		switch {
		case !kept:
			add(from, to, 0)
		case to == stored.size:
			add(from, size, to-from)
			return
		default:
			add(from, to, to-from)
		}
		from = to
	}
	add(from, size, stored.size-from) // what is cut off stays so
}

func (c *cutter) assemble(sections []byte) (io.Reader, error) {
	const extendedNumbering = 0xffff
	h, word := c.header, uint64(c.header.WordSize)
	if len(c.segments) >= extendedNumbering {
		if len(sections) == 0 {
			sections = make([]byte, h.SectionSize())
		}
		h.Order.Standard().PutUint32(sections[12+4*word:], uint32(len(c.segments)))
	}
	sectionsAt := h.Size + uint64(len(c.segments))*h.SegmentSize()
	end := sectionsAt + uint64(len(sections))
	var contents []io.Reader
	move := func(part io.Reader, size uint64) uint64 {
		padding := -end % 8
		contents = append(contents, bytes.NewReader(make([]byte, padding)), part)
		end += padding + size
		return end - size
	}
	for raw := range slices.Chunk(sections, int(h.SectionSize())) {
		if section := h.Section(raw); section.Type != elf.SHT_NULL {
			size := c.present(extent{offset: section.Offset, size: section.Size})
			h.PutWord(raw[8+2*word:], move(c.file.Section(section.Offset, size), size))
			h.PutWord(raw[8+3*word:], size)
		}
	}
	var missing []*elf.ProgHeader
	for i := range c.segments {
		if p := &c.segments[i]; p.Filesz > 0 && p.Off >= c.file.Size {
			missing = append(missing, p)
		} else if p.Filesz > 0 {
			p.Off = move(c.contents(*p), p.Filesz)
		} else {
			p.Off = end
		}
	}
	// They keep their distance from the end of the file, so that as many bytes are missing as were.
	for _, p := range missing {
		p.Off += end - c.file.Size
	}

	head, err := c.file.Available(0, h.Size)
	if err != nil {
		return nil, err
	}
	counts := head[h.Size-8:] // of segments; a section's size; of sections; the section of their names
	h.PutWord(head[24+word:], h.Size)
	if len(sections) == 0 {
		sectionsAt = 0
	}
	h.PutWord(head[24+2*word:], sectionsAt)
	h.Order.Standard().PutUint16(counts, uint16(min(len(c.segments), extendedNumbering)))
	h.Order.Standard().PutUint16(counts[2:], uint16(h.SectionSize()))
	if h.Order.Standard().PutUint16(counts[4:], uint16(uint64(len(sections))/h.SectionSize())); uint64(len(sections)) <= h.SectionSize() {
		h.Order.Standard().PutUint16(counts[6:], 0)
	}
	for _, p := range c.segments {
		if head, err = c.appendSegment(head, p); err != nil {
			return nil, err
		}
	}
	return io.MultiReader(append([]io.Reader{bytes.NewReader(head), bytes.NewReader(sections)}, contents...)...), nil
}

func (c *cutter) appendSegment(to []byte, p elf.ProgHeader) ([]byte, error) {
	if c.header.WordSize == 8 {
		return binary.Append(to, c.header.Order.Standard(), elf.Prog64{Type: uint32(p.Type), Flags: uint32(p.Flags), Off: p.Off, Vaddr: p.Vaddr, Filesz: p.Filesz, Memsz: p.Memsz, Align: p.Align})
	}
	return binary.Append(to, c.header.Order.Standard(), elf.Prog32{
		Type: uint32(p.Type), Flags: uint32(p.Flags), Off: uint32(p.Off), Vaddr: uint32(p.Vaddr), Filesz: uint32(p.Filesz), Memsz: uint32(p.Memsz), Align: uint32(p.Align),
	})
}

// whole returns the mappings as the process had them, joining those that Cut has split.
func (s *segments) whole() core.Mappings {
	if !s.isCut {
		return s.mappings
	}
	var joined core.Mappings
	for _, m := range s.mappings {
		if last := len(joined) - 1; m.Permissions&continues != 0 && last >= 0 && joined[last].End == m.Start {
			joined[last].End = m.End
		} else {
			joined = append(joined, m)
		}
	}
	return joined
}
