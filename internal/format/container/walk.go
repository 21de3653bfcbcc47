package container

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/docker/go-units"
	"github.com/klauspost/compress/flate"
)

const zipMagic = "PK"

var errUnknownFormat = errors.New("it is no deb, rpm, tar or zip")

// walk is one pass over a container's members.
type walk struct {
	visit   func(Member) error
	maxSize int64
	entries int
	// memberBytes adds up the sizes that the members state, which refuses a bomb or a sparse file before it is unpacked.
	// streamBytes counts what comes out of the decompressor, headers and padding too.
	memberBytes, streamBytes int64
}

// offer is called for every entry. One with neither Contents nor a Target, such as a directory, is only counted.
func (w *walk) offer(member Member) error {
	w.entries++
	switch {
	case w.entries > MaxMembers:
		return fmt.Errorf("it has more than %d members, %w", MaxMembers, ErrOverLimit)
	case member.Size < 0:
		return errors.New("a member has a negative size")
	case member.Size > w.maxSize-w.memberBytes:
		return w.tooLarge()
	}
	w.memberBytes += member.Size
	isFileOrLink := member.Contents != nil || member.Target != ""
	if !isFileOrLink || max(len(member.Name), len(member.Target)) > maxNameSize {
		return nil
	}
	return w.visit(member)
}

func (w *walk) tooLarge() error {
	return fmt.Errorf("it unpacks to more than %s, %w", units.BytesSize(float64(w.maxSize)), ErrOverLimit)
}

// compressed hands read the contents of a stream. It then reads on to the end, since the checksum is there.
func (w *walk) compressed(packed io.Reader, read func(*bufio.Reader) error) error {
	stream, release, err := decompress(packed)
	if err != nil {
		return err
	}
	defer release()
	counted := &countedStream{walk: w, stream: stream}
	if err := read(bufio.NewReader(counted)); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, counted)
	return err
}

type countedStream struct {
	*walk
	stream io.Reader
	// err is kept, since a buffer may have swallowed it.
	err error
}

func (c *countedStream) Read(p []byte) (n int, err error) {
	if c.err != nil {
		return 0, c.err
	}
	n, c.err = c.stream.Read(p)
	c.streamBytes += int64(n)
	if c.streamBytes > c.maxSize {
		c.err = c.tooLarge()
	}
	return n, c.err
}

func (w *walk) tar(stream *bufio.Reader) error {
	const blockSize = 512
	if head, err := stream.Peek(blockSize); len(head) > 0 && errors.Is(err, io.EOF) {
		return errUnknownFormat
	} else if err != nil {
		return err
	}
	archive := tar.NewReader(stream)
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, tar.ErrHeader) && w.entries == 0:
			return errUnknownFormat
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		}
		member := Member{Name: cleanName(header.Name), Modified: header.ModTime}
		switch header.Typeflag {
		case tar.TypeReg, tar.TypeGNUSparse:
			member.Size = header.Size
			member.Contents = archive
		case tar.TypeSymlink:
			member.Target = symlinkTarget(member.Name, header.Linkname)
		case tar.TypeLink:
			member.Target = cleanName(header.Linkname)
		}
		if err := w.offer(member); err != nil {
			return err
		}
	}
}

func (w *walk) zip(file *io.SectionReader) error {
	archive, err := OpenZip(file, file.Size())
	if errors.Is(err, zip.ErrFormat) {
		return ErrCut // its directory comes last
	}
	if err != nil {
		return err
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	for _, method := range []uint16{zipBzip2, zipZstd, zipXZ} {
		archive.RegisterDecompressor(method, openZipStream)
	}
	for _, entry := range archive.File {
		if err := w.zipEntry(entry); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) zipEntry(entry *zip.File) error {
	const encrypted = 1
	// Some tools of Windows write backslashes.
	member := Member{Name: cleanName(strings.ReplaceAll(entry.Name, `\`, "/")), Size: int64(entry.UncompressedSize64), Modified: zipTime(entry)}
	if entry.Flags&encrypted != 0 {
		return errors.New("it is encrypted")
	}
	contents, err := entry.Open()
	if err != nil {
		return err
	}
	defer func() { _ = contents.Close() }() // it was only read
	switch entry.Mode().Type() {
	case 0:
		member.Contents = contents
	case fs.ModeSymlink:
		target, err := io.ReadAll(io.LimitReader(contents, maxNameSize))
		if err != nil {
			return err
		}
		member.Target = symlinkTarget(member.Name, string(target))
	}
	return w.offer(member)
}

// zipTime takes a time with no zone for a local one, as unzip does. archive/zip marks such a time as UTC.
func zipTime(entry *zip.File) time.Time {
	t := entry.Modified
	if t.Location() != time.UTC {
		return t
	}
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.Local)
}
