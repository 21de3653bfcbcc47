package elfcore

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"

	"corestack/internal/core"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// segments is a core's program headers, and through them its memory.
type segments struct {
	file     *core.PagedFile
	mappings core.Mappings
	// stored has, for each mapping, the part of the file that holds its beginning.
	stored []extent
	notes  []extent
	// fullSize is how long the file is when it is whole.
	fullSize uint64
	// trimsZeros says that the system cuts the zeros off the end of what it dumps of a mapping.
	trimsZeros bool
	isCut      bool
	// last is the mapping that was last read, since a walk stays in one.
	last int
}

type extent struct{ offset, size uint64 }

func readSegments(file *core.PagedFile, header elfraw.Header) (*segments, error) {
	count, size := segmentCount(file, header), header.SegmentSize()
	if header.SegmentsAt > file.Size || count > (file.Size-header.SegmentsAt)/size {
		return nil, report.Damaged.Fail("is truncated inside its list of %d segments, before its first thread; %s", count, truncationAdvice)
	}
	const perRead = 1024
	s := &segments{file: file, mappings: make(core.Mappings, 0, min(count, 1<<20)), stored: make([]extent, 0, min(count, 1<<20))}
	buffer := make([]byte, min(count, perRead)*size)
	for done := uint64(0); done < count; done += perRead {
		batch := buffer[:min(count-done, perRead)*size]
		if err := file.Read(batch, header.SegmentsAt+done*size); err != nil {
			return nil, report.CannotRead(err)
		}
		for raw := range slices.Chunk(batch, int(size)) {
			s.add(header.Segment(raw))
		}
	}
	if !slices.IsSortedFunc(s.mappings, func(a, b core.Mapping) int { return cmp.Compare(a.Start, b.Start) }) {
		sort.Sort(s)
	}
	return s, nil
}

// StatedSize returns how long an ELF file says that it is, given its start; zero if it does not say.
func StatedSize(file *core.PagedFile, header elfraw.Header) uint64 {
	s, err := readSegments(file, header)
	if err != nil {
		return 0
	}
	if header.Type == elf.ET_CORE {
		return s.fullSize
	}
	return max(s.fullSize, header.SectionsAt)
}

// segmentCount finds the true count when the header's 16 bits cannot hold it.
func segmentCount(file *core.PagedFile, header elfraw.Header) uint64 {
	const extendedNumbering = 0xffff
	if header.SegmentCount != extendedNumbering {
		return header.SegmentCount
	}
	var count [4]byte // sh_info of section 0
	if header.SectionsAt != 0 && file.Read(count[:], header.SectionsAt+uint64(12+4*header.WordSize)) == nil {
		return uint64(header.Order.Uint32(count[:]))
	}
	// That section is the first thing that truncation takes. Linux writes the
	// notes right after the program headers, which gives the count as well.
	first := make([]byte, header.SegmentSize())
	if file.Read(first, header.SegmentsAt) == nil {
		if notes := header.Segment(first); notes.Type == elf.PT_NOTE && notes.Off > header.SegmentsAt {
			return (notes.Off - header.SegmentsAt) / header.SegmentSize()
		}
	}
	return header.SegmentCount
}

func (s *segments) add(p elf.ProgHeader) {
	const solarisDumpFailed elf.ProgFlag = 0x100000
	if p.Off+p.Filesz < p.Off {
		return
	}
	if p.Flags&solarisDumpFailed != 0 {
		p.Filesz = 0
	}
	switch {
	case p.Type == elf.PT_NOTE:
		s.notes = append(s.notes, extent{offset: p.Off, size: p.Filesz})
	case p.Type == elf.PT_LOAD && p.Vaddr+p.Memsz > p.Vaddr:
		s.isCut = s.isCut || p.Flags&continues != 0
		s.mappings = append(s.mappings, core.Mapping{Start: p.Vaddr, End: p.Vaddr + p.Memsz, Permissions: p.Flags})
		s.stored = append(s.stored, extent{offset: p.Off, size: min(p.Filesz, p.Memsz)})
	default:
		return
	}
	if p.Filesz > 0 {
		s.fullSize = max(s.fullSize, p.Off+p.Filesz)
	}
}

// addUndumped adds mappings that the core has no segment for.
func (s *segments) addUndumped(mappings core.Mappings) {
	s.mappings, s.stored = append(s.mappings, mappings...), append(s.stored, make([]extent, len(mappings))...)
	sort.Sort(s)
}

func (s *segments) Len() int           { return len(s.mappings) }
func (s *segments) Less(i, j int) bool { return s.mappings[i].Start < s.mappings[j].Start }
func (s *segments) Swap(i, j int) {
	s.mappings[i], s.mappings[j] = s.mappings[j], s.mappings[i]
	s.stored[i], s.stored[j] = s.stored[j], s.stored[i]
}

// index is Mappings.Index, also where a damaged size makes one mapping cover the next.
func (s *segments) index(addr uint64) (i int, ok bool) {
	if rest := s.mappings[s.last:]; len(rest) > 0 && rest[0].Contains(addr) && (len(rest) == 1 || addr < rest[1].Start) {
		return s.last, true
	}
	if i, ok = s.mappings.Index(addr); ok {
		s.last = i
	}
	return i, ok
}

// Read implements memory.Reader.
func (s *segments) Read(p []byte, addr uint64) error {
	for len(p) > 0 {
		i, ok := s.index(addr)
		if !ok {
			return memory.ErrUnmapped
		}
		into, stored := addr-s.mappings[i].Start, s.stored[i]
		n := min(uint64(len(p)), s.mappings[i].End-addr)
		switch {
		case into < stored.size:
			n = min(n, stored.size-into)
			if err := s.file.Read(p[:n], stored.offset+into); err != nil {
				return err
			}
		case s.trimsZeros && stored.size > 0:
			clear(p[:n])
		default:
			return memory.ErrNotDumped
		}
		p, addr = p[n:], addr+n
	}
	return nil
}
