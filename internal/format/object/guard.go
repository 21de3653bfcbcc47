package object

import (
	"bytes"
	"debug/elf"
	"io"

	"corestack/internal/format/elfraw"
)

// hasExplodingNames guards debug/elf, which inflates the table of the sections' names and copies each name, whatever their sizes.
func hasExplodingNames(header elfraw.Header, data []byte, file io.ReaderAt) bool {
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
	for name := range bytes.SplitSeq(elfraw.Slice(data, table.Offset, table.Size), []byte{0}) {
		if uint64(len(name)) > maxCopied/count {
			return true
		}
	}
	return false
}
