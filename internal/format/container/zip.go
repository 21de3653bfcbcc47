package container

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
)

// MaxZipDirectory bounds the list of a zip's members, which archive/zip holds in memory. It has room for about half a million.
const MaxZipDirectory = 64 << 20

// OpenZip is zip.NewReader with that limit. It takes any name, since nothing is written to one.
func OpenZip(file io.ReaderAt, size int64) (*zip.Reader, error) {
	source := &zipSource{file: file, isOpening: true}
	archive, err := zip.NewReader(source, size)
	source.isOpening = false
	if errors.Is(err, zip.ErrInsecurePath) {
		err = nil
	}
	return archive, err
}

// zipSource counts what is read while a zip is opened. The size that a zip states for its directory does not bound that.
type zipSource struct {
	file      io.ReaderAt
	isOpening bool
	read      int
}

func (s *zipSource) ReadAt(p []byte, offset int64) (int, error) {
	if s.isOpening {
		s.read += len(p)
		if s.read > MaxZipDirectory {
			return 0, fmt.Errorf("its list of members has more than %d MiB, %w", MaxZipDirectory>>20, ErrOverLimit)
		}
	}
	return s.file.ReadAt(p, offset)
}
