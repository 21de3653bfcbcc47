package unpack

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// The first byte of an AMATERSE or TRSMAIN file.
const (
	versionPack  = 2
	versionSpack = 5
)

const terseHeaderSize = 12

// code is a 12-bit unit of tersed data. Those from 1 to 256 are a byte plus one.
type code uint16

const (
	endOfData   code = 0
	endOfRecord code = 257
	firstEntry  code = 258
	codeCount        = 4096
)

var errBadCode = errors.New("it refers to a string that it never defined")

func terseRecordLength(header []byte) int {
	if short := binary.BigEndian.Uint16(header[2:]); short != 0 {
		return int(short)
	}
	return int(binary.BigEndian.Uint32(header[8:]))
}

func isTerse(head []byte) bool {
	return len(head) >= terseHeaderSize && (head[0] == versionPack || head[0] == versionSpack) && head[1] <= 1 &&
		terseRecordLength(head) > 0 && terseRecordLength(head) <= maxRecordSize
}

// A dictionary expands a code into out, and learns from it.
type dictionary interface {
	expand(c code, out *terseOutput) error
}

func unterse(dst io.Writer, src *bufio.Reader) (recordLength int, err error) {
	var header [terseHeaderSize]byte
	if _, err := io.ReadFull(src, header[:]); err != nil {
		return 0, err
	}
	out := &terseOutput{dst: dst, isVariable: header[1] == 1}
	if !out.isVariable {
		recordLength = terseRecordLength(header[:])
	}
	var strings dictionary = newPack()
	if header[0] == versionSpack {
		strings = newSpack()
	}
	for codes := (codeReader{src: src}); err == nil; {
		var c code
		if c, err = codes.next(); c == endOfData {
			break
		}
		err = strings.expand(c, out)
	}
	if len(out.pending) > 0 {
		out.flush()
	}
	return recordLength, errors.Join(out.err, err)
}

type codeReader struct {
	src  *bufio.Reader
	bits uint32
	held uint8
}

func (r *codeReader) next() (code, error) {
	for ; r.held < 12; r.held += 8 {
		b, err := r.src.ReadByte()
		if err != nil {
			return endOfData, err
		}
		r.bits = r.bits<<8 | uint32(b)
	}
	r.held -= 12
	return code(r.bits>>r.held) % codeCount, nil
}

// terseOutput gathers bytes into records, and keeps its first error.
type terseOutput struct {
	dst        io.Writer
	isVariable bool
	pending    []byte
	err        error
}

func (o *terseOutput) put(c code) {
	if c != endOfRecord {
		o.pending = append(o.pending, byte(c-1))
	}
	if c == endOfRecord && o.isVariable || len(o.pending) > maxRecordSize {
		o.flush()
	}
}

func (o *terseOutput) flush() {
	switch {
	case o.err != nil:
	case o.isVariable:
		o.err = writeRecord(o.dst, o.pending)
	default:
		_, o.err = o.dst.Write(o.pending)
	}
	o.pending = o.pending[:0]
}

// recency is a ring of dictionary entries, with 0 between the newest and the oldest.
type recency struct{ older, newer [codeCount]code }

func (r *recency) oldest() code { return r.newer[0] }

func (r *recency) remove(c code) {
	r.older[r.newer[c]], r.newer[r.older[c]] = r.older[c], r.newer[c]
}

func (r *recency) addNewest(c code) {
	r.older[c], r.newer[c] = r.older[0], 0
	r.newer[r.older[0]], r.older[0] = c, c
}
