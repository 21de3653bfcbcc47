// Package progobj finds the loaded part of a z/OS program object. IBM does not publish the format,
// so the header's fields are those that real files and their binder maps agree on.
package progobj

import (
	"bytes"

	"corestack/internal/ebcdic"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
)

// HeadSize is how much of a file ParseHeader needs.
const HeadSize = 4096

// The header ends with a table of the file's parts.
const (
	headerPartCount = 0x14
	headerParts     = 0x18

	partType   = 0x00
	partOffset = 0x04
	partLength = 0x08
	partSize   = 0x0c

	typeName = 2
	typeText = 7
)

// Header says what a program object holds.
type Header struct {
	// Name is the one that it was bound with. It may be empty.
	Name string
	// The text is what is loaded at the module's start: its code and constants, with no address filled in.
	TextOffset, TextSize uint64
}

// ParseHeader returns false if head is not the start of a program object.
func ParseHeader(head []byte, page *ebcdic.Table) (Header, bool) {
	const maxParts = 64
	if !bytes.HasPrefix(head, []byte(ebcdic.Eyecatcher("IEWPLMH "))) {
		return Header{}, false
	}
	layout := memory.Layout{Order: memory.BigEndian}
	var h Header
	for i := range min(layout.UintAt(head, headerPartCount, 4), maxParts) {
		part := elfraw.Slice(head, headerParts+i*partSize, partSize)
		offset := layout.UintAt(part, partOffset, 4)
		length := layout.UintAt(part, partLength, 4)
		switch layout.UintAt(part, partType, 2) {
		case typeName:
			h.Name = page.Field(elfraw.Slice(head, offset, length))
		case typeText:
			h.TextOffset, h.TextSize = offset, length
		}
	}
	return h, h.TextSize != 0
}
