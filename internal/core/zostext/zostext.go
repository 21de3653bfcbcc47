// Package zostext turns a text that came from z/OS into lines of UTF-8, however it was transferred.
package zostext

import (
	"bufio"
	"bytes"
	"io"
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
)

const chunkSize = 64 << 10

// Source is a file of text.
type Source struct {
	File *io.SectionReader
	// RecordLength is that of its fixed records, or zero if that is not known.
	RecordLength int
	// Page decodes the file if that is in EBCDIC, and any storage that it prints.
	Page *ebcdic.Table
}

// FromStart returns a new reader of the file.
func (s Source) FromStart() io.Reader { return io.NewSectionReader(s.File, 0, s.File.Size()) }

// EachLine calls use for each line of a file that is not empty, until that returns false. It holds only
// a little of the file at a time. An error continues a sentence that starts with the file's name.
func EachLine(source Source, isEBCDIC bool, use func(line string) bool) error {
	records := bufio.NewScanner(UnicodeReader(source.FromStart()))
	records.Split(splitAtEither('\n', '\r'))
	decode := func(record []byte) string { return string(record) }
	if isEBCDIC {
		split, err := ebcdicRecords(source)
		if err != nil {
			return err
		}
		records = bufio.NewScanner(source.FromStart())
		records.Split(split)
		decode = source.Page.Decode
	}

	// A byte that is not UTF-8 becomes a character of three bytes.
	longestRecord := 3*int(source.File.Size()) + chunkSize
	records.Buffer(make([]byte, chunkSize), longestRecord)
	for records.Scan() {
		if !eachLineOf(decode(records.Bytes()), use) {
			return nil
		}
	}
	if err := records.Err(); err != nil {
		return report.CannotRead(err)
	}
	return nil
}

// UnicodeReader decodes UTF-8, or UTF-16 with a byte order mark.
func UnicodeReader(r io.Reader) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(r, chunkSize), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// UncheckedReader is UnicodeReader for a search. It leaves the bytes that are not UTF-8, which is much faster on a binary file.
func UncheckedReader(r io.Reader) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(r, chunkSize), unicode.BOMOverride(transform.Nop))
}

// eachLineOf splits a record at every other kind of line end. U+0085 is what EBCDIC's newline decodes to.
func eachLineOf(record string, use func(line string) bool) bool {
	if IsPlain(record) {
		return record == "" || use(record)
	}
	isLineEnd := func(r rune) bool { return r == '\n' || r == '\r' || r == '\f' || r == '\u0085' || r == '\u2028' }
	for line := range strings.FieldsFuncSeq(record, isLineEnd) {
		if !use(line) {
			return false
		}
	}
	return true
}

// IsPlain reports whether a record has only printable ASCII, and so no line end.
func IsPlain(record string) bool {
	for i := range len(record) {
		if record[i] < ' ' || record[i] > '~' {
			return false
		}
	}
	return true
}

// splitAtEither ends a record at a byte, or at another where the first does not occur. A record may still hold the other.
func splitAtEither(usual, other byte) bufio.SplitFunc {
	// searched is how much of the data is known to have neither. Searching it again would make a long line take quadratic time.
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.IndexByte(data[searched:], usual)
		if end < 0 {
			end = bytes.LastIndexByte(data[searched:], other)
		}
		if end >= 0 {
			end += searched
			searched = 0
			return end + 1, bytes.TrimSuffix(data[:end], []byte{other}), nil
		}
		if atEOF && len(data) > 0 {
			searched = 0
			return len(data), data, nil
		}
		searched = len(data)
		return 0, nil, nil
	}
}

// ebcdicRecords finds the ends of the lines, which a data set keeps as the bounds of its records.
func ebcdicRecords(source Source) (bufio.SplitFunc, error) {
	const headSize = 4 << 20
	head, err := io.ReadAll(io.LimitReader(source.FromStart(), headSize))
	if err != nil {
		return nil, report.CannotRead(err)
	}
	if _, ok := unpack.Descriptor(head); ok {
		return splitVariable, nil
	}
	if source.RecordLength > 0 {
		return splitFixed(source.RecordLength), nil
	}
	if bytes.IndexByte(head, ebcdicNewline) >= 0 || bytes.IndexByte(head, ebcdicLineFeed) >= 0 {
		return splitAtEither(ebcdicNewline, ebcdicLineFeed), nil
	}
	if length := guessRecordLength(head, source.File.Size()); length > 0 {
		return splitFixed(length), nil
	}
	return nil, report.Damaged.Fail("is EBCDIC text that has lost the ends of its lines; transfer it again in text mode, or in binary with RDWs")
}

// splitVariable is for data in which a record descriptor word (RDW) precedes each record.
func splitVariable(data []byte, atEOF bool) (int, []byte, error) {
	if len(data) < unpack.DescriptorSize {
		return 0, nil, nil
	}
	length, ok := unpack.Descriptor(data)
	if !ok {
		// What follows may still show a failure, so it is read as it stands.
		return len(data), data, nil
	}
	if length > len(data) && !atEOF {
		return 0, nil, nil
	}
	length = min(length, len(data))
	return length, data[unpack.DescriptorSize:length], nil
}

func splitFixed(length int) bufio.SplitFunc {
	return func(data []byte, atEOF bool) (int, []byte, error) {
		isPartial := len(data) < length && !atEOF
		if isPartial || len(data) == 0 {
			return 0, nil, nil
		}
		end := min(length, len(data))
		return end, data[:end], nil
	}
}

// guessRecordLength finds the length of fixed records that were transferred without line ends.
// It returns the least length that divides the file and splits no word in its head, or zero if there is none.
func guessRecordLength(head []byte, fileSize int64) int {
	const shortest, longest = 72, 260
	for length := shortest; length <= longest; length++ {
		if fileSize%int64(length) == 0 && !splitsWord(head, length) {
			return length
		}
	}
	return 0
}

// splitsWord reports whether one of the records of a given length would end inside a word.
func splitsWord(data []byte, recordLength int) bool {
	// A full record may be followed by carriage control, but only in a file where every record starts with that.
	controls := []byte(ebcdic.Eyecatcher(" 01-+"))
	touches, allHaveControl := false, true
	for end := recordLength; end < len(data); end += recordLength {
		touches = touches || data[end-1] != ebcdicBlank && data[end] != ebcdicBlank
		allHaveControl = allHaveControl && bytes.IndexByte(controls, data[end]) >= 0
	}
	return touches && !allHaveControl
}
