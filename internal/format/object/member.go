package object

import (
	"debug/elf"
	"errors"
	"io"

	"github.com/edsrzf/mmap-go"

	"corestack/internal/disk"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
)

// OpenMember maps the ELF file that starts at an offset in an archive of any kind. It goes by path.
func OpenMember(archive string, offset uint64, path string) (*File, error) {
	opened, _, err := disk.OpenRegular(archive)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	magic := make([]byte, len(elf.ELFMAG))
	if _, err := opened.ReadAt(magic, int64(offset)); err != nil || string(magic) != elf.ELFMAG {
		return nil, elfraw.ErrNotELF
	}
	// The offset need not be a multiple of this machine's page size.
	mapped, err := mmap.Map(opened, mmap.RDONLY, 0)
	if err != nil {
		return nil, err
	}
	data := elfraw.Slice(mapped, offset, uint64(len(mapped)))
	file, err := parse(data, io.NewSectionReader(opened, int64(offset), int64(len(data))))
	if err != nil {
		return nil, errors.Join(err, mapped.Unmap())
	}
	file.Data = elfraw.Slice(data, 0, file.statedSize())
	file.Path = path
	file.mapped = mapped
	file.offset = offset
	return file, nil
}

// statedSize returns where the last of the file's parts ends.
func (f *File) statedSize() uint64 {
	size := max(f.SegmentsAt+f.SegmentCount*f.SegmentSize(), f.SectionsAt+uint64(len(f.elf.Sections))*f.SectionStride)
	for _, segment := range f.Progs {
		size = max(size, segment.Off+segment.Filesz)
	}
	for _, section := range f.elf.Sections {
		if section.Type != elf.SHT_NOBITS {
			size = max(size, section.Offset+section.FileSize)
		}
	}
	return size
}

// Soname returns the name that a library gives itself, if any.
func (f *File) Soname() string {
	tags := f.dynamicTags()
	if at, ok := tags[elf.DT_SONAME]; ok {
		const maxName = 255
		return memory.Text(elfraw.Slice(f.BytesAt(tags[elf.DT_STRTAB]-f.bias), at, maxName))
	}
	return ""
}
