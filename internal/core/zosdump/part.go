package zosdump

import (
	"corestack/internal/core"
	"corestack/internal/core/unpack"
)

// HeadSize is how much of a file IsDump looks at.
const HeadSize = 2 * (recordSize + unpack.DescriptorSize)

// IsDump reports whether a file starts like a z/OS dump.
func IsDump(head []byte) bool {
	_, ok := detectLayout(head)
	return ok
}

// UsefulSize tells whether a dump that is being unpacked is worth unpacking further.
// It returns the end of the last record if much else has followed that, and otherwise unpack.Unstated.
func UsefulSize(file *core.PagedFile, head []byte) unpack.Size {
	records, _ := detectLayout(head)
	last := file.Size/records.stride() - 1
	eyecatcher := make([]byte, eyecatcherSize)
	for ; last > 0; last-- {
		err := file.Read(eyecatcher, records.offset(last))
		if err == nil && isRecord(eyecatcher) {
			break
		}
	}
	end := unpack.Size(records.offset(last + 1))
	if end+unpack.Unquestioned <= unpack.Size(file.Size) {
		return end
	}
	return unpack.Unstated
}

// layout says where the records lie in a file.
type layout struct {
	// descriptorSize is that of the record descriptor word which some transfers put before each record, or zero.
	descriptorSize uint64
}

// detectLayout looks for the first record's eyecatcher, and in case that is damaged, for the second's.
func detectLayout(head []byte) (layout, bool) {
	candidates := [...]layout{{descriptorSize: 0}, {descriptorSize: unpack.DescriptorSize}}
	for record := range uint64(2) {
		for _, candidate := range candidates {
			start := candidate.offset(record)
			if start < uint64(len(head)) && isRecord(head[start:]) {
				return candidate, true
			}
		}
	}
	return layout{}, false
}

// stride is the distance from one record to the next.
func (l layout) stride() uint64 { return l.descriptorSize + recordSize }

// offset is where a record's prefix starts. Records are numbered from zero.
func (l layout) offset(record uint64) uint64 { return record*l.stride() + l.descriptorSize }

// pageOffset is where a record's page starts.
func (l layout) pageOffset(record uint64) uint64 { return l.offset(record) + prefixSize }

// part is one file of a dump.
type part struct {
	*unpack.File
	layout
	cache *core.PagedFile
}

// wholeCount is the number of records that are whole.
func (p *part) wholeCount() uint64 { return p.Size / p.stride() }

// prefixCount is the number of records whose prefix is whole, even if the page is cut short.
func (p *part) prefixCount() uint64 { return (p.Size + recordSize - prefixSize) / p.stride() }

// leftover is the number of bytes that follow the last whole record.
func (p *part) leftover() uint64 { return p.Size % p.stride() }

// location says which record holds something. Its part is nil if none does.
type location struct {
	part   *part
	record uint64
}

func (l location) exists() bool { return l.part != nil }
