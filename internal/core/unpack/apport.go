package unpack

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"corestack/internal/report"
)

func asText(src io.Reader) io.Reader {
	return transform.NewReader(src, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

func isApport(head []byte) bool {
	text, _ := io.ReadAll(asText(bytes.NewReader(head))) // the head may end inside a character
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("ProblemType:"))
}

// takeCore copies the compressed core out of an apport report. A line may have any length, and is read in pieces.
func takeCore(dst io.Writer, src *bufio.Reader) (int, error) {
	lines := bufio.NewReaderSize(asText(src), bufferSize)
	if err := skipToCore(lines); err != nil {
		return 0, err
	}
	decoder := base64Lines{dst: dst}
	for isLineStart := true; ; {
		piece, continues, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return 0, decoder.endLine()
		}
		if err != nil {
			return 0, err
		}
		if isNextField := isLineStart && bytes.ContainsRune(piece, ':'); isNextField {
			return 0, nil
		}
		err = decoder.write(bytes.TrimSpace(piece))
		if err == nil && !continues {
			err = decoder.endLine()
		}
		if err != nil {
			return 0, err
		}
		isLineStart = !continues
	}
}

func skipToCore(lines *bufio.Reader) error {
	for isLineStart := true; ; {
		piece, continues, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return report.NotADump.Fail("is an apport report with no CoreDump field; name the original in /var/crash, since an upload or a retrace drops the core")
		}
		if err != nil {
			return err
		}
		if isLineStart && string(bytes.TrimSpace(piece)) == "CoreDump: base64" {
			return nil
		}
		isLineStart = !continues
	}
}

// base64Lines decodes lines that are each encoded by itself. base64.NewDecoder would stop at the first one's padding.
type base64Lines struct {
	dst io.Writer
	// pending is the text that does not fill a group of four characters yet.
	pending, decoded []byte
}

func (b *base64Lines) write(text []byte) error {
	const groupSize = 4
	b.pending = append(b.pending, text...)
	whole := len(b.pending) - len(b.pending)%groupSize
	err := b.decode(b.pending[:whole])
	b.pending = append(b.pending[:0], b.pending[whole:]...)
	return err
}

func (b *base64Lines) endLine() error { return b.decode(b.pending) }

// decode writes what precedes any damage.
func (b *base64Lines) decode(text []byte) (damage error) {
	b.decoded, damage = base64.StdEncoding.AppendDecode(b.decoded[:0], text)
	if _, err := b.dst.Write(b.decoded); err != nil {
		return err
	}
	return damage
}
