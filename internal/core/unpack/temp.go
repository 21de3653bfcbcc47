package unpack

import (
	"bytes"
	"errors"
	"os"
	"slices"

	"corestack/internal/report"
)

// tempFile receives unpacked bytes, leaving holes for long runs of zeros.
type tempFile struct {
	file *os.File
	size Size
}

func cannotWrite(err error) error {
	return report.Unwritable.Fail("cannot be unpacked into %s (%v); set TMPDIR to a directory with room", os.TempDir(), errors.Unwrap(err))
}

func (t *tempFile) Write(p []byte) (int, error) {
	for start := 0; start < len(p); {
		start += leadingPages(p[start:], true)
		end := start + leadingPages(p[start:], false)
		if _, err := t.file.WriteAt(p[start:end], int64(t.size)+int64(start)); err != nil {
			return 0, cannotWrite(err)
		}
		start = end
	}
	t.size += Size(len(p))
	return len(p), nil
}

var zeroPage [4096]byte

// leadingPages returns the size of the first pages that are all zeros, or of those that are not.
func leadingPages(p []byte, zeros bool) (size int) {
	for page := range slices.Chunk(p, len(zeroPage)) {
		if bytes.HasPrefix(zeroPage[:], page) != zeros {
			break
		}
		size += len(page)
	}
	return size
}

// extend makes the file reach over a final hole.
func (t *tempFile) extend() error {
	if err := t.file.Truncate(int64(t.size)); err != nil {
		return cannotWrite(err)
	}
	return nil
}
