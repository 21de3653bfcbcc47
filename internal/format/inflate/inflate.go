// Package inflate decodes a DEFLATE stream (RFC 1951) that is wholly in memory. Knowing that, it
// takes its input a word at a time, where a decoder of an io.Reader must take it byte by byte.
package inflate

import (
	"encoding/binary"
	"errors"
	"io"
)

const (
	// history is how far back a match can reach.
	history = 32 << 10
	// A round of decoding stops once it passes roundEnd, by at most a match, three literals and one wide copy.
	roundEnd = 96 << 10
	// bufferMask lets the compiler see that a position is in bounds.
	bufferMask = 128<<10 - 1
	wideCopy   = 16
	// lookahead is the input that decoding one group of symbols may load.
	lookahead = 16
)

// ErrCorrupt reports a stream that breaks the format.
var ErrCorrupt = errors.New("the compressed data is corrupt")

// Reader gives the contents of one stream. It decodes little more than it is asked for.
type Reader struct {
	input
	block  blockKind
	isLast bool
	// stored is what is left of a block that is not compressed.
	stored int
	err    error

	// The output from start to end is not yet read. What precedes it is history.
	start, end int
	// These are no pointers, since the inner loop has no registers to spare for them.
	codes  codes
	buffer [bufferMask + 1 + wideCopy]byte
}

type blockKind uint8

const (
	betweenBlocks blockKind = iota
	storedBlock
	codedBlock
)

// NewReader returns a Reader of a raw stream, with no zlib or gzip header.
func NewReader(deflated []byte) *Reader {
	return &Reader{input: input{data: deflated}}
}

// Consumed is how much of the input will not be read again.
func (r *Reader) Consumed() int { return min(r.pos, len(r.data)) }

// Read implements io.Reader.
func (r *Reader) Read(p []byte) (int, error) {
	for r.start == r.end && r.err == nil && len(p) > 0 {
		if r.end >= roundEnd {
			r.end = copy(r.buffer[:], r.buffer[r.end-history:r.end])
			r.start = r.end
		}
		r.err = r.decode(r.end + min(len(p), roundEnd-r.end))
	}
	if r.start == r.end {
		return 0, r.err
	}
	n := copy(p, r.buffer[r.start:r.end])
	r.start += n
	return n, nil
}

