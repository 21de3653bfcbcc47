package object

import (
	"debug/elf"
	"slices"

	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
)

const (
	// maxLoaded bounds a file that is put together in memory, and maxData what is taken of a writable segment.
	maxLoaded, maxData = 512 << 20, 16 << 20
	pageSize           = 4096
)

// Loaded puts a file together from what a dump has of its segments. head is its
// first page, which lies at start. Sections are not loaded, so it has none.
func Loaded(process memory.Reader, start uint64, head []byte) (*File, error) {
	header, err := elfraw.ParseHeader(head)
	if err != nil {
		return nil, err
	}
	segments := header.Segments(head)
	base, _ := elfraw.Span(segments)
	bias, size := start-base, uint64(len(head))
	loads := slices.DeleteFunc(segments, func(p elf.ProgHeader) bool { return p.Type != elf.PT_LOAD || p.Off >= maxLoaded })
	for i := range loads {
		load := &loads[i]
		if load.Filesz = min(load.Filesz, maxLoaded-load.Off); load.Flags&elf.PF_W != 0 {
			load.Filesz = min(load.Filesz, maxData)
		}
		if load.Filesz = dumpedPrefix(process, bias+load.Vaddr, load.Filesz); load.Filesz > 0 {
			size = max(size, load.Off+load.Filesz)
		}
	}
	data := make([]byte, size)
	for _, load := range loads {
		if err := process.Read(elfraw.Slice(data, load.Off, load.Filesz), bias+load.Vaddr); err != nil {
			return nil, err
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

// dumpedPrefix returns how many of size bytes from addr on can be read, by trying each page's last.
func dumpedPrefix(process memory.Reader, addr, size uint64) (have uint64) {
	for probe := make([]byte, 1); have < size; {
		end := min(size, have+pageSize-(addr+have)%pageSize)
		if process.Read(probe, addr+end-1) != nil {
			break
		}
		have = end
	}
	return have
}

// HasCode reports whether the file has the bytes of all its instructions.
func (f *File) HasCode() bool {
	return !slices.ContainsFunc(f.Loads, func(load elf.ProgHeader) bool {
		return load.Flags&(elf.PF_X|elf.PF_W) == elf.PF_X && load.Filesz < load.Memsz
	})
}

// DynamicEntry is an entry of the dynamic segment, which lies at Addr.
type DynamicEntry struct {
	Tag         elf.DynTag
	Addr, Value uint64
}

// DynamicEntries returns them all; none for a static program.
func (f *File) DynamicEntries() (entries []DynamicEntry) {
	segment, _ := elfraw.Find(f.Progs, elf.PT_DYNAMIC)
	for c := f.Cursor(elfraw.Slice(f.BytesAt(segment.Vaddr), 0, segment.Filesz)); ; {
		entry := DynamicEntry{Addr: segment.Vaddr + c.Pos()}
		if entry.Tag, entry.Value = elf.DynTag(c.Address()), c.Address(); entry.Tag == elf.DT_NULL {
			return entries
		}
		entries = append(entries, entry)
	}
}

func (f *File) dynamicTags() map[elf.DynTag]uint64 {
	tags := map[elf.DynTag]uint64{}
	for _, entry := range f.DynamicEntries() {
		tags[entry.Tag] = entry.Value
	}
	return tags
}

// Interpreter returns the path of the dynamic linker that a program asks for, if any.
func (f *File) Interpreter() string {
	segment, _ := elfraw.Find(f.Progs, elf.PT_INTERP)
	return memory.Text(elfraw.Slice(f.BytesAt(segment.Vaddr), 0, min(segment.Filesz, pageSize)))
}

// dynamicSymbols finds the symbols of a file that has no sections, through its dynamic segment.
func (f *File) dynamicSymbols() (symbols, names []byte) {
	// Solaris puts the local functions before the dynamic symbols, and describes both together.
	const solarisSymbols, solarisSymbolsSize elf.DynTag = 0x60000011, 0x60000012
	tags := f.dynamicTags()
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
	case uint64(len(names)) < tags[elf.DT_STRSZ]: // a name that is cut would be a wrong one
	case tags[solarisSymbols] != 0:
		return elfraw.Slice(at(solarisSymbols), 0, tags[solarisSymbolsSize]), names
	case tags[elf.DT_SYMTAB] != 0:
		return elfraw.Slice(at(elf.DT_SYMTAB), 0, size), names
	}
	return nil, nil
}
