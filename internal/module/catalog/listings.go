package catalog

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"corestack/internal/core/load"
	"corestack/internal/core/unpack"
	"corestack/internal/core/zostext"
	"corestack/internal/ebcdic"
	"corestack/internal/format/listing"
	"corestack/internal/report"
)

// MaxListingSize bounds a file of listings.
const MaxListingSize = 256 << 20

// Key is a name as z/OS keeps it for a program: eight capitals, with a zero for each hyphen.
type Key string

// KeyOf returns the same for the name in a program's source and for that in its load module.
func KeyOf(name string) Key {
	const longest = 8
	name = strings.ReplaceAll(strings.ToUpper(name), "-", "0")
	return Key(name[:min(len(name), longest)])
}

// Listings are those in one file.
type Listings struct {
	Path string
	listing.Contents
	programs map[Key][]*listing.Program
	maps     map[Key][]*listing.Map
}

// IsEmpty reports whether the file has none.
func (l *Listings) IsEmpty() bool { return len(l.Programs) == 0 && len(l.Maps) == 0 && !l.IsCut }

// ProgramsCalled returns those that have a section or an entry point whose name has the same Key.
func (l *Listings) ProgramsCalled(name string) []*listing.Program { return l.programs[KeyOf(name)] }

// MapsCalled returns those of the modules that have a name with the same Key.
func (l *Listings) MapsCalled(name string) []*listing.Map { return l.maps[KeyOf(name)] }

func (l *Listings) keys() []Key {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(l.programs)), maps.Keys(l.maps))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// ListingsIn returns those in a file, which may have none. An error continues a sentence that starts with the file's name.
func ListingsIn(file *load.File, page *ebcdic.Table) (*Listings, error) {
	return readListings(file.Path, io.NewSectionReader(file, 0, int64(file.Size)), file.RecordLength, page)
}

func readListings(path string, file *io.SectionReader, recordLength int, page *ebcdic.Table) (*Listings, error) {
	if !unpack.MayBeText(file) {
		return &Listings{Path: path}, nil
	}
	if file.Size() > MaxListingSize {
		return nil, report.OverLimit.Fail("is over %d MiB, which is the limit; cut it down to the listing that matters", MaxListingSize>>20)
	}
	isEBCDIC, hasMarker, err := findMarker(file)
	if err != nil {
		return nil, report.CannotRead(err)
	}
	if !hasMarker {
		return &Listings{Path: path}, nil
	}
	source := zostext.Source{File: file, RecordLength: recordLength, Page: page}
	contents := listing.Parse(func(yield func(string) bool) { err = zostext.EachLine(source, isEBCDIC, yield) })
	if err != nil {
		return nil, err
	}
	return newListings(path, contents), nil
}

// findMarker searches a file for the text of a listing's heading, which is far quicker than reading its lines.
func findMarker(file *io.SectionReader) (isEBCDIC, isFound bool, err error) {
	const blockSize, overlap = 64 << 10, 64
	block := make([]byte, blockSize+overlap)
	var markers [][]byte
	for offset := int64(0); offset < file.Size(); offset += blockSize {
		count, err := file.ReadAt(block, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return false, false, err
		}
		if offset == 0 {
			markers, isEBCDIC = markersFor(block[:count])
		}
		if slices.ContainsFunc(markers, func(marker []byte) bool { return bytes.Contains(block[:count], marker) }) {
			return isEBCDIC, true, nil
		}
	}
	return false, false, nil
}

// markersFor spells the markers as a file that starts with head would. What is printed is mostly blanks, so those show its encoding.
func markersFor(head []byte) (markers [][]byte, isEBCDIC bool) {
	isEBCDIC = bytes.Count(head, []byte(ebcdic.Eyecatcher(" "))) > bytes.Count(head, []byte(" "))
	isUTF16 := bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
	for _, marker := range listing.Markers {
		switch {
		case isUTF16:
			marker = strings.Join(strings.Split(marker, ""), "\x00") // in either byte order
		case isEBCDIC:
			marker = ebcdic.Eyecatcher(marker)
		}
		markers = append(markers, []byte(marker))
	}
	return markers, isEBCDIC
}

func newListings(path string, contents listing.Contents) *Listings {
	l := &Listings{Path: path, Contents: contents, programs: map[Key][]*listing.Program{}, maps: map[Key][]*listing.Map{}}
	for _, program := range contents.Programs {
		for _, symbol := range slices.Concat(program.Sections, program.Entries) {
			addOnce(l.programs, KeyOf(symbol.Name), program)
		}
	}
	for _, m := range contents.Maps {
		for _, name := range m.Names {
			addOnce(l.maps, KeyOf(name), m)
		}
	}
	return l
}

// addOnce relies on all the names of one value coming together.
func addOnce[T comparable](index map[Key][]T, key Key, value T) {
	if list := index[key]; len(list) == 0 || list[len(list)-1] != value {
		index[key] = append(list, value)
	}
}
