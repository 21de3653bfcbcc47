// Package catalog finds the files that say more of a z/OS program than its dump does: listings, binder maps and program objects.
package catalog

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"corestack/internal/core/load"
	"corestack/internal/disk"
	"corestack/internal/ebcdic"
	"corestack/internal/format/progobj"
	"corestack/internal/report"
)

// Catalog has the listings that the user named, and what lies under --search. That is indexed once,
// when a z/OS dump first needs it. Once the listings are added, it is safe for concurrent use.
type Catalog struct {
	roots []string
	page  *ebcdic.Table
	named []*Listings

	indexed sync.Once
	// byKey has the files that list a program or a module of each name. Only the names are kept, since a tree may have thousands.
	byKey   map[Key][]func() *Listings
	objects []*Object
}

// New returns the Catalog of the trees under roots.
func New(roots []string, page ebcdic.CodePage) *Catalog {
	return &Catalog{roots: roots, page: page.Table()}
}

// AddListings reads the files that the user named. They may be compressed or packed, as a dump may.
func (c *Catalog) AddListings(paths []string) error {
	for _, path := range paths {
		if slices.ContainsFunc(c.named, func(l *Listings) bool { return l.Path == path }) {
			continue
		}
		listings, err := c.readNamed(path)
		if err != nil {
			return fmt.Errorf("the listing %w", err)
		}
		c.named = append(c.named, listings)
	}
	return nil
}

func (c *Catalog) readNamed(path string) (*Listings, error) {
	if path == load.StandardInput {
		return nil, report.Usage.Fail("cannot be standard input; save it, and name the file")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, report.Usage.Fail("%s is a directory; name it with --search", path)
	}
	file, err := load.Open(path, load.Options{MaxSize: MaxListingSize})
	if failure, isFailure := errors.AsType[*report.Failure](err); isFailure && failure.Code == report.OverLimit {
		// Its advice would be --max-size, which does not hold for a listing.
		return nil, report.OverLimit.Fail("%s cannot be unpacked within %d MiB, which is the limit; unpack it, and cut it down to the listing that matters", path, MaxListingSize>>20)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	listings, err := ListingsIn(file, c.page)
	switch {
	case err != nil:
		return nil, file.Failure(err)
	case file.Flaw != "":
		return nil, file.Failure(report.Damaged.Fail("is damaged"))
	case listings.IsEmpty():
		return nil, file.Failure(report.Unsupported.Fail("holds no listing of a COBOL or assembler program that compiled, and no binder map; " +
			"name the SYSPRINT of such a step, with its page headings"))
	}
	return listings, nil
}

// Named returns the listings that the user named.
func (c *Catalog) Named() []*Listings { return c.named }

// IsEmpty reports whether there is nothing to find. A nil Catalog is empty.
func (c *Catalog) IsEmpty() bool { return c == nil || len(c.named) == 0 && len(c.roots) == 0 }

// Search returns the files under the roots that list a program or a module of this name.
func (c *Catalog) Search(name string) []*Listings {
	c.indexed.Do(c.index)
	var found []*Listings
	for _, read := range c.byKey[KeyOf(name)] {
		found = append(found, read())
	}
	return found
}

// Objects returns the program objects under the roots.
func (c *Catalog) Objects() []*Object {
	if c.IsEmpty() {
		return nil
	}
	c.indexed.Do(c.index)
	return c.objects
}

func (c *Catalog) index() {
	c.byKey = map[Key][]func() *Listings{}
	for _, root := range c.roots {
		// The separator lets a root be a link; links to directories below it are not followed, so none can loop.
		_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				c.indexFile(path)
			}
			return nil // what cannot be read is passed over
		})
	}
}

func (c *Catalog) indexFile(path string) {
	file, info, err := disk.OpenRegular(path)
	if err != nil {
		return
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, progobj.HeadSize)) // what can be read must do
	if header, ok := progobj.ParseHeader(head, c.page); ok {
		c.objects = append(c.objects, newObject(path, header))
		return
	}
	listings, err := readListings(path, io.NewSectionReader(file, 0, info.Size()), 0, c.page)
	if err != nil {
		return
	}
	reread := sync.OnceValue(func() *Listings { return c.readFound(path) })
	for _, key := range listings.keys() {
		c.byKey[key] = append(c.byKey[key], reread)
	}
}

// readFound returns no listings if the file has changed for the worse since it was indexed.
func (c *Catalog) readFound(path string) *Listings {
	file, info, err := disk.OpenRegular(path)
	if err != nil {
		return &Listings{Path: path}
	}
	defer file.Close()
	listings, err := readListings(path, io.NewSectionReader(file, 0, info.Size()), 0, c.page)
	if err != nil {
		return &Listings{Path: path}
	}
	return listings
}
