package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"os"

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
	if bytes.Count(p, []byte{0}) < len(p) {
		if _, err := t.file.WriteAt(p, int64(t.size)); err != nil {
			return 0, cannotWrite(err)
		}
	}
	t.size += uint64(len(p))
	return len(p), nil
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
