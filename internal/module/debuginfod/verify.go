package debuginfod

import (
	"debug/elf"
	"encoding/hex"
	"errors"
	"io"

	"corestack/internal/disk"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
)

// verify checks that path has the file. The error is a *failure if the contents are wrong.
func (k fileKey) verify(path string) error {
	if k.kind == source {
		return verifySource(path)
	}
	return verifyELF(path, k.id)
}

// verifyELF checks that path is a whole ELF file with this ID.
func verifyELF(path string, id elfraw.BuildID) error {
	opened, info, err := disk.OpenRegular(path)
	if err != nil {
		return err
	}
	defer opened.Close()
	if info.Size() == 0 {
		return notELF
	}
	file, err := object.Map(opened, path)
	if errors.Is(err, elfraw.ErrNotELF) {
		return notELF
	}
	if err != nil {
		return notWhole
	}
	defer file.Close()

	if !isWhole(opened, uint64(info.Size())) {
		return notWhole
	}
	if file.BuildID != id && supplementChecksum(file) != id {
		return otherBuild
	}
	return nil
}

// isWhole reports whether a file of this size holds everything that its headers describe.
func isWhole(contents io.ReaderAt, size uint64) bool {
	file, err := elf.NewFile(contents)
	if err != nil {
		return false
	}
	holds := func(offset, length uint64) bool {
		return length == 0 || offset <= size && length <= size-offset
	}
	for _, section := range file.Sections {
		isStored := section.Type != elf.SHT_NOBITS && section.Type != elf.SHT_NULL
		if isStored && !holds(section.Offset, section.FileSize) {
			return false
		}
	}
	// A debug file may keep the program's segments without their contents, so segments count only if there are no sections.
	if len(file.Sections) > 0 {
		return true
	}
	for _, segment := range file.Progs {
		if !holds(segment.Off, segment.Filesz) {
			return false
		}
	}
	return true
}

// supplementChecksum returns what stands for a build ID in a supplementary file that `dwz -5` wrote.
// It is empty for any other file. The layout of .debug_sup is in section 7.3.6 of DWARF 5.
func supplementChecksum(file *object.File) elfraw.BuildID {
	const versionSize = 2
	data, _ := file.Section(".debug_sup").Bytes() // without them, there is no checksum
	c := file.Cursor(data)
	c.Skip(versionSize)
	isSupplementary := c.Byte() == 1
	c.CString() // sup_filename
	checksum := c.Bytes(c.ULEB())
	if c.Err() != nil || !isSupplementary {
		return ""
	}
	return elfraw.BuildID(hex.EncodeToString(checksum))
}
