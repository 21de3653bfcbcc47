// Package load tells what a file is, and opens it with the right reader.
package load

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"corestack/internal/core"
	"corestack/internal/core/bundle"
	"corestack/internal/core/elfcore"
	"corestack/internal/core/unpack"
	"corestack/internal/core/zosdump"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// Kind is what a file holds, once unpacked.
type Kind uint8

// The kinds of file.
const (
	// Other may be a text.
	Other Kind = iota
	// ELF is a core, or an ELF file that is neither that nor a program.
	ELF
	ELFProgram
	ZOSDump
	ZOSProgram
)

// File is an input, open and unpacked. What is read from it stays valid until it is closed.
type File struct {
	Path string
	Kind Kind
	*unpack.File
	// Bundle is the one that the file came in, or nil.
	Bundle *bundle.Reader

	// archive is the zip of that.
	archive *unpack.File
	paged   *core.PagedFile
	head    []byte
	options Options
	// others are the further parts of a z/OS dump.
	others []*File
}

// StandardInput is the path that stands for it.
const StandardInput = "-"

// Options serve the opening of a file.
type Options struct {
	Stdin    io.Reader
	Progress report.Progress
	// NotesReads prepares for CutCore.
	NotesReads bool
}

// Open opens a file, and takes off its containers.
func Open(path string, options Options) (f *File, err error) {
	f = &File{Path: path, options: options}
	if path == StandardInput {
		f.Path = "standard input"
		f.File, err = unpack.OpenStream(options.Stdin, options.Progress)
	} else {
		f.File, err = openNamed(path, options.Progress)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", f.Path, err)
	}
	if err = f.readHead(); err == nil && bundle.IsZip(f.head) {
		err = f.openBundle()
	}
	if err != nil {
		return nil, errors.Join(f.Failure(err), f.Close())
	}
	if f.Kind = kindOf(f.head); options.NotesReads {
		f.paged.NoteReads()
	}
	return f, nil
}

func (f *File) readHead() (err error) {
	f.paged = core.NewPagedFile(f.File, f.Size)
	if f.head, err = f.paged.Available(0, zosdump.HeadSize); err != nil {
		return report.Unreadable.Fail("cannot be read: %v", err)
	}
	return nil
}

func (f *File) openBundle() (err error) {
	if f.Bundle, err = bundle.Open(f.File, f.head, f.Path); err != nil {
		return err
	}
	dump, err := f.Bundle.Dump(f.options.Progress)
	if err != nil {
		return err
	}
	f.archive, f.File, dump.RecordLength = f.File, dump, f.Bundle.RecordLength
	return f.readHead()
}

// Close closes the file and its further parts.
func (f *File) Close() error {
	err := f.File.Close()
	if f.archive != nil {
		err = errors.Join(err, f.archive.Close())
	}
	for _, other := range f.others {
		err = errors.Join(err, other.Close())
	}
	return err
}

// Failure puts the file's name before an error, which continues that sentence.
func (f *File) Failure(err error) error {
	switch {
	case len(f.Containers) == 0:
		return fmt.Errorf("%s %w", f.Path, err)
	case f.Flaw != "":
		return report.Damaged.Fail("%s yields nothing usable: %s; transfer it again, in binary mode", f.Path, f.Flaw)
	}
	return fmt.Errorf("%s, unpacked from %s, %w", f.Path, strings.Join(f.Containers, " and "), err)
}

// Warnings tells of a container that could be read only in part.
func (f *File) Warnings() []report.Warning {
	if f.Flaw == "" {
		return nil
	}
	return []report.Warning{report.TruncatedDump.Warn("%s was read only in part: %s; transfer it again, in binary mode", f.Path, f.Flaw)}
}

// IsProgram reports whether path is an ELF executable or library, as opposed to a dump.
func IsProgram(path string) bool {
	return slices.Contains([]elf.Type{elf.ET_EXEC, elf.ET_DYN}, elfType(path))
}

// IsCore reports whether path is an ELF core that is not packed.
func IsCore(path string) bool { return elfType(path) == elf.ET_CORE }

func elfType(path string) elf.Type {
	file, size, err := openRegular(path)
	if err != nil {
		return elf.ET_NONE
	}
	defer file.Close()
	head, _ := core.NewPagedFile(file, size).Available(0, elfraw.MaxHeaderSize)
	header, _ := elfraw.ParseHeader(head) // of no type, unless it is ELF
	return header.Type
}

func openNamed(path string, progress report.Progress) (*unpack.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		pipe, err := os.Open(path)
		if err != nil {
			return nil, cannotOpen(err)
		}
		defer pipe.Close()
		return unpack.OpenStream(pipe, progress)
	}
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	return unpack.Open(file, size, progress)
}

func openRegular(path string) (*os.File, uint64, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, 0, cannotOpen(err)
	case info.IsDir():
		return nil, 0, report.NotADump.Fail("is a directory; name a core file in it")
	case !info.Mode().IsRegular():
		return nil, 0, report.Unsupported.Fail("is a device; name a file, or - for standard input")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, cannotOpen(err)
	}
	return file, uint64(info.Size()), nil
}

func cannotOpen(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return report.Unreadable.Fail("does not exist; check the path")
	}
	return report.Unreadable.Fail("cannot be opened (%v); check the path and its permissions", errors.Unwrap(err))
}

// Core reads a file of kind ELF.
func (f *File) Core() (*core.Dump, error) {
	dump, err := f.readCore()
	if err != nil {
		return nil, f.Failure(err)
	}
	dump.Warnings = append(f.Warnings(), dump.Warnings...)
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

// CutCore returns a core with only the memory that has been read of dump, which Core gave.
func (f *File) CutCore(dump *core.Dump) (io.Reader, error) {
	header, _ := elfraw.ParseHeader(f.head) // as Core did
	return elfcore.Cut(f.paged, header, len(dump.SymbolTables) > 0)
}
