package run

import (
	"io"
	"os"
	"path/filepath"

	"corestack/internal/core"
	"corestack/internal/core/elfcore"
	"corestack/internal/disk"
	"corestack/internal/format/elfraw"
	"corestack/internal/module"
)

// A test runner may remove the program that crashed, as `go test` always does. It cannot do so
// before the kernel has written the whole core, whose first pages say which program it was.

// holdProgram opens the program of a core that is being written, once that much of the core is there.
func (f *heldFile) holdProgram(header elfraw.Header) {
	info, err := f.Stat()
	// Each write is an event, so the core is read again only once it has doubled.
	if err != nil || f.program != nil || info.Size() < 2*f.sizeRead {
		return
	}
	f.sizeRead = info.Size()
	dump, err := elfcore.Read(core.NewPagedFile(f, uint64(info.Size())), header)
	if err != nil {
		return
	}
	for _, mapped := range dump.Files {
		if mapped.Start <= dump.Process.Entry && dump.Process.Entry < mapped.End {
			f.program, _, _ = disk.OpenRegular(mapped.Path) // if it is gone already, the report says so
		}
	}
}

// restoreProgram copies a program that was removed to where it is looked for, beside the core at corePath.
func (f *heldFile) restoreProgram(corePath string) error {
	if f.program == nil {
		return nil
	}
	defer f.program.Close()
	info, err := f.program.Stat()
	if err != nil || !isUnlinked(f.program) {
		return err
	}
	path := module.KeptProgram(corePath, filepath.Base(f.program.Name()))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := disk.ReplaceWith(path, io.NewSectionReader(f.program, 0, info.Size())); err != nil {
		return err
	}
	// A program that is newer than its core is doubted.
	return os.Chtimes(path, info.ModTime(), info.ModTime())
}
