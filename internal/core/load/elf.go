package load

import (
	"debug/elf"
	"errors"
	"io"
	"os"
	"slices"

	"corestack/internal/core"
	"corestack/internal/core/elfcore"
	"corestack/internal/disk"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// IsProgram reports whether path is an ELF executable or library, as opposed to a dump.
func IsProgram(path string) bool {
	return slices.Contains([]elf.Type{elf.ET_EXEC, elf.ET_DYN}, elfType(path))
}

// IsCore reports whether path is an ELF core that is not packed.
func IsCore(path string) bool { return elfType(path) == elf.ET_CORE }

func elfType(path string) elf.Type {
	file, info, err := disk.OpenRegular(path)
	if err != nil {
		return elf.ET_NONE
	}
	defer file.Close()
	head, _ := core.NewPagedFile(file, uint64(info.Size())).Available(0, elfraw.MaxHeaderSize)
	header, _ := elfraw.ParseHeader(head) // of no type, unless it is ELF
	return header.Type
}

// Core reads a file of kind ELF.
func (f *File) Core() (*core.Dump, error) {
	dump, err := f.readCore()
	if err != nil {
		return nil, f.Failure(err)
	}
	dump.Warnings = append(f.Warnings(), dump.Warnings...)
	if info, err := os.Stat(f.Path); err == nil && info.Mode().IsRegular() {
		dump.Written = info.ModTime()
	}
	return dump, nil
}

func (f *File) readCore() (*core.Dump, error) {
	switch header, err := elfraw.ParseHeader(f.head); {
	case errors.Is(err, memory.ErrShort):
		return nil, report.Damaged.Fail("is truncated inside its ELF header, after %d bytes; copy it again", len(f.head))
	case err != nil:
		return nil, report.Damaged.Fail("has a damaged ELF header; copy it again, in binary mode")
	case header.Type != elf.ET_CORE:
		return nil, report.NotADump.Fail("is an ELF file of type %v, not a core; name the core that the crash left", header.Type)
	default:
		return elfcore.Read(f.paged, header)
	}
}

// CutCore returns a core with only the memory that has been read of dump, which Core gave. Unless secrets is nil, they are blanked.
func (f *File) CutCore(dump *core.Dump, secrets *core.Secrets) (io.Reader, error) {
	header, _ := elfraw.ParseHeader(f.head) // as Core did
	return elfcore.Cut(f.paged, header, len(dump.SymbolTables) > 0, secrets)
}
