package elfraw

import (
	"bytes"
	"debug/elf"
	"encoding/hex"

	"corestack/internal/memory"
)

// NoteHeaderSize is the same in both classes.
const NoteHeaderSize = 12

// NoteHeader opens a note; the owner's name and the contents follow.
type NoteHeader struct {
	NameSize, DataSize uint64
	Type               elf.NType
}

// ParseNoteHeader consumes NoteHeaderSize bytes.
func ParseNoteHeader(c *memory.Cursor) NoteHeader {
	return NoteHeader{NameSize: c.Uint(4), DataSize: c.Uint(4), Type: elf.NType(c.Uint(4))}
}

// NotePadded rounds the size of a note's name or contents up to its alignment.
func NotePadded(size uint64) uint64 { return (size + 3) &^ 3 }

// BuildID is a GNU build ID in hex; empty if there is none.
type BuildID string

// BuildIDIn returns the build ID among a run of notes.
func BuildIDIn(layout memory.Layout, notes []byte) BuildID {
	const gnuBuildID = 3
	return BuildID(hex.EncodeToString(findNote(layout, notes, "GNU", gnuBuildID)))
}

// PackageNoteIn returns the JSON text of .note.package, if that is among a run of notes.
func PackageNoteIn(layout memory.Layout, notes []byte) []byte {
	const packagingMetadata = 0xcafe1a7e // NT_FDO_PACKAGING_METADATA
	return bytes.TrimRight(findNote(layout, notes, "FDO", packagingMetadata), "\x00")
}

func findNote(layout memory.Layout, notes []byte, owner string, noteType uint32) []byte {
	for c := layout.Cursor(notes); c.Len() > 0; {
		note := ParseNoteHeader(&c)
		name, data := c.Bytes(NotePadded(note.NameSize)), c.Bytes(note.DataSize)
		if uint32(note.Type) == noteType && memory.Text(name) == owner {
			return data
		}
		c.Skip(NotePadded(note.DataSize) - note.DataSize)
	}
	return nil
}

// BuildID returns the build ID that lies within image, the start of a file.
func (h Header) BuildID(image []byte) BuildID {
	for _, segment := range h.Segments(image) {
		if segment.Type != elf.PT_NOTE {
			continue
		}
		if id := BuildIDIn(h.Layout, Slice(image, segment.Off, segment.Filesz)); id != "" {
			return id
		}
	}
	return ""
}
