package ceedump

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"corestack/internal/core/unpack"
	"corestack/internal/ebcdic"
	"corestack/internal/report"
)

// decode returns a file's text. recordLength is that of its fixed records, if known.
func decode(data []byte, recordLength int, page *ebcdic.Table) (string, error) {
	if !hasEBCDICMessage(data) {
		var text strings.Builder
		text.Grow(len(data))
		_, err := io.Copy(&text, textOf(bytes.NewReader(data)))
		return text.String(), err
	}
	records := variableRecords(data)
	if records == nil {
		const newline, lineFeed = "\x15", "\x25"
		if recordLength == 0 && (bytes.Contains(data, []byte(newline)) || bytes.Contains(data, []byte(lineFeed))) {
			return page.Decode(data), nil
		}
		if recordLength == 0 {
			recordLength = fixedLength(data)
		}
		if recordLength == 0 {
			return "", report.Damaged.Fail("is EBCDIC text that has lost the ends of its lines; transfer it again in text mode, or in binary with RDWs")
		}
		records = slices.Collect(slices.Chunk(data, recordLength))
	}
	var text strings.Builder
	for _, record := range records {
		text.WriteString(page.Decode(record))
		text.WriteByte('\n')
	}
	return text.String(), nil
}

// textOf reads UTF-8, or UTF-16 with a byte order mark.
func textOf(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// hasEBCDICMessage looks for the id of a dump, or of a message of LE, its languages or the system.
func hasEBCDICMessage(data []byte) bool {
	const zero, nine = 0xf0, 0xf9
	for _, id := range [...]string{"CEE3DMP", "IEA995I", "IEF450I", "IEF472I", "DFHAC22", "DFHSR0001", "IDI0002I"} {
		if bytes.Contains(data, []byte(ebcdic.Eyecatcher(id))) {
			return true
		}
	}
	for _, facility := range [...]string{"CEE", "IGZ", "IBM", "EDC"} {
		for rest, found := data, true; found; {
			_, rest, found = bytes.Cut(rest, []byte(ebcdic.Eyecatcher(facility)))
			if len(rest) > 4 && slices.Min(rest[:4]) >= zero && slices.Max(rest[:4]) <= nine && strings.Contains(ebcdic.Eyecatcher("IWESC"), string(rest[4:5])) {
				return true
			}
		}
	}
	return false
}

// variableRecords splits data in which a descriptor word precedes each record; nil if it is not so.
func variableRecords(data []byte) [][]byte {
	var records [][]byte
	for length, ok := unpack.Descriptor(data); ok; length, ok = unpack.Descriptor(data) {
		length = min(length, len(data))
		records, data = append(records, data[unpack.DescriptorSize:length]), data[length:]
	}
	return records
}

// fixedLength finds the length of records that were transferred without their
// ends: the least that divides the file and cuts no word. It is zero if there is none.
func fixedLength(data []byte) int {
	const blank, shortest, longest = 0x40, 72, 260
	for length := shortest; length <= longest; length++ {
		fits := len(data)%length == 0
		for end := length; fits && end < len(data); end += length {
			fits = data[end-1] == blank || data[end] == blank
		}
		if fits {
			return length
		}
	}
	return 0
}
