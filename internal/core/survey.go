package core

import (
	"iter"

	"corestack/internal/memory"
)

// A bundle keeps every page that was read. A search through much memory would so fill it with the
// process's data. It therefore looks with Survey, and reads again through Dump.Memory only what it finds.

// notingReader is memory whose reads are noted for a bundle.
type notingReader interface {
	// Unnoted returns the same memory, without that.
	Unnoted() memory.Reader
}

// Unnoted returns the same file, whose reads are not remembered.
func (f *PagedFile) Unnoted() *PagedFile { return NewPagedFile(f.file, f.Size) }

// Unnoted returns Memory, for reads that a bundle is not to keep.
func (d *Dump) Unnoted() memory.Reader {
	if noting, ok := d.Memory.(notingReader); ok {
		return noting.Unnoted()
	}
	return d.Memory
}

// Survey yields the pages of a span that hold anything but zeros, lowest first. Each is valid only until the next.
func (d *Dump) Survey(span Mapping) iter.Seq[memory.Block] {
	source := d.Unnoted()
	return func(yield func(memory.Block) bool) {
		var buffer [pageSize]byte
		for start := span.Start; span.Contains(start); start += pageSize - start%pageSize {
			clear(buffer[:])
			page := memory.Block{Start: start, Data: buffer[:min(pageSize-start%pageSize, span.End-start)]}
			if source.Read(page.Data, start) != nil || buffer == [pageSize]byte{} {
				continue
			}
			if !yield(page) {
				return
			}
		}
	}
}