// decode does the next piece of work, and stops at limit or soon after.
func (r *Reader) decode(limit int) error {
	switch {
	case r.block == storedBlock:
		return r.copyStored(limit)
	case r.block == codedBlock && r.pos+lookahead <= len(r.data):
		return r.decodeSymbols(limit)
	case r.block == codedBlock:
		return r.decodeNearEnd()
	case r.isLast:
		return io.EOF
	}
	err := r.readHeader()
	if r.overran() {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (r *Reader) readHeader() error {
	const stored, fixed, dynamic = 0, 1, 2
	r.isLast, r.block = r.take(1) == 1, codedBlock
	switch r.take(2) {
	case stored:
		r.take(r.count % 8)
		size, complement := r.take(16), r.take(16)
		if r.returnWholeBytes(); size != complement^0xffff {
			return ErrCorrupt
		}
		r.block, r.stored = storedBlock, int(size)
		return nil
	case fixed:
		return r.codes.setFixed()
	case dynamic:
		return r.codes.read(&r.input)
	}
	return ErrCorrupt
}

func (r *Reader) copyStored(limit int) error {
	n := copy(r.buffer[r.end:min(limit, r.end+r.stored)], r.data[r.pos:])
	r.pos, r.end, r.stored = r.pos+n, r.end+n, r.stored-n
	if r.stored == 0 {
		r.block = betweenBlocks
	} else if n == 0 {
		return io.ErrUnexpectedEOF
	}
	return nil
}

// decodeNearEnd decodes one group of symbols from a padded copy of the input, and keeps them unless they used the padding.
func (r *Reader) decodeNearEnd() error {
	var padded [lookahead]byte
	data, pos, end := r.data, r.pos, r.end
	copy(padded[:], data[r.Consumed():])
	r.data, r.pos = padded[:], 0
	err := r.decodeSymbols(end + 1)
	if r.data, r.pos = data, pos+r.pos; r.overran() {
		r.end = end
		return io.ErrUnexpectedEOF
	}
	return err
}

// decodeSymbols is where the time goes, so it calls nothing and keeps its state in locals.
func (r *Reader) decodeSymbols(limit int) (err error) {
	end, bits, count := r.end, r.bits, r.count
	bits |= binary.LittleEndian.Uint64(r.data[r.pos:r.pos+8]) << (count & 63)
	for end < limit && r.pos+lookahead <= len(r.data) {
		// A load fills all 64 bits, and at most 48 are used before the next. So this look-up need not wait for that.
		e := r.codes.symbols[bits&symbolMask]
		// With 56 bits there are enough for three literals, or for a length and its distance.
		bits |= binary.LittleEndian.Uint64(r.data[r.pos:r.pos+8]) << (count & 63)
		r.pos, count = r.pos+int((count^63)>>3), count|56
		if e&isLiteral != 0 {
			r.buffer[end&bufferMask], end, bits, count = byte(e.value()), end+1, bits>>e.width(), count-e.width()
			if e = r.codes.symbols[bits&symbolMask]; e&isLiteral != 0 {
				r.buffer[end&bufferMask], end, bits, count = byte(e.value()), end+1, bits>>e.width(), count-e.width()
				if e = r.codes.symbols[bits&symbolMask]; e&isLiteral != 0 {
					r.buffer[end&bufferMask], end, bits, count = byte(e.value()), end+1, bits>>e.width(), count-e.width()
					continue
				}
			}
			bits |= binary.LittleEndian.Uint64(r.data[r.pos:r.pos+8]) << (count & 63)
			r.pos, count = r.pos+int((count^63)>>3), count|56
		}
		if e&isRare != 0 {
			if e&isLink != 0 {
				e = r.codes.symbols[e.linked(bits>>symbolBits)%tableSize]
			}
			if e&isLiteral != 0 {
				r.buffer[end&bufferMask], end, bits, count = byte(e.value()), end+1, bits>>e.width(), count-e.width()
				continue
			}
			if e&isRare != 0 {
				if bits, count, r.block = bits>>e.width(), count-e.width(), betweenBlocks; e&isEnd == 0 {
					err = ErrCorrupt
				}
				break
			}
		}
		length := e.amount(bits)
		bits, count = bits>>e.width(), count-e.width()

		if e = r.codes.distances[bits&distanceMask]; e&isLink != 0 {
			e = r.codes.distances[e.linked(bits>>distanceBits)%tableSize]
		}
		distance := e.amount(bits)
		bits, count = bits>>e.width(), count-e.width()
		if e&isRare != 0 || distance > end {
			err = ErrCorrupt
			break
		}

		to, from := end, end-distance
		if end += length; distance >= wideCopy || distance >= length {
			for ; to < end; to, from = to+wideCopy, from+wideCopy {
				*(*[wideCopy]byte)(r.buffer[to&bufferMask:][:wideCopy]) = [wideCopy]byte(r.buffer[from&bufferMask:][:wideCopy])
			}
			continue
		}
		for ; to < end; to, from = to+1, from+1 {
			r.buffer[to&bufferMask] = r.buffer[from&bufferMask]
		}
	}
	r.bits, r.count, r.end = bits, count, end
	return err
}

// input gives a stream's bits, lowest first. Past its end they are zeros.
type input struct {
	data []byte
	pos  int
	// count of the bits are loaded. Any above them are those that come next.
	bits  uint64
	count uint
}

func (in *input) peek(width uint) uint64 {
	for ; in.count < width; in.pos, in.count = in.pos+1, in.count+8 {
		if in.pos < len(in.data) {
			in.bits |= uint64(in.data[in.pos]) << in.count
		}
	}
	return in.bits & (1<<width - 1)
}

func (in *input) take(width uint) uint64 {
	value := in.peek(width)
	in.bits, in.count = in.bits>>width, in.count-width
	return value
}

func (in *input) returnWholeBytes() { in.pos, in.bits, in.count = in.pos-int(in.count/8), 0, 0 }

func (in *input) overran() bool { return in.pos-int(in.count/8) > len(in.data) }
