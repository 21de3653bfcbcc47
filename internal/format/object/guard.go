package object

import (
	"bufio"
	"debug/elf"
	"errors"
	"io"

	"corestack/internal/format/elfraw"
)

// hasExplodingNames guards debug/elf, which inflates the table of the sections' names and copies each name, whatever their sizes.
func hasExplodingNames(header elfraw.Header, file io.ReaderAt) bool {
	const maxCopied = 256 << 20
	sectionAt := func(index uint64) elf.SectionHeader {
		raw := make([]byte, header.SectionSize())
		_, _ = file.ReadAt(raw, int64(header.SectionsAt+index*header.SectionStride)) // debug/elf reports a failure
		return header.Section(raw)
	}
	count, index := header.SectionCount, header.NamesSection
	if count == 0 && header.SectionsAt != 0 {
		count = sectionAt(0).Size
	}
	if elf.SectionIndex(index) == elf.SHN_XINDEX {
		index = uint64(sectionAt(0).Link)
	}
	if count == 0 || index == 0 {
		return false
	}
	table := sectionAt(index)
	if isCompressed := table.Flags&elf.SHF_COMPRESSED != 0; isCompressed || table.Size <= maxCopied/count {
		return isCompressed
	}
	names := bufio.NewReaderSize(io.NewSectionReader(file, int64(table.Offset), int64(table.Size)), int(min(maxCopied/count, MaxNameLength)))
	for {
		if _, err := names.ReadSlice(0); err != nil {
			return errors.Is(err, bufio.ErrBufferFull)
		}
	}
}
