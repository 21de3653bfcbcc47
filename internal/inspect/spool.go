package inspect

import (
	"bufio"
	"os"

	"corestack/internal/disk"
	"corestack/internal/report"
)

// spoolInMemory is how much a spool holds before it moves to a temporary file.
const spoolInMemory = 16 << 20

// spool keeps texts that are made in one order, and printed in another. Its zero value is ready.
type spool struct {
	// ends has the offset at which each text ends.
	ends []int64
	size int64
	// held is all the texts until there is a file, and then the one that was last read.
	held   []byte
	file   *os.File
	writer *bufio.Writer
}

func (s *spool) add(text []byte) error {
	s.size += int64(len(text))
	s.ends = append(s.ends, s.size)
	if s.file == nil && s.size > spoolInMemory {
		if err := s.moveToFile(); err != nil {
			return err
		}
	}
	if s.file == nil {
		s.held = append(s.held, text...)
		return nil
	}
	_, err := s.writer.Write(text)
	return cannotSpool(err)
}

func (s *spool) moveToFile() (err error) {
	if s.file, err = disk.CreateTemp(); err != nil {
		return cannotSpool(err)
	}
	s.writer = bufio.NewWriterSize(s.file, 256<<10)
	_, err = s.writer.Write(s.held)
	s.held = nil
	return cannotSpool(err)
}

// text returns the i'th that was added. It is valid until the next call.
func (s *spool) text(i int) ([]byte, error) {
	var start int64
	if i > 0 {
		start = s.ends[i-1]
	}
	if s.file == nil {
		return s.held[start:s.ends[i]], nil
	}
	if err := s.writer.Flush(); err != nil {
		return nil, cannotSpool(err)
	}
	s.held = append(s.held[:0], make([]byte, s.ends[i]-start)...)
	_, err := s.file.ReadAt(s.held, start)
	return s.held, cannotSpool(err)
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing more is wanted of it
	}
}

func cannotSpool(err error) error {
	if err == nil {
		return nil
	}
	return report.Unwritable.Fail("the answers cannot be kept in %s until their turn (%v); set TMPDIR to a directory with room", os.TempDir(), err)
}
