package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"slices"

	"corestack/internal/report"
)

// tempFile receives unpacked bytes, leaving holes for long runs of zeros.
type tempFile struct {
	file     *os.File
	size     uint64
	unlinked bool
}

func newTempFile() (*tempFile, error) {
	file, err := os.CreateTemp("", "corestack-")
	if err != nil {
		return nil, cannotWrite(err)
	}
	// Where an open file can be removed, nothing is left behind even if we are killed.
	return &tempFile{file: file, unlinked: os.Remove(file.Name()) == nil}, nil
}

func cannotWrite(err error) error {
	return report.Unwritable.Fail("cannot be unpacked into %s (%v); set TMPDIR to a directory with room", os.TempDir(), errors.Unwrap(err))
}

func (t *tempFile) Write(p []byte) (int, error) {
	if t.size+uint64(len(p)) > maxSize {
		return 0, report.Unsupported.Fail("unpacks to more than %d GiB, which is the limit; unpack it by hand", maxSize>>30)
	}
	for start := 0; start < len(p); {
		start += leadingPages(p[start:], true)
		end := start + leadingPages(p[start:], false)
		if _, err := t.file.WriteAt(p[start:end], int64(t.size)+int64(start)); err != nil {
			return 0, cannotWrite(err)
		}
		start = end
	}
	t.size += uint64(len(p))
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

// finish writes what is buffered, and extends the file over a final hole.
func (t *tempFile) finish(buffered *bufio.Writer) error {
	if err := buffered.Flush(); err != nil {
		return err
	}
	if err := t.file.Truncate(int64(t.size)); err != nil {
		return cannotWrite(err)
	}
	return nil
}

func (t *tempFile) Close() error {
	err := t.file.Close()
	if t.unlinked {
		return err
	}
	return errors.Join(err, os.Remove(t.file.Name()))
}
