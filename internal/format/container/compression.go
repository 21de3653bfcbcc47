package container

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz/lzma"
)

// maxWindow bounds the memory that a decompressor may ask for. `xz -9` needs 64 MiB, and `zstd --long` 128.
const maxWindow = 256 << 20

// The methods of zip that are whole streams with a magic number, from section 4.4.5 of PKWARE's APPNOTE.
const (
	zipBzip2 = 12
	zipZstd  = 93
	zipXZ    = 95
)

// Decoders are used again, since clearing a new one's window of 8 MiB takes longer than reading a package's control file.
var xzDecoders, zstdDecoders sync.Pool

// decompress goes by the stream's first bytes, and passes on one that is not compressed. Unless it fails, release must follow.
// Unlike a dump's decoders in core/unpack, these are read from, have a small window, and are used again.
func decompress(packed io.Reader) (stream io.Reader, release func(), err error) {
	source := bufio.NewReader(packed)
	head, _ := source.Peek(10) // the decoder reports an error
	startsWith := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	release = func() {}
	switch {
	case startsWith("\x1f\x8b"):
		stream, err = gzip.NewReader(source)
	case startsWith("\xfd7zXZ\x00"):
		stream, release, err = openXZ(source)
	case startsWith("\x28\xb5\x2f\xfd"), startsWith("\x50\x2a\x4d\x18"): // pzstd starts with a skippable frame
		stream, release, err = openZstd(source)
	case startsWith("BZh") && bytes.HasSuffix(head, []byte("1AY&SY")):
		stream = bzip2.NewReader(source)
	case startsWith("\x04\x22\x4d\x18"):
		stream = lz4.NewReader(source)
	case startsWith("\x5d\x00\x00"):
		stream, err = lzma.ReaderConfig{DictCap: maxWindow}.NewReader(source)
	default:
		stream = source
	}
	return decoder{stream}, release, plainError(err)
}

func openXZ(source io.Reader) (io.Reader, func(), error) {
	stream, isUsed := xzDecoders.Get().(*xz.Reader)
	if !isUsed {
		stream, _ = xz.NewReader(nil, maxWindow) // with no input, it cannot fail
	}
	return stream, func() { xzDecoders.Put(stream) }, stream.Reset(source)
}

func openZstd(source io.Reader) (io.Reader, func(), error) {
	stream, isUsed := zstdDecoders.Get().(*zstd.Decoder)
	if !isUsed {
		// It then starts no goroutine, and so needs no closing. The options are valid.
		stream, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	}
	return stream, func() { zstdDecoders.Put(stream) }, stream.Reset(source)
}

// decoder gives the errors of all the libraries in the same terms.
type decoder struct{ stream io.Reader }

func (d decoder) Read(p []byte) (int, error) {
	n, err := d.stream.Read(p)
	return n, plainError(err)
}

func plainError(err error) error {
	_, isLargeLZMA := errors.AsType[*lzma.ErrDictSize](err)
	isLargeZstd := errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)
	switch {
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, zstd.ErrMagicMismatch):
		return io.EOF // padding follows a stream that was whole, as bsdtar writes it to a pipe
	case errors.Is(err, xz.ErrBuf):
		return io.ErrUnexpectedEOF
	case errors.Is(err, xz.ErrMemlimit), isLargeZstd, isLargeLZMA:
		return fmt.Errorf("its compression needs a window of more than %d MiB, %w", maxWindow>>20, ErrOverLimit)
	}
	return err
}

// zipStream is decompress in the form that archive/zip asks for.
type zipStream struct {
	stream  io.Reader
	release func()
	err     error
}

func openZipStream(packed io.Reader) io.ReadCloser {
	stream, release, err := decompress(packed)
	return &zipStream{stream: stream, release: release, err: err}
}

func (z *zipStream) Read(p []byte) (int, error) {
	if z.err != nil {
		return 0, z.err
	}
	return z.stream.Read(p)
}

func (z *zipStream) Close() error {
	z.release()
	return nil
}
