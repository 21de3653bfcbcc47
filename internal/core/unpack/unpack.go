// Package unpack takes a dump out of the containers that it travels in.
package unpack

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"

	"corestack/internal/disk"
	"corestack/internal/report"
)

const bufferSize = 256 << 10

// File is the contents of a file, unpacked if they were packed.
type File struct {
	*os.File
	Size uint64
	// StoredSize is that of the file as it came, with its containers.
	StoredSize Size
	// Containers names what was taken off, outermost first.
	Containers []string
	// RecordLength is that of a data set with fixed records, if a container stated it.
	// Variable records are each preceded by their descriptor word.
	RecordLength int
	// Flaw says how a container was cut or damaged. The contents are what preceded that.
	Flaw string

	options Options
}

// A container is a format that holds one other file.
type container struct {
	name      string
	recognise func(head []byte) bool
	extract   extractor
}

// An extractor returns the length of fixed records, or zero.
type extractor func(dst io.Writer, src *bufio.Reader, maxWindow Size) (recordLength int, err error)

// small is for a format that never needs more than a few MiB.
func small(extract func(io.Writer, *bufio.Reader) (int, error)) extractor {
	return func(dst io.Writer, src *bufio.Reader, _ Size) (int, error) { return extract(dst, src) }
}

var containers = [...]container{
	{"gzip", StartsWith("\x1f\x8b"), small(gunzip)},
	{"zstd", StartsWith(zstdMagic, "\x50\x2a\x4d\x18"), unzstd}, // pzstd starts with a skippable frame
	{"xz", StartsWith("\xfd7zXZ\x00"), unxz},
	{"lz4", StartsWith("\x04\x22\x4d\x18", "\x02\x21\x4c\x18"), small(unlz4)},
	{"bzip2", isBzip2, small(bunzip2)},
	{"apport", isApport, small(takeCore)},
	{"XMIT", isXMIT, small(receive)},
	{"terse", isTerse, small(unterse)},
	{"variable blocks", isBlocked, small(deblock)},
}

// Open unpacks file, which it takes over. An error continues a sentence that starts with the file's name.
func Open(file *os.File, size uint64, options Options) (*File, error) {
	return (&File{File: file, Size: size, StoredSize: Size(size), options: options}).unwrapAll()
}

// OpenStream is Open for what can be read only once and in order, such as a pipe.
func OpenStream(stream io.Reader, options Options) (*File, error) {
	f, err := Save(stream, options)
	if err != nil {
		return nil, err
	}
	return f.unwrapAll()
}

// Save copies a stream to a temporary file, within the limits, and takes off no container.
func Save(stream io.Reader, options Options) (*File, error) {
	f := &File{options: options}
	stream, done := options.Progress.Watch("reading", stream, -1)
	flaw, err := f.refill(nil, func(dst io.Writer) (int, error) { return drain(dst, stream) })
	if done(); err != nil {
		return nil, err
	} else if flaw != nil {
		return nil, errors.Join(report.CannotRead(flaw), f.Close())
	}
	f.StoredSize = Size(f.Size)
	return f, nil
}

func (f *File) unwrapAll() (*File, error) {
	for {
		c, packed := containerOf(f)
		if !packed {
			return f, nil
		}
		err := f.unwrap(c)
		if errors.Is(err, errTooFarBack) {
			c.extract = unzstdSparse
			err = f.unwrap(c)
		}
		if err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
}

// IsPacked reports whether Open would take a container off a file that starts so.
func IsPacked(head []byte) bool {
	_, isPacked := containerOf(bytes.NewReader(head))
	return isPacked
}

func containerOf(file io.ReaderAt) (container, bool) {
	head := make([]byte, 32)
	n, _ := file.ReadAt(head, 0) // the reader of the contents reports an error
	for _, c := range containers {
		if c.recognise(head[:n]) {
			return c, true
		}
	}
	return container{}, false
}

func (f *File) unwrap(c container) error {
	if len(f.Containers) == maxNesting {
		return report.OverLimit.Fail("is packed more than %d times over, which is the limit on nesting; unpack the outer layers by hand", maxNesting)
	}
	outer := f.File
	watched, done := f.options.Progress.Watch("unpacking "+c.name, io.NewSectionReader(outer, 0, int64(f.Size)), int64(f.Size))
	// The inner buffer is small, so that what has been read is close to what has been used.
	packed := &source{Reader: bufio.NewReaderSize(watched, bufferSize), size: Size(f.Size)}
	flaw, err := f.refill(packed, func(dst io.Writer) (int, error) { return c.extract(dst, bufio.NewReader(packed), f.maxWindow()) })
	if done(); err != nil {
		return err
	}
	switch f.Containers = append(f.Containers, c.name); {
	case f.Flaw != "" || flaw == nil:
	case errors.Is(flaw, io.EOF), errors.Is(flaw, io.ErrUnexpectedEOF):
		f.Flaw = "its " + c.name + " data is cut short"
	default:
		f.Flaw = "its " + c.name + " data is damaged (" + flaw.Error() + ")"
	}
	return outer.Close()
}

// refill makes f a temporary file of what extract writes. flaw is what ended that early; after err, f is as it was.
func (f *File) refill(from *source, extract func(dst io.Writer) (recordLength int, err error)) (flaw, err error) {
	file, err := disk.CreateTemp()
	if err != nil {
		return nil, cannotWrite(err)
	}
	temp := &tempFile{file: file}
	out := bufio.NewWriterSize(limiter{tempFile: temp, Options: f.options, source: from}, bufferSize)
	recordLength, flaw := extract(out)
	if err = out.Flush(); errors.Is(err, errEnough) {
		flaw, err = nil, nil
	} else if _, isRefusal := errors.AsType[*report.Failure](flaw); isRefusal && err == nil {
		err = flaw
	}
	if err = cmp.Or(err, temp.extend()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	f.File, f.Size, f.RecordLength = file, uint64(temp.size), recordLength
	return flaw, nil
}
