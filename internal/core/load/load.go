// Package load tells what a file is, and opens it with the right reader.
package load

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"corestack/internal/core"
	"corestack/internal/core/bundle"
	"corestack/internal/core/unpack"
	"corestack/internal/core/zosdump"
	"corestack/internal/disk"
	"corestack/internal/report"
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
	// MaxSize is that of unpack.Options.
	MaxSize unpack.Size
	// NotesReads prepares for CutCore.
	NotesReads bool
	// ShowsFailure, if set, searches a member of an archive for a failure on z/OS.
	ShowsFailure func(io.Reader) (bool, error)
}

func (o Options) unpacking() unpack.Options {
	return unpack.Options{Progress: o.Progress, MaxSize: o.MaxSize, Claim: claimedSize}
}

// Open opens a file, and takes off its containers.
func Open(path string, options Options) (f *File, err error) {
	f = &File{Path: path, options: options}
	if path == StandardInput {
		f.Path = "standard input"
		f.File, err = unpack.OpenStream(options.Stdin, options.unpacking())
	} else {
		f.File, err = openNamed(path, options.unpacking())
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
		return report.CannotRead(err)
	}
	return nil
}

func (f *File) openBundle() (err error) {
	f.Bundle, err = bundle.Open(f.File, f.head, f.Path, f.options.unpacking())
	if errors.Is(err, bundle.ErrOtherZip) {
		return cmp.Or(f.archiveRefusal(), err)
	}
	if err != nil {
		return err
	}
	dump, err := f.Bundle.Dump()
	if err != nil {
		return err
	}
	f.archive, f.File, dump.RecordLength = f.File, dump, f.Bundle.RecordLength
	return f.readHead()
}

// Head returns the file's first bytes.
func (f *File) Head() []byte { return append([]byte{}, f.head...) }

// IsArchive reports whether the file is a tar archive. A zip that is no bundle is not opened at all.
func (f *File) IsArchive() bool { return isTar(f.head) }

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

func openNamed(path string, options unpack.Options) (*unpack.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		pipe, err := os.Open(path)
		if err != nil {
			return nil, cannotOpen(errors.Unwrap(err))
		}
		defer pipe.Close()
		return unpack.OpenStream(pipe, options)
	}
	file, info, err := disk.OpenRegular(path)
	if err != nil {
		return nil, cannotOpen(err)
	}
	return unpack.Open(file, uint64(info.Size()), options)
}

func cannotOpen(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return report.Unreadable.Fail("does not exist; check the path")
	case errors.Is(err, disk.ErrDirectory):
		return report.NotADump.Fail("is a directory; name a core file in it")
	case errors.Is(err, disk.ErrNotRegular):
		return report.Unsupported.Fail("is a device; name a file, or - for standard input")
	}
	return report.Unreadable.Fail("cannot be opened (%v); check the path and its permissions", err)
}
