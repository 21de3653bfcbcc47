// Package object reads one ELF executable, library or debug file.
package object

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/edsrzf/mmap-go"

	"corestack/internal/disk"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
)

// File is an ELF file in memory. Its addresses are those it was linked for.
type File struct {
	elfraw.Header
	Path    string
	Data    []byte
	BuildID elfraw.BuildID
	// Progs are all the segments, and Loads those of type PT_LOAD.
	Progs, Loads []elf.ProgHeader

	elf *elf.File
	// bias has been added to some of the pointers in a file that comes from memory.
	bias   uint64
	mapped mmap.MMap
	// offset is where Data starts in mapped. It is zero unless the file lies inside another.
	offset uint64
	// The dumps of a batch share a file, and so its symbols.
	located          sync.Once
	symbols          *Symbols
	variablesIndexed sync.Once
	variables        *index
	// opd is the section of function descriptors, if there is one.
	opd                  *elf.Section
	relocatedDescriptors func() map[uint64]uint64
}

// Open maps the file at path, which may come from a dump. Errors do not repeat the path.
func Open(path string) (*File, error) {
	file, info, err := disk.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() == 0 {
		return nil, elfraw.ErrNotELF
	}
	return Map(file, path)
}

// Map maps a file that is open, and goes by this path.
func Map(opened *os.File, path string) (*File, error) {
	mapped, err := mmap.Map(opened, mmap.RDONLY, 0)
	if err != nil {
		return nil, err
	}
	return parseMapped(mapped, opened, path)
}

// MapPart is Map for a part of a file that starts on a page.
func MapPart(opened *os.File, offset, size int64, path string) (*File, error) {
	mapped, err := mmap.MapRegion(opened, int(size), mmap.RDONLY, 0, offset)
	if err != nil {
		return nil, err
	}
	return parseMapped(mapped, io.NewSectionReader(opened, offset, size), path)
}

func parseMapped(mapped mmap.MMap, headers io.ReaderAt, path string) (*File, error) {
	file, err := parse(mapped, headers) // reading every section's header through the mapping would bring in its neighbours
	if err != nil {
		return nil, errors.Join(err, mapped.Unmap())
	}
	file.Path, file.mapped = path, mapped
	return file, nil
}

// Parse reads a file that is already in memory.
func Parse(data []byte) (*File, error) { return parse(data, bytes.NewReader(data)) }

// parse takes the headers from a reader of the same data, which it does not use afterwards.
func parse(data []byte, headers io.ReaderAt) (*File, error) {
	header, err := elfraw.ParseHeader(data)
	if err != nil {
		return nil, err
	}
	if header.Type != elf.ET_EXEC && header.Type != elf.ET_DYN && header.Type != elf.ET_REL { // as .dwo and dwz files are
		return nil, errors.New("not an executable or a shared library")
	}
	if hasExplodingNames(header, data, headers) {
		return nil, errors.New("damaged in the names of its sections")
	}
	parsed, err := elf.NewFile(headers)
	if err != nil {
		return nil, fmt.Errorf("damaged or cut short (%w)", err)
	}
	f := &File{Header: header, Data: data, elf: parsed}
	if f.HasDescriptors() {
		f.opd = parsed.Section(".opd")
		f.relocatedDescriptors = sync.OnceValue(f.readRelocatedDescriptors)
	}
	for _, segment := range parsed.Progs {
		if f.Progs = append(f.Progs, segment.ProgHeader); segment.Type == elf.PT_LOAD {
			f.Loads = append(f.Loads, segment.ProgHeader)
		}
	}
	// In a debug file the sections are reliable, and the segments' offsets are not.
	for _, section := range parsed.Sections {
		if section.Type == elf.SHT_NOTE && f.BuildID == "" {
			f.BuildID = elfraw.BuildIDIn(f.Layout, f.stored(section))
		}
	}
	if f.BuildID == "" {
		f.BuildID = header.BuildID(data)
	}
	return f, nil
}

// Close unmaps the file. No slice of it may be used afterwards.
func (f *File) Close() {
	if f.mapped != nil {
		_ = f.mapped.Unmap() // nothing was written, so nothing can be lost
	}
}

func (f *File) stored(section *elf.Section) []byte {
	if section.Type == elf.SHT_NOBITS {
		return nil
	}
	return elfraw.Slice(f.Data, section.Offset, section.FileSize)
}

