// Package unpack takes a dump out of the containers that it travels in.
package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"

	"corestack/internal/report"
)

const (
	maxNesting = 8
	// maxSize is above any dump that is sent packed.
	maxSize    = 256 << 30
	bufferSize = 256 << 10
)

// File is the contents of a file, unpacked if they were packed.
type File struct {
	*os.File
	Size uint64
	// Containers names what was taken off, outermost first.
	Containers []string
	// RecordLength is that of a data set with fixed records, if a container stated it.
	// Variable records are each preceded by their descriptor word.
	RecordLength int
	// Flaw says how a container was cut or damaged. The contents are what preceded that.
	Flaw string

	close func() error
}

// Close releases the file, and removes it if it is temporary.
func (f *File) Close() error { return f.close() }

// A container is a format that holds one other file.
type container struct {
	name      string
	recognise func(head []byte) bool
	// extract returns the length of fixed records, or zero.
	extract func(dst io.Writer, src *bufio.Reader) (recordLength int, err error)
}

var containers = [...]container{
	{"gzip", func(head []byte) bool { return bytes.HasPrefix(head, []byte("\x1f\x8b")) }, gunzip},
	{"XMIT", isXMIT, receive},
	{"terse", isTerse, unterse},
	{"variable blocks", isBlocked, deblock},
}

// Open unpacks file, which it takes over. An error continues a sentence that starts with the file's name.
func Open(file *os.File, size uint64) (*File, error) {
	f := &File{File: file, Size: size, close: file.Close}
	for {
		c, packed := f.container()
		if !packed {
			return f, nil
		}
		if err := f.unwrap(c); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
}

func (f *File) container() (container, bool) {
	head := make([]byte, 16)
	n, _ := f.ReadAt(head, 0) // the reader of the contents reports an error
	for _, c := range containers {
		if c.recognise(head[:n]) {
			return c, true
		}
	}
	return container{}, false
}

func (f *File) unwrap(c container) error {
	if len(f.Containers) == maxNesting {
		return report.Unsupported.Fail("is packed more than %d times over, which is the limit; unpack it by hand", maxNesting)
	}
	temp, err := newTempFile()
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(temp, bufferSize)
	f.RecordLength, err = c.extract(out, bufio.NewReaderSize(io.NewSectionReader(f.File, 0, int64(f.Size)), bufferSize))
	if _, refused := errors.AsType[*report.Failure](err); refused {
		return errors.Join(err, temp.Close())
	}
	if err := temp.finish(out); err != nil {
		return errors.Join(err, temp.Close())
	}
	switch {
	case f.Flaw != "" || err == nil:
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		f.Flaw = "its " + c.name + " data is cut short"
	default:
		f.Flaw = "its " + c.name + " data is damaged (" + err.Error() + ")"
	}
	err = f.Close()
	f.File, f.Size, f.close = temp.file, temp.size, temp.Close
	f.Containers = append(f.Containers, c.name)
	return err
}

func gunzip(dst io.Writer, src *bufio.Reader) (int, error) {
	in, err := gzip.NewReader(src)
	for err == nil {
		// A file that went through a data set is padded to whole records, so only a gzip header may start a further member.
		in.Multistream(false)
		if _, err = io.Copy(dst, struct{ io.Reader }{in}); err != nil {
			break
		}
		if next, _ := src.Peek(2); string(next) != "\x1f\x8b" {
			break
		}
		err = in.Reset(src)
	}
	return 0, err
}
