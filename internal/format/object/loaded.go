package object

import (
	"debug/elf"
	"errors"

	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
)

// maxLoaded bounds a file that is put together from memory.
const maxLoaded = 512 << 20

var errNoCode = errors.New("its code is not in the dump")

// Loaded puts a file together from its segments in a process. head is its
// first page, which lies at start. Sections are not loaded, so it has none.
func Loaded(process memory.Reader, start uint64, head []byte) (*File, error) {
	header, err := elfraw.ParseHeader(head)
	if err != nil {
		return nil, err
	}
	segments := header.Segments(head)
	base, _ := elfraw.Span(segments)
	bias, size := start-base, uint64(len(head))
	isDumped := func(p elf.ProgHeader) bool {
		return p.Type == elf.PT_LOAD && p.Off < maxLoaded && p.Filesz <= maxLoaded-p.Off && process.Read(make([]byte, 1), bias+p.Vaddr+p.Filesz-1) == nil
	}
	for _, segment := range segments {
		if isDumped(segment) {
			size = max(size, segment.Off+segment.Filesz)
		} else if segment.Type == elf.PT_LOAD && segment.Flags&(elf.PF_X|elf.PF_W) == elf.PF_X {
			return nil, errNoCode
		}
	}
	data, loads := make([]byte, size), []elf.ProgHeader(nil)
	for _, segment := range segments {
		if isDumped(segment) && process.Read(data[segment.Off:][:segment.Filesz], bias+segment.Vaddr) == nil {
			loads = append(loads, segment)
		}
	}
	copy(data, head[:header.Size])
	clear(data[24+2*header.WordSize:][:header.WordSize]) // e_shoff
	clear(data[header.Size-4 : header.Size])             // e_shnum and e_shstrndx
	file, err := Parse(data)
	if err != nil {
		return nil, err
	}
	file.Loads, file.bias = loads, bias
	return file, nil
}

// dynamicSymbols finds the symbols of a file that has no sections, through its dynamic segment.
func (f *File) dynamicSymbols() (symbols, names []byte) {
	// Solaris puts the local functions before the dynamic symbols, and describes both together.
	const solarisSymbols, solarisSymbolsSize elf.DynTag = 0x60000011, 0x60000012
	segment, _ := elfraw.Find(f.Progs, elf.PT_DYNAMIC)
	tags := map[elf.DynTag]uint64{}
	for c := f.Cursor(elfraw.Slice(f.BytesAt(segment.Vaddr), 0, segment.Filesz)); c.Len() > 0; {
		tags[elf.DynTag(c.Address())] = c.Address()
	}
	at := func(tag elf.DynTag) []byte {
		if data := f.BytesAt(tags[tag] - f.bias); data != nil || tags[tag] == 0 {
			return data
		}
		return f.BytesAt(tags[tag])
	}
	// Nothing states the table's size, but linkers follow it with another of these.
	size := ^uint64(0)
	for _, tag := range []elf.DynTag{elf.DT_STRTAB, elf.DT_VERSYM, elf.DT_HASH, elf.DT_GNU_HASH} {
		size = min(size, tags[tag]-tags[elf.DT_SYMTAB])
	}
	names = elfraw.Slice(at(elf.DT_STRTAB), 0, tags[elf.DT_STRSZ])
	switch {
	case tags[solarisSymbols] != 0:
		return elfraw.Slice(at(solarisSymbols), 0, tags[solarisSymbolsSize]), names
	case tags[elf.DT_SYMTAB] != 0:
		return elfraw.Slice(at(elf.DT_SYMTAB), 0, size), names
	}
	return nil, nil
}
