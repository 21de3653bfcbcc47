package zosdump

import (
	"bytes"
	"io"
	"regexp"
	"sync"
	"unicode"

	"corestack/internal/ebcdic"
)

// Language Environment keeps a job's environment on its heap, as C strings. The pages that a report reads can hold some by chance.

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z_][A-Z0-9_]{2,}=([ -~]+)(?:\x00|$)`) })

// blankVariables blanks the value of each NAME=value in a page, whether it is in EBCDIC or in ASCII.
func blankVariables(page []byte, text *ebcdic.Table) {
	const ebcdicAsterisk = 0x5c
	blank := func(decode func(byte) rune, asterisk byte) {
		// One byte for each character keeps the offsets the same.
		ascii := make([]byte, len(page))
		for i, b := range page {
			ascii[i] = byte(min(decode(b), unicode.MaxASCII))
		}
		for _, match := range variable().FindAllSubmatchIndex(ascii, -1) {
			value := page[match[2]:match[3]]
			copy(value, bytes.Repeat([]byte{asterisk}, len(value)))
		}
	}
	blank(func(b byte) rune { return text[b] }, ebcdicAsterisk)
	blank(func(b byte) rune { return rune(b) }, '*')
}

// blankedRecord reads a record of storage, less its variables. It holds the record only while that is being read.
type blankedRecord struct {
	stored  io.Reader
	text    *ebcdic.Table
	blanked *bytes.Reader
}

func (b *blankedRecord) Read(p []byte) (int, error) {
	if b.blanked == nil {
		record, err := io.ReadAll(b.stored)
		if err != nil {
			return 0, err
		}
		blankVariables(record[min(len(record), prefixSize):], b.text)
		b.blanked = bytes.NewReader(record)
	}
	return b.blanked.Read(p)
}
