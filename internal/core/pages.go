package core

import (
	"errors"
	"io"

	"corestack/internal/memory"
)

const (
	pageSize    = 4096
	cachedPages = 64
	// chunkSize divides the offsets of most cores' pages.
	chunkSize = 64
)

// PagedFile reads a dump through a small cache. Mapping it instead costs ten
// times the memory on many threads, since each fault brings in its neighbours.
// It is not safe for concurrent use.
type PagedFile struct {
	Size  uint64
	file  io.ReaderAt
	pages [cachedPages]memory.Block
	// read has a bit for each chunk that has been asked for, once NoteReads is called.
	read map[uint64]uint64
}

// NewPagedFile reads the first size bytes of file.
func NewPagedFile(file io.ReaderAt, size uint64) *PagedFile {
	return &PagedFile{Size: size, file: file}
}

// Read fills p from a file offset; past the end it fails with memory.ErrTruncated.
func (f *PagedFile) Read(p []byte, offset uint64) error {
	if offset > f.Size || uint64(len(p)) > f.Size-offset {
		return memory.ErrTruncated
	}
	for chunk := offset / chunkSize; f.read != nil && chunk*chunkSize < offset+uint64(len(p)); chunk++ {
		f.read[chunk/64] |= 1 << (chunk % 64)
	}
	if len(p) > pageSize {
		return f.readThrough(p, offset)
	}
	for len(p) > 0 {
		page := &f.pages[offset/pageSize%cachedPages]
		if page.From(offset) == nil {
			if err := f.load(page, offset-offset%pageSize); err != nil {
				return err
			}
		}
		n := copy(p, page.From(offset))
		p, offset = p[n:], offset+uint64(n)
	}
	return nil
}

// NoteReads makes the file remember which of its parts are read from now on.
func (f *PagedFile) NoteReads() { f.read = map[uint64]uint64{} }

// WasRead reports whether any of these bytes has been, or one close to them.
func (f *PagedFile) WasRead(offset, size uint64) bool {
	for chunk := offset / chunkSize; chunk*chunkSize < offset+size; chunk++ {
		if bits := f.read[chunk/64]; bits == 0 {
			chunk |= 63
		} else if bits&(1<<(chunk%64)) != 0 {
			return true
		}
	}
	return false
}

// Section returns a part of the file, to be read past the cache.
func (f *PagedFile) Section(offset, size uint64) io.Reader {
	offset = min(offset, f.Size)
	return io.NewSectionReader(f.file, int64(offset), int64(min(size, f.Size-offset)))
}

// Available returns as much of size bytes from offset as the file has.
func (f *PagedFile) Available(offset, size uint64) ([]byte, error) {
	if offset >= f.Size {
		return nil, nil
	}
	data := make([]byte, min(size, f.Size-offset))
	return data, f.Read(data, offset)
}

func (f *PagedFile) load(page *memory.Block, start uint64) error {
	if page.Data == nil {
		page.Data = make([]byte, pageSize)
	}
	page.Start, page.Data = start, page.Data[:min(pageSize, f.Size-start)]
	err := f.readThrough(page.Data, start)
	if err != nil {
		page.Data = page.Data[:0]
	}
	return err
}

func (f *PagedFile) readThrough(p []byte, offset uint64) error {
	switch n, err := f.file.ReadAt(p, int64(offset)); {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return memory.ErrTruncated
	default:
		return err
	}
}
