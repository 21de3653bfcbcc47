package packages

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"corestack/internal/core/bundle"
	"corestack/internal/core/unpack"
	"corestack/internal/format/container"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/report"
)

const (
	// maxRatio bounds how many times its size a package may unpack to, once that is more than unpack.Unquestioned.
	// Programs and their DWARF shrink less than twenty times.
	maxRatio = 200
	// maxNesting allows for a zip of artifacts that holds a tar archive of packages.
	maxNesting = 3
	// maxLinks is how many links in a row Linux follows.
	maxLinks = 40
)

// contents are what is kept of a package: its ELF files, its links, and the packages in it.
type contents struct {
	files  []*File
	byName map[string]*File
	links  []string
	// targets gives each link's, by its name.
	targets map[string]string
	inner   []*Package
	err     error
}

// File is an ELF file in a package.
type File struct {
	// Path is the package's, a colon, and the member's name.
	Path     string
	Modified time.Time

	name    string
	buildID elfraw.BuildID
	holder  *Package
	stored  *io.SectionReader
}

// Open maps the file.
func (f *File) Open() (*object.File, error) {
	_, offset, size := f.stored.Outer()
	return object.MapPart(f.holder.store.spool, offset, size, f.Path)
}

// Package returns the one that holds the file, or nil for an archive.
func (f *File) Package() *report.Package {
	if index := f.holder.index(); index.Name != "" {
		return new(index.Package)
	}
	return nil
}

// Origin is the file on this machine that it comes from.
func (f *File) Origin() string { return f.holder.outermost().path }

func (p *Package) unpack() *contents {
	p.unpackOnce.Do(func() {
		p.contents = contents{byName: map[string]*File{}, targets: map[string]string{}}
		err := p.read(p.walk)
		// A checksum does not say which member is wrong, and a wrong one would still have its build ID.
		isSoundSoFar := errors.Is(err, container.ErrCut) || errors.Is(err, container.ErrOverLimit) || errors.Is(err, errNoRoom)
		if err != nil && !isSoundSoFar {
			p.contents = contents{}
		}
		// Of two members with one name, the later counts, as it does for tar.
		p.contents.files = slices.DeleteFunc(p.contents.files, func(f *File) bool { return p.contents.byName[f.name] != f })
		p.contents.err = err
	})
	return &p.contents
}

func (p *Package) walk(file *io.SectionReader) error {
	if bundle.Is(file) {
		return nil // its files are for its own dump, and may be a stranger's
	}
	watched, done := watch(file, "unpacking "+p.fileName, p.store.progress)
	defer done()
	outermost := p.outermost()
	allowed := max(unpack.Unquestioned, maxRatio*unpack.Size(outermost.check().size))
	left := int64(min(allowed, p.store.maxSize)) - outermost.unpacked.Load()
	size, err := container.NewReader(watched).Walk(max(left, 0), p.add)
	outermost.unpacked.Add(size)
	return err
}

func (p *Package) add(member container.Member) error {
	c := &p.contents
	if member.Target != "" {
		c.links = append(c.links, member.Name)
		c.targets[member.Name] = member.Target
		return nil
	}
	if p.isArchive() && HasPackageName(member.Name) {
		return p.addInner(member)
	}
	head := make([]byte, min(member.Size, elfraw.MaxHeaderSize))
	if _, err := io.ReadFull(member.Contents, head); err != nil {
		return err
	}
	if !isWorthKeeping(member.Name, head) {
		return nil
	}
	stored, err := p.store.keep(io.MultiReader(bytes.NewReader(head), member.Contents), member.Size)
	if err != nil {
		return err
	}
	file := &File{Path: p.path + ":" + member.Name, Modified: member.Modified, name: member.Name, holder: p, stored: stored}
	if opened, err := file.Open(); err == nil { // if not, a module of its name says why
		file.buildID = opened.BuildID
		opened.Close()
	}
	c.files = append(c.files, file)
	c.byName[file.name] = file
	return nil
}

// isWorthKeeping leaves out cores, a compiler's objects and a kernel's modules. Split DWARF and dwz's files are relocatable too.
func isWorthKeeping(name string, head []byte) bool {
	header, err := elfraw.ParseHeader(head)
	isUnlinked := header.Type == elf.ET_REL && hasSuffix(name, []string{".o", ".ko", ".ko.debug"})
	return err == nil && header.Type != elf.ET_CORE && !isUnlinked
}

func (p *Package) addInner(member container.Member) error {
	stored, err := p.store.keep(member.Contents, member.Size)
	if err != nil {
		return err
	}
	inner := &Package{store: p.store, path: p.path + ":" + member.Name, fileName: path.Base(member.Name), outer: p, stored: stored}
	depth := 0
	for outer := inner; outer != nil; outer = outer.outer {
		depth++
	}
	if depth > maxNesting {
		inner.unpackOnce.Do(func() {
			inner.contents.err = fmt.Errorf("it lies more than %d archives deep, %w", maxNesting, container.ErrOverLimit)
		})
	}
	p.contents.inner = append(p.contents.inner, inner)
	return nil
}

// follow returns the file that a name leads to through the package's links, or nil.
func (c *contents) follow(name string) *File {
	for range maxLinks {
		// With a merged /usr, a link may lead to either of a file's two paths.
		for _, spelling := range []string{name, "usr/" + name, strings.TrimPrefix(name, "usr/")} {
			if file := c.byName[spelling]; file != nil {
				return file
			}
		}
		name = c.targets[name]
		if name == "" {
			break
		}
	}
	return nil
}
