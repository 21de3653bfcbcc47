package triage

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const (
	maxListSize = 64 << 20
	// maxLineSize is how much of a line is looked at. The rest can only be free text.
	maxLineSize = 1 << 20
)

var errListTooLarge = fmt.Errorf("it is past the limit of %d MiB", maxListSize>>20)

// listText reads a known list line by line, and notes how it was written, so that what is added can match.
type listText struct {
	scanner *bufio.Scanner
	// mark is the byte order mark, if the list has one.
	mark     string
	encoding encoding.Encoding
	// size counts the bytes so far, in UTF-8.
	size    int
	hasCRLF bool
	// lastByte is the last so far.
	lastByte byte

	// number is that of the line at hand. isRest says that its start was an earlier piece.
	number int
	isRest bool
	// searched is how much of the next piece is known to have no line end, so that a long line is searched once.
	searched int
}

func newListText(list io.Reader) *listText {
	t := &listText{encoding: encoding.Nop, lastByte: '\n'}
	buffered := bufio.NewReader(list)
	for mark, meant := range map[string]encoding.Encoding{
		"\ufeff":   encoding.Nop,
		"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if start, _ := buffered.Peek(len(mark)); string(start) == mark { // the scanner meets any error again
			t.mark = mark
			t.encoding = meant
		}
	}
	_, _ = buffered.Discard(len(t.mark)) // it is buffered
	t.scanner = bufio.NewScanner(t.encoding.NewDecoder().Reader(buffered))
	t.scanner.Buffer(nil, maxLineSize)
	t.scanner.Split(t.splitLine)
	return t
}

// next moves to the next line, or to the next piece of a long one.
func (t *listText) next() bool {
	if !t.scanner.Scan() {
		return false
	}
	t.isRest = t.lastByte != '\n' && t.lastByte != '\r'
	if !t.isRest {
		t.number++
	}
	piece := t.piece()
	t.size += len(piece)
	t.hasCRLF = t.hasCRLF || bytes.HasSuffix(piece, []byte("\r\n"))
	t.lastByte = piece[len(piece)-1]
	return t.size <= maxListSize
}

// piece includes the line's end, and is valid until the next call of next.
func (t *listText) piece() []byte { return t.scanner.Bytes() }

func (t *listText) err() error {
	if t.size > maxListSize {
		return errListTooLarge
	}
	return t.scanner.Err()
}

// splitLine takes the line end of any system.
func (t *listText) splitLine(data []byte, atEOF bool) (int, []byte, error) {
	end := t.searched
	for end < len(data) && data[end] != '\n' && data[end] != '\r' {
		end++
	}
	rest := data[end:]
	switch mayGoOn := len(rest) == 0 || string(rest) == "\r"; {
	case len(data) == 0, mayGoOn && !atEOF && len(data) < maxLineSize:
		t.searched = end
		return 0, nil, nil
	case mayGoOn && !atEOF:
		// The line is too long. A CR stays for the next piece, with the LF that may follow.
	case bytes.HasPrefix(rest, []byte("\r\n")):
		end += len("\r\n")
	case len(rest) > 0:
		end++
	}
	t.searched = 0
	return end, data[:end], nil
}
