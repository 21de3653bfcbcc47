package unpack

import (
	"bufio"
	"errors"
	"io"
	"math"
	"math/bits"

	"github.com/klauspost/compress/zstd"

	"corestack/internal/report"
)

const zstdMagic = "\x28\xb5\x2f\xfd"

func unzstd(dst io.Writer, src *bufio.Reader, maxWindow Size) (int, error) {
	filter := &zstdFilter{src: src, maxWindow: maxWindow}
	in, err := zstd.NewReader(filter, zstd.WithDecoderMaxWindow(uint64(maxWindow)))
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(dst, struct{ io.Reader }{in}) // as drain does
	in.Close()
	// The decoder has no error of its own for a reference that lies too far back.
	mayBeTooFar := filter.hasNarrowed && Size(size) > maxWindow-zstdLookahead
	isPastData := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, zstd.ErrMagicMismatch)
	if err != nil && mayBeTooFar && !isPastData {
		return 0, errTooFarBack
	}
	return 0, err
}

// errTooFarBack asks for another try, with unzstdSparse. It is a Failure so that it is not taken for damage.
var errTooFarBack = report.OverLimit.Fail("refers back beyond its window")

// zstdLookahead is more than the decoder can have unpacked, and not yet given out.
const zstdLookahead = 1 << 20

// zstdFilter restates two things for the decoder. See RFC 8878, 3.1.1.
//
//   - A block that repeats a zero becomes a raw block. Most of a core can be those, and the decoder fills one a byte at a time.
//   - A window of more than maxWindow is narrowed to that. The file can still be read unless it does refer further back.
type zstdFilter struct {
	src                  *bufio.Reader
	maxWindow            Size
	hasNarrowed          bool
	inFrame, hasChecksum bool
	// What is to be given next, in this order.
	header           []byte
	zeros, unchanged int64
}

func (z *zstdFilter) Read(p []byte) (n int, err error) {
	if len(z.header) == 0 && z.zeros == 0 && z.unchanged == 0 {
		if z.inFrame {
			z.startBlock()
		} else {
			z.startFrame()
		}
	}
	switch {
	case len(z.header) > 0:
		n = copy(p, z.header)
		z.header = z.header[n:]
	case z.zeros > 0:
		n = int(min(int64(len(p)), z.zeros))
		clear(p[:n])
		z.zeros -= int64(n)
	default:
		n, err = z.src.Read(p[:min(int64(len(p)), z.unchanged)])
		z.unchanged -= int64(n)
	}
	return n, err
}

// theRest leaves a fault for the decoder to find.
const theRest = math.MaxInt64

func (z *zstdFilter) startFrame() {
	var frame zstd.Header
	if head, _ := z.src.Peek(zstd.HeaderMaxSize); frame.Decode(head) != nil {
		z.unchanged = theRest
		return
	}
	z.inFrame = !frame.Skippable
	z.hasChecksum = frame.HasCheckSum
	window := frame.WindowSize
	if frame.SingleSegment {
		window = frame.FrameContentSize
	}
	if Size(window) <= z.maxWindow {
		z.unchanged = int64(frame.HeaderSize) + int64(frame.SkippableSize)
		return
	}
	_, _ = z.src.Discard(frame.HeaderSize) // they have been peeked at
	z.header = frameHeader(z.maxWindow, frame.HasCheckSum)
	z.hasNarrowed = true
}

// frameHeader states a frame's window, which must be a power of two, and whether it has a checksum.
func frameHeader(window Size, hasChecksum bool) []byte {
	const checksumFlag, leastWindowLog, exponentShift = 4, 10, 3
	var flags byte
	if hasChecksum {
		flags = checksumFlag
	}
	exponent := byte(bits.TrailingZeros64(uint64(window)) - leastWindowLog)
	return append([]byte(zstdMagic), flags, exponent<<exponentShift)
}

func (z *zstdFilter) startBlock() {
	const headerSize, checksumSize, isLast, kindMask, repeats = 3, 4, 1, 6, 2
	head, _ := z.src.Peek(headerSize + 1)
	if len(head) <= headerSize {
		z.unchanged = theRest
		return
	}
	endsFrame := head[0]&isLast != 0
	switch size := int64(head[0])>>3 | int64(head[1])<<5 | int64(head[2])<<13; {
	case head[0]&kindMask != repeats:
		z.unchanged = headerSize + size
	case head[headerSize] != 0:
		z.unchanged = headerSize + 1
	default:
		z.header, z.zeros = []byte{head[0] &^ kindMask, head[1], head[2]}, size
		_, _ = z.src.Discard(len(head)) // they have been peeked at
	}
	if z.inFrame = !endsFrame; endsFrame && z.hasChecksum {
		z.unchanged += checksumSize
	}
}
