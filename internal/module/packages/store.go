// Package packages finds programs and debug files inside the packages and archives under --search.
//
// A Store serves a whole batch of dumps, and unpacks each package at most once. Each dump asks through a Finder
// of its own, which chooses the packages and collects the warnings, so that no report depends on another dump.
package packages

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"corestack/internal/core/unpack"
	"corestack/internal/disk"
	"corestack/internal/format/container"
	"corestack/internal/report"
)

// Options say how packages are unpacked.
type Options struct {
	// MaxSize bounds what one package unpacks to, and what is kept of all. Zero is unpack.DefaultMaxSize.
	MaxSize unpack.Size
	// Progress may be nil.
	Progress report.Progress
}

// Store is safe for concurrent use.
type Store struct {
	packages []*Package
	maxSize  unpack.Size
	progress report.Progress

	mutex sync.Mutex
	// spool holds the members that are kept, one after another. It has no name, and so cannot be left behind.
	spool *os.File
	// end is the offset past the last member, and kept the sum of their sizes.
	end, kept int64
}

// spoolAlignment lets a member be mapped on any system. The gaps are holes, and take no room.
const spoolAlignment = 64 << 10

var errNoRoom = errors.New("cannot be unpacked")

// NewStore takes the paths of the packages that were found under roots, or are among them.
func NewStore(paths, roots []string, options Options) *Store {
	s := &Store{maxSize: cmp.Or(options.MaxSize, unpack.DefaultMaxSize), progress: options.Progress.OneAtATime()}
	seen := map[string]bool{}
	for _, path := range paths {
		if !seen[path] {
			seen[path] = true
			s.packages = append(s.packages, &Package{store: s, path: path, fileName: filepath.Base(path), isNamed: slices.Contains(roots, path)})
		}
	}
	return s
}

// Close frees the spool. Files that are mapped from it stay readable.
func (s *Store) Close() {
	if s.spool != nil {
		s.spool.Close()
	}
}

// keep copies a member to the spool. It reads the contents to their end, where a zip has its checksum.
func (s *Store) keep(contents io.Reader, size int64) (*io.SectionReader, error) {
	offset, err := s.reserve(size)
	if err != nil {
		return nil, err
	}
	copied, err := io.Copy(spoolWriter{io.NewOffsetWriter(s.spool, offset)}, contents)
	if err == nil && copied != size {
		err = container.ErrCut
	}
	return io.NewSectionReader(s.spool, offset, size), err
}

func (s *Store) reserve(size int64) (offset int64, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if unpack.Size(s.kept+size) > s.maxSize {
		return 0, fmt.Errorf("the files that are unpacked from all packages take more than %v, %w that --max-size sets", s.maxSize, container.ErrOverLimit)
	}
	if s.spool == nil {
		if s.spool, err = disk.CreateTemp(); err != nil {
			return 0, noRoom(err)
		}
	}
	offset = (s.end + spoolAlignment - 1) &^ (spoolAlignment - 1)
	s.end = offset + size
	s.kept += size
	return offset, nil
}

// spoolWriter tells this machine's faults from the package's.
type spoolWriter struct{ out io.Writer }

func (w spoolWriter) Write(p []byte) (int, error) {
	n, err := w.out.Write(p)
	if err != nil {
		return n, noRoom(err)
	}
	return n, nil
}

// noRoom leaves out the temporary file's name, which differs from run to run.
func noRoom(err error) error {
	return fmt.Errorf("%w into %s (%w)", errNoRoom, os.TempDir(), cmp.Or(errors.Unwrap(err), err))
}
