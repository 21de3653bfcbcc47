package ceedump

import (
	"bufio"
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
	ebcdicBar      = 0x4f // It is an exclamation mark in some.
	ebcdicZero     = 0xf0
	ebcdicNine     = 0xf9
)

// decodeLines calls use for each line of a file that is not empty, in UTF-8, until that returns false.
// It holds only a little of the file at a time.
func decodeLines(source Source, use func(line string) bool) error {
	isEBCDIC, err := anyChunk(source.fromStart(), hasEBCDICMessage)
	if err != nil {
		return unreadable(err)
	}
	records := bufio.NewScanner(unicodeReader(source.fromStart()))
	records.Split(splitAtEither('\n', '\r'))
	decode := func(record []byte) string { return string(record) }
	if isEBCDIC {
		split, err := ebcdicRecords(source)
		if err != nil {
			return err
		}
		records = bufio.NewScanner(source.fromStart())
		records.Split(split)
		decode = source.Page.Decode
	}

	// A byte that is not UTF-8 becomes a character of three bytes.
	const longestRecord = 3*MaxSize + 1
	records.Buffer(make([]byte, chunkSize), longestRecord)
	for records.Scan() {
		if !eachLineOf(decode(records.Bytes()), use) {
			return nil
		}
	}
	if err := records.Err(); err != nil {
		return unreadable(err)
	}
	return nil
}

// unicodeReader decodes UTF-8, or UTF-16 with a byte order mark.
func unicodeReader(r io.Reader) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(r, chunkSize), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// eachLineOf splits a record at every other kind of line end. U+0085 is what EBCDIC's newline decodes to.
func eachLineOf(record string, use func(line string) bool) bool {
	if isPlain(record) {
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
	head, err := io.ReadAll(io.LimitReader(source.fromStart(), headSize))
	if err != nil {
		return nil, unreadable(err)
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

// hasEBCDICMessage looks for the start of a dump, or for the id of a message that can tell of a failure.
func hasEBCDICMessage(data []byte) bool {
	for _, id := range ebcdicKeywords() {
		if bytes.Contains(data, id) {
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
	for end := recordLength; end < len(data); end += recordLength {
		// A row of storage can fill its record, and carriage control can start the next.
		endsWord := data[end-1] == ebcdicBlank || data[end-1] == ebcdicBar
		if !endsWord && data[end] != ebcdicBlank {
			return true
		}
	}
	return false
}
