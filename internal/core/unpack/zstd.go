package unpack

import (
	"bufio"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"
)

func unzstd(dst io.Writer, src *bufio.Reader) (int, error) {
	const longestWindow = 1 << 31 // that of --long=31
	in, err := zstd.NewReader(&zeroExpander{src: src}, zstd.WithDecoderMaxWindow(longestWindow))
	if err != nil {
		return 0, err
	}
	defer in.Close()
	return drain(dst, in)
}

// zeroExpander restates each zstd block that repeats a zero as a raw block. Most of a
// core can be those, and the decoder fills one a byte at a time. See RFC 8878, 3.1.1.2.
type zeroExpander struct {
	src                  *bufio.Reader
	inFrame, hasChecksum bool
	// What is to be given next, in this order.
	header           []byte
	zeros, unchanged int64
}

func (z *zeroExpander) Read(p []byte) (n int, err error) {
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

func (z *zeroExpander) startFrame() {
	var frame zstd.Header
	if head, _ := z.src.Peek(zstd.HeaderMaxSize); frame.Decode(head) != nil {
		z.unchanged = theRest
		return
	}
	z.unchanged, z.inFrame, z.hasChecksum = int64(frame.HeaderSize)+int64(frame.SkippableSize), !frame.Skippable, frame.HasCheckSum
}

func (z *zeroExpander) startBlock() {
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
