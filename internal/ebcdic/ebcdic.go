// Package ebcdic decodes the code pages that z/OS programs and reports use.
package ebcdic

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/charmap"
)

// CodePage is a code page by its IBM number.
type CodePage uint16

// Default is the page of z/OS UNIX and of IBM's C compilers.
const Default CodePage = 1047

// CodePages are the supported pages, the default first.
var CodePages = []CodePage{Default, 37, 1140, 500, 273, 285, 297}

// national gives the pages that x/text lacks, by how they differ from 037.
func (p CodePage) national() map[byte]rune {
	switch p {
	case 500:
		return map[byte]rune{0x4a: '[', 0x4f: '!', 0x5a: ']', 0x5f: '^', 0xb0: '¢', 0xba: '¬', 0xbb: '|'}
	case 273:
		return map[byte]rune{
			0x43: '{', 0x4a: 'Ä', 0x4f: '!', 0x59: '~', 0x5a: 'Ü', 0x5f: '^', 0x63: '[', 0x6a: 'ö', 0x7c: '§', 0xa1: 'ß', 0xb0: '¢',
			0xb5: '@', 0xba: '¬', 0xbb: '|', 0xc0: 'ä', 0xcc: '¦', 0xd0: 'ü', 0xdc: '}', 0xe0: 'Ö', 0xec: '\\', 0xfc: ']',
		}
	case 285:
		return map[byte]rune{0x4a: '$', 0x5b: '£', 0xa1: '‾', 0xb0: '¢', 0xb1: '[', 0xba: '^', 0xbc: '~'}
	case 297:
		return map[byte]rune{
			0x44: '@', 0x48: '\\', 0x4a: '°', 0x4f: '!', 0x51: '{', 0x54: '}', 0x5a: '§', 0x5f: '^', 0x6a: 'ù',
			0x79: 'µ', 0x7b: '£', 0x7c: 'à', 0x90: '[', 0xa0: '`', 0xa1: '¨', 0xb0: '¢', 0xb1: '#', 0xb5: ']',
			0xba: '¬', 0xbb: '|', 0xbd: '~', 0xc0: 'é', 0xd0: 'è', 0xdd: '¦', 0xe0: 'ç',
		}
	}
	return nil
}

// String gives the number as IBM writes it, with three digits at least.
func (p CodePage) String() string {
	number := strconv.Itoa(int(p))
	return strings.Repeat("0", max(0, 3-len(number))) + number
}

// Table gives each byte's character.
type Table [256]rune

// Table returns the page's characters.
func (p CodePage) Table() *Table {
	base := charmap.CodePage037
	switch p {
	case Default:
		base = charmap.CodePage1047
	case 1140:
		base = charmap.CodePage1140
	}
	var table Table
	for b := range table {
		table[b] = base.DecodeByte(byte(b))
	}
	for b, character := range p.national() {
		table[b] = character
	}
	return &table
}

// Decode returns the text that data spells.
func (t *Table) Decode(data []byte) string {
	var text strings.Builder
	text.Grow(len(data))
	for _, b := range data {
		text.WriteRune(t[b])
	}
	return text.String()
}

// Field returns a padded field without its padding, or nothing if it is not all printable.
func (t *Table) Field(data []byte) string {
	text := strings.TrimRight(t.Decode(data), " \x00")
	if strings.ContainsFunc(text, unicode.IsControl) {
		return ""
	}
	return text
}

// Eyecatcher returns the bytes of a text made of letters, digits and blanks, which are the same in every page.
func Eyecatcher(text string) string {
	data := []byte(text)
	for i, b := range data {
		data[i], _ = charmap.CodePage037.EncodeRune(rune(b))
	}
	return string(data)
}
