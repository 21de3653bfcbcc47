package debuginfo

import (
	"cmp"
	"encoding/hex"
	"fmt"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/memory"
)

// Companions find the files that DWARF refers to. Each offers candidates to accept, and reports whether it took one.
type Companions struct {
	// Supplementary is for the file that dwz shares among programs.
	Supplementary func(path string, id elfraw.BuildID, accept func(*object.File) bool) bool
	// Split is for a unit's .dwo file, or the package that holds it. directory is where the compiler ran.
	Split func(name, directory string, accept func(*object.File) bool) bool
}

// MissingError says that a companion was not found.
type MissingError struct{ What string }

func (e *MissingError) Error() string { return e.What + " was not found" }

// beside prepares to read a companion, whose faults count as this file's.
func (d *Data) beside(file *object.File, section func(name string) *object.Section) *Data {
	other := newData(d.layout, d.codeStart, section)
	other.file = file
	other.damage = d.damage
	other.whole = d.program()
	return other
}

// program returns the DWARF that this is a part of.
func (d *Data) program() *Data { return cmp.Or(d.whole, d) }

// supplementary returns the DWARF that this file shares with others, or nil.
func (d *Data) supplementary() *Data {
	if d.sharedSought || d.file == nil {
		return d.shared
	}
	d.sharedSought = true
	path, id := supplementLink(d.file)
	accept := func(file *object.File) bool {
		// A standard one has the same checksum as the link, and a GNU one has that build ID.
		if _, own := supplementLink(file); file.BuildID == id || own == id && file.Type != d.file.Type {
			d.shared = d.beside(file, file.Section)
			d.shared.sharedSought = true
		}
		return d.shared != nil
	}
	if id == "" || d.companions.Supplementary == nil || !d.companions.Supplementary(path, id, accept) {
		d.note(&MissingError{What: fmt.Sprintf("its supplementary file %s, with ID %s,", path, id)})
	}
	return d.shared
}

func supplementLink(file *object.File) (path string, id elfraw.BuildID) {
	var sum []byte
	cursor := func(name string) memory.Cursor {
		data, _ := file.Section(name).Bytes() // without them, there is no link
		return file.Cursor(data)
	}
	if c := cursor(".gnu_debugaltlink"); c.Len() > 0 {
		path, sum = string(c.CString()), c.Rest()
	} else {
		c = cursor(".debug_sup")
		c.Skip(3) // the version, and which end of the link this is
		path, sum = string(c.CString()), c.Bytes(c.ULEB())
	}
	return path, elfraw.BuildID(hex.EncodeToString(sum))
}
