// Package unpack takes a dump out of the containers that it travels in.
package unpack

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"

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

	close    func() error
	progress report.Progress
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
	{"gzip", StartsWith("\x1f\x8b"), gunzip},
	{"zstd", StartsWith("\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"), unzstd}, // pzstd starts with a skippable frame
	{"xz", StartsWith("\xfd7zXZ\x00"), unxz},
	{"lz4", StartsWith("\x04\x22\x4d\x18", "\x02\x21\x4c\x18"), unlz4},
	{"bzip2", isBzip2, bunzip2},
	{"apport", isApport, takeCore},
	{"XMIT", isXMIT, receive},
	{"terse", isTerse, unterse},
	{"variable blocks", isBlocked, deblock},
}

// Open unpacks file, which it takes over. An error continues a sentence that starts with the file's name.
func Open(file *os.File, size uint64, progress report.Progress) (*File, error) {
	return (&File{File: file, Size: size, close: file.Close, progress: progress}).unwrapAll()
}

func (f *File) unwrapAll() (*File, error) {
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

// OpenStream is Open for what can be read only once and in order, such as a pipe.
func OpenStream(stream io.Reader, progress report.Progress) (*File, error) {
	temp, err := newTempFile()
	if err != nil {
		return nil, err
	}
	stream, done := progress.Watch("reading", stream, -1)
	out := bufio.NewWriterSize(temp, bufferSize)
	_, err = drain(out, stream)
	if done(); err != nil && !isRefusal(err) {
		err = report.Unreadable.Fail("cannot be read: %v", err)
	}
	if err = cmp.Or(err, temp.finish(out)); err != nil {
		return nil, errors.Join(err, temp.Close())
	}
	return (&File{File: temp.file, Size: temp.size, close: temp.Close, progress: progress}).unwrapAll()
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*report.Failure](err)
	return refused
}

func (f *File) container() (container, bool) {
	head := make([]byte, 32)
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
	packed, done := f.progress.Watch("unpacking "+c.name, io.NewSectionReader(f.File, 0, int64(f.Size)), int64(f.Size))
	f.RecordLength, err = c.extract(out, bufio.NewReaderSize(packed, bufferSize))
	if done(); isRefusal(err) {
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