// BytesAt returns the loaded bytes from addr to the end of its segment.
func (f *File) BytesAt(addr uint64) []byte {
	for _, load := range f.Loads {
		if into := addr - load.Vaddr; into < load.Filesz {
			return elfraw.Slice(f.Data, load.Off+into, load.Filesz-into)
		}
	}
	return nil
}

// loadedRange returns the lowest and the highest address of the segments that have these flags.
func (f *File) loadedRange(flags elf.ProgFlag) (low, high uint64) {
	low = math.MaxUint64
	for _, load := range f.Loads {
		if load.Flags&flags == flags {
			low = min(low, load.Vaddr)
			high = max(high, load.Vaddr+load.Memsz)
		}
	}
	return low, high
}

// IsWritable reports whether addr lies in a segment that the process could change.
func (f *File) IsWritable(addr uint64) bool {
	return slices.ContainsFunc(f.Loads, func(load elf.ProgHeader) bool { return addr-load.Vaddr < load.Memsz && load.Flags&elf.PF_W != 0 })
}

// CodeAround returns the section of instructions that holds addr. Segments serve
// only without sections, since an executable one usually holds constants too.
func (f *File) CodeAround(addr uint64) (start, end uint64, ok bool) {
	for _, section := range f.elf.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 && addr-section.Addr < section.Size {
			return section.Addr, section.Addr + section.Size, true
		}
	}
	for _, load := range f.Loads {
		if len(f.elf.Sections) == 0 && load.Flags&elf.PF_X != 0 && addr-load.Vaddr < load.Memsz {
			return load.Vaddr, load.Vaddr + load.Memsz, true
		}
	}
	return 0, 0, false
}

// IsCode reports whether addr lies in instructions.
func (f *File) IsCode(addr uint64) bool {
	_, _, ok := f.CodeAround(addr)
	return ok
}

// Text returns the run of adjoining code sections around addr, such as the PLT and .text.
func (f *File) Text(addr uint64) memory.Block {
	const maxAlignment = 64
	start, end, _ := f.CodeAround(addr)
	for _, section := range slices.Backward(f.elf.Sections) {
		if section.Flags&elf.SHF_EXECINSTR != 0 && start-(section.Addr+section.Size) <= maxAlignment {
			start = section.Addr
		}
	}
	for _, section := range f.elf.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 && section.Addr-end <= maxAlignment {
			end = section.Addr + section.Size
		}
	}
	return memory.Block{Start: start, Data: elfraw.Slice(f.BytesAt(start), 0, end-start)}
}

// CodeStart is the lowest address of an instruction.
func (f *File) CodeStart() uint64 {
	start := ^uint64(0)
	for _, section := range f.elf.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 {
			start = min(start, section.Addr)
		}
	}
	return start
}

// DebugOnly reports whether the code was left out, as by objcopy --only-keep-debug.
func (f *File) DebugOnly() bool {
	text := f.elf.Section(".text")
	return f.Type == elf.ET_REL || text != nil && text.Type == elf.SHT_NOBITS
}

// EHFrameHeader returns the address of .eh_frame_hdr.
func (f *File) EHFrameHeader() (uint64, bool) {
	const solarisUnwind elf.ProgType = 0x6464e550
	segment, ok := elfraw.Find(f.Progs, elf.PT_GNU_EH_FRAME)
	if !ok {
		segment, ok = elfraw.Find(f.Progs, solarisUnwind)
	}
	return segment.Vaddr, ok
}

// DebugLink returns the name and CRC-32 of the separate debug file, if one is recorded.
func (f *File) DebugLink() (name string, crc uint32, ok bool) {
	section := f.elf.Section(".gnu_debuglink")
	if section == nil {
		return "", 0, false
	}
	c := f.Cursor(f.stored(section))
	name = string(c.CString())
	c.Seek(elfraw.NotePadded(c.Pos()))
	crc = uint32(c.Uint(4))
	return name, crc, c.Err() == nil
}

// PackageNote returns the JSON text of .note.package, if there is one.
func (f *File) PackageNote() []byte {
	const maxSize = 4096
	section := f.elf.Section(".note.package")
	if section == nil {
		return nil
	}
	return elfraw.PackageNoteIn(f.Layout, elfraw.Slice(f.stored(section), 0, maxSize))
}

// CRC is the checksum that a debug link records for its target.
func (f *File) CRC() uint32 { return crc32.ChecksumIEEE(f.Data) }
