package object

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/inflate"
)

// maxWindow bounds the memory that a decoder may ask for. The strongest levels of zstd and xz need 128 and 64 MiB.
const maxWindow = 128 << 20

var errWindow = fmt.Errorf("it needs a window of more than %d MiB, which is the limit; compress it again at a usual level", maxWindow>>20)

// inflate discards skip bytes of a stream, opening it if need be, and then fills p.
func (s *Section) inflate(stream *io.Reader, skip uint64, p []byte) error {
	if *stream == nil && s.err == nil {
		*stream, s.err = s.openStream()
	}
	if s.err != nil {
		return s.err
	}
	_, err := io.CopyN(io.Discard, *stream, int64(skip))
	if err == nil {
		_, err = io.ReadFull(*stream, p)
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = errWindow
	}
	if err != nil {
		s.err = fmt.Errorf("%s cannot be inflated: %w", s.Name, err)
	}
	return s.err
}

func (s *Section) openStream() (io.Reader, error) {
	stream := &inflating{pages: s.pages}
	if s.isZstd {
		// Without concurrency it starts no goroutine, and so needs no closing.
		packed := bytes.NewReader(s.deflated)
		decoder, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		stream.decoder, stream.consumed = decoder, func() int { return len(s.deflated) - packed.Len() }
		return stream, err
	}
	// zlib's checksum lies at the end, which is rarely reached.
	decoder := inflate.NewReader(elfraw.Slice(s.deflated, zlibHeaderSize, math.MaxUint64))
	stream.decoder, stream.consumed = decoder, decoder.Consumed
	return stream, nil
}

// inflating gives up the pages of its input as it passes them.
type inflating struct {
	decoder  io.Reader
	consumed func() int
	pages    residence
}

func (i *inflating) Read(p []byte) (int, error) {
	i.pages.reached(uint64(i.consumed()))
	return i.decoder.Read(p)
}
