// Package load tells what a file is, and opens it with the right reader.
package load

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"corestack/internal/core"
	"corestack/internal/core/elfcore"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// Open reads the dump at path. Its memory can be read until the file is closed.
func Open(path string) (*core.Dump, io.Closer, error) {
	file, paged, err := openRegular(path)
	if err != nil {
		return nil, nil, fmt.Errorf("%s %w", path, err)
	}
	dump, err := Read(paged)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("%s %w", path, err), file.Close())
	}
	return dump, file, nil
}

// IsProgram reports whether path is an ELF executable or library, as opposed to a dump.
func IsProgram(path string) bool {
	file, paged, err := openRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := paged.Available(0, elfraw.MaxHeaderSize)
	header, err := elfraw.ParseHeader(head)
	return err == nil && isProgram(header)
}

func isProgram(header elfraw.Header) bool {
	return header.Type == elf.ET_EXEC || header.Type == elf.ET_DYN
}

func openRegular(path string) (*os.File, *core.PagedFile, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, nil, cannotOpen(err)
	case info.IsDir():
		return nil, nil, report.NotADump.Fail("is a directory; name a core file in it")
	case !info.Mode().IsRegular():
		return nil, nil, report.Unsupported.Fail("is a pipe or a device; save the core to a file and name that")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, cannotOpen(err)
	}
	return file, core.NewPagedFile(file, uint64(info.Size())), nil
}

func cannotOpen(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return report.Unreadable.Fail("does not exist; check the path")
	}
	return report.Unreadable.Fail("cannot be opened (%v); check the path and its permissions", errors.Unwrap(err))
}

// Read reads a dump. An error continues a sentence that starts with the file's name.
func Read(file *core.PagedFile) (*core.Dump, error) {
	head, err := file.Available(0, elfraw.MaxHeaderSize)
	if err != nil {
		return nil, report.Unreadable.Fail("cannot be read: %v", err)
	}
	switch header, err := elfraw.ParseHeader(head); {
	case len(head) == 0:
		return nil, report.NotADump.Fail("is empty; check `ulimit -c` and the free space where it was written, and dump again")
	case errors.Is(err, elfraw.ErrNotELF):
		return nil, describeForeign(head)
	case errors.Is(err, memory.ErrShort):
		return nil, report.Damaged.Fail("is truncated inside its ELF header, after %d bytes; copy it again", len(head))
	case err != nil:
		return nil, report.Damaged.Fail("has a damaged ELF header; copy it again, in binary mode")
	case isProgram(header):
		return nil, report.NotADump.Fail("is an executable or library, not a core; name the core too: corestack bt CORE EXE")
	case header.Type != elf.ET_CORE:
		return nil, report.NotADump.Fail("is an ELF file of type %v, not a core; name the core that the crash left", header.Type)
	default:
		return elfcore.Read(file, header)
	}
}

func describeForeign(head []byte) error {
	for _, packer := range []struct{ tool, magic string }{
		{"zstd", "\x28\xb5\x2f\xfd"},
		{"gzip", "\x1f\x8b"},
		{"xz", "\xfd7zXZ\x00"},
		{"lz4", "\x04\x22\x4d\x18"},
		{"bzip2", "BZh"},
	} {
		if bytes.HasPrefix(head, []byte(packer.magic)) {
			return report.Unsupported.Fail("is compressed with %s; unpack it first with `%[1]s -d`", packer.tool)
		}
	}
	return report.NotADump.Fail("is not a core: it has no ELF header; name the core that the crash left")
}
