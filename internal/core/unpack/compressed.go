package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/mikelolasagasti/xz"
	"github.com/pierrec/lz4/v4"
)

// StartsWith returns a test for any of these magic numbers.
func StartsWith(magics ...string) func(head []byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
	}
}

// isBzip2 asks for the first block's mark too, since a text can start with three letters.
func isBzip2(head []byte) bool {
	return StartsWith("BZh")(head) && bytes.Contains(head, []byte("1AY&SY"))
}

// drain hides WriteTo, which in these readers drops what precedes an error.
func drain(dst io.Writer, src io.Reader) (int, error) {
	_, err := io.Copy(dst, struct{ io.Reader }{src})
	return 0, err
}

func unxz(dst io.Writer, src *bufio.Reader, maxWindow Size) (int, error) {
	in, err := xz.NewReader(src, uint32(maxWindow))
	if err == nil {
		_, err = drain(dst, in)
	}
	switch {
	case errors.Is(err, xz.ErrMemlimit):
		return 0, windowTooLarge("xz", maxWindow)
	case errors.Is(err, xz.ErrBuf):
		return 0, io.ErrUnexpectedEOF
	}
	return 0, err
}

func unlz4(dst io.Writer, src *bufio.Reader) (int, error) { return drain(dst, lz4.NewReader(src)) }

func bunzip2(dst io.Writer, src *bufio.Reader) (int, error) { return drain(dst, bzip2.NewReader(src)) }

func gunzip(dst io.Writer, src *bufio.Reader) (int, error) {
	in, err := gzip.NewReader(src)
	for err == nil {
		// A file that went through a data set is padded to whole records, so only a gzip header may start a further member.
		in.Multistream(false)
		if _, err = drain(dst, in); err != nil {
			break
		}
		if next, _ := src.Peek(2); string(next) != "\x1f\x8b" {
			break
		}
		err = in.Reset(src)
	}
	return 0, err
}
