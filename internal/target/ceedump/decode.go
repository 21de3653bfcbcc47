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

// These characters are the same in every EBCDIC code page.
const (
	ebcdicNewline  = 0x15
	ebcdicLineFeed = 0x25
	ebcdicBlank    = 0x40
	ebcdicZero     = 0xf0
	ebcdicNine     = 0xf9
)

// decode returns a file's text in UTF-8. recordLength is the length of its fixed records, or zero if that is not known.
func decode(data []byte, recordLength int, page *ebcdic.Table) (string, error) {
	if hasEBCDICMessage(data) {
		return decodeEBCDIC(data, recordLength, page)
	}
	var text strings.Builder
	text.Grow(len(data))
	_, err := io.Copy(&text, unicodeReader(bytes.NewReader(data)))
	return text.String(), err
}

// unicodeReader decodes UTF-8, or UTF-16 with a byte order mark.
func unicodeReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// decodeEBCDIC also finds the ends of the lines, which a data set keeps as the bounds of its records.
func decodeEBCDIC(data []byte, recordLength int, page *ebcdic.Table) (string, error) {
	if records := variableRecords(data); records != nil {
		return decodeRecords(records, page), nil
	}
	if recordLength == 0 {
		if bytes.IndexByte(data, ebcdicNewline) >= 0 || bytes.IndexByte(data, ebcdicLineFeed) >= 0 {
			return page.Decode(data), nil
		}
		recordLength = guessRecordLength(data)
	}
	if recordLength == 0 {
		return "", report.Damaged.Fail("is EBCDIC text that has lost the ends of its lines; transfer it again in text mode, or in binary with RDWs")
	}
	records := slices.Collect(slices.Chunk(data, recordLength))
	return decodeRecords(records, page), nil
}

// decodeRecords makes a line of each record.
func decodeRecords(records [][]byte, page *ebcdic.Table) string {
	var text strings.Builder
	for _, record := range records {
		text.WriteString(page.Decode(record))
		text.WriteByte('\n')
	}
	return text.String()
}

// hasEBCDICMessage looks for the id of a dump, or of a message from LE, its languages or the system.
func hasEBCDICMessage(data []byte) bool {
	for _, id := range [...]string{"CEE3DMP", "IEA995I", "IEF450I", "IEF472I", "DFHAC22", "DFHSR0001", "IDI0002I"} {
		if bytes.Contains(data, []byte(ebcdic.Eyecatcher(id))) {
			return true
		}
	}
	for _, facility := range [...]string{"CEE", "IGZ", "IBM", "EDC"} {
		if hasEBCDICMessageFrom(facility, data) {
			return true
		}
	}
	return false
}

// hasEBCDICMessageFrom looks for an id such as CEE3204S: the facility, four digits and a letter for the severity.
func hasEBCDICMessageFrom(facility string, data []byte) bool {
	const digitCount = 4
	prefix := []byte(ebcdic.Eyecatcher(facility))
	severities := []byte(ebcdic.Eyecatcher("IWESC"))
	for {
		_, rest, found := bytes.Cut(data, prefix)
		if !found || len(rest) <= digitCount {
			return false
		}
		digits := rest[:digitCount]
		isNumber := slices.Min(digits) >= ebcdicZero && slices.Max(digits) <= ebcdicNine
		if isNumber && slices.Contains(severities, rest[digitCount]) {
			return true
		}
		data = rest
	}
}

// variableRecords splits data in which a record descriptor word (RDW) precedes each record.
// It returns nil if the data does not start with one.
func variableRecords(data []byte) [][]byte {
	var records [][]byte
	for {
		length, ok := unpack.Descriptor(data)
		if !ok {
			return records
		}
		length = min(length, len(data))
		records = append(records, data[unpack.DescriptorSize:length])
		data = data[length:]
	}
}

// guessRecordLength finds the length of fixed records that were transferred without line ends.
// It returns the least length that divides the file and splits no word, or zero if there is none.
func guessRecordLength(data []byte) int {
	const shortest, longest = 72, 260
	for length := shortest; length <= longest; length++ {
		if len(data)%length == 0 && !splitsWord(data, length) {
			return length
		}
	}
	return 0
}

// splitsWord reports whether one of the records of a given length would end inside a word.
func splitsWord(data []byte, recordLength int) bool {
	for end := recordLength; end < len(data); end += recordLength {
		if data[end-1] != ebcdicBlank && data[end] != ebcdicBlank {
			return true
		}
	}
	return false
}
