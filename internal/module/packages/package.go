package packages

import (
	"errors"
	"hash/crc32"
	"io"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"corestack/internal/disk"
	"corestack/internal/format/container"
	"corestack/internal/report"
)

// Package is a deb, an rpm or an archive. It is read in up to three steps, each at most once: its check, its index and its contents.
type Package struct {
	store *Store
	// path is as reports show it, and fileName its last part.
	path, fileName string
	// isNamed says that --search names this file itself.
	isNamed bool
	// outer is the archive that holds it, if one does, and stored its place in the spool.
	outer  *Package
	stored *io.SectionReader
	// unpacked counts the bytes that have come out of it, and out of the packages in it.
	unpacked atomic.Int64

	checkOnce, indexOnce, unpackOnce sync.Once

	checked  check
	indexed  index
	contents contents
}

// check is what can be told without decompressing anything.
type check struct {
	format container.Format
	size   int64
	err    error
}

// index is a container.Index that is small enough to keep for every package of a distribution.
type index struct {
	container.Index
	// names has the sorted hashes of the files' base names, with and without their versions. It is nil if they are not listed.
	names []uint32
	err   error
}

func (i *index) lists(name string) bool {
	_, found := slices.BinarySearch(i.names, hashOf(name))
	return found
}

func (i *index) listsVersionOf(name string) bool { return i.lists(anyVersionOf(name)) }

// anyVersionOf returns the key that all versions of a name share. No base name ends in a slash, so it is not taken for one.
func anyVersionOf(name string) string { return withoutVersion(name) + "/" }

func hashOf(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) }

// read opens the file for one step, so that a thousand packages do not hold a thousand descriptors.
func (p *Package) read(step func(*io.SectionReader) error) error {
	if p.stored != nil {
		return step(p.stored)
	}
	file, info, err := disk.OpenRegular(p.path)
	if err != nil {
		return err
	}
	defer file.Close()
	return step(io.NewSectionReader(file, 0, info.Size()))
}

func (p *Package) check() *check {
	p.checkOnce.Do(func() {
		p.checked.err = p.read(func(file *io.SectionReader) error {
			reader := container.NewReader(file)
			p.checked.format = reader.Format
			p.checked.size = file.Size()
			return reader.Check()
		})
	})
	return &p.checked
}

func (p *Package) index() *index {
	p.indexOnce.Do(func() {
		i := &p.indexed
		i.err = p.read(func(file *io.SectionReader) (err error) {
			i.Index, err = container.NewReader(file).Index()
			return err
		})
		if i.Files != nil {
			i.names = []uint32{}
		}
		for _, file := range i.Files {
			if name := path.Base(file); !isData(file) {
				i.names = append(i.names, hashOf(name), hashOf(anyVersionOf(name)))
			}
		}
		slices.Sort(i.names)
		i.Files = nil
	})
	return &p.indexed
}

// isData tells the files that are often named after a program, and never are one.
func isData(file string) bool {
	dir := path.Dir(file)
	return dir == "usr/share/lintian/overrides" || dir == "usr/share/bash-completion/completions"
}

func (p *Package) isArchive() bool {
	format := p.check().format
	return format == container.Tar || format == container.Zip
}

func (p *Package) outermost() *Package {
	for p.outer != nil {
		p = p.outer
	}
	return p
}

// warning tells of an error in any step.
func (p *Package) warning(err error) report.Warning {
	switch {
	case errors.Is(err, container.ErrOverLimit):
		return report.LimitReached.Warn("the package %s is not read to its end, since %v; unpack it, and name the directory with --search", p.path, err)
	case errors.Is(err, container.ErrCut):
		return report.BadPackage.Warn("the package %s is cut short, so files in it may be missed; fetch it again", p.path)
	case errors.Is(err, errNoRoom):
		return report.BadPackage.Warn("the package %s %v; set TMPDIR to a directory with room", p.path, err)
	}
	return report.BadPackage.Warn("the package %s cannot be read (%v), so no file in it is used; fetch it again", p.path, err)
}
