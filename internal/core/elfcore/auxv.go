package elfcore

import (
	"cmp"
	"slices"
)

// The auxiliary vector says where the program and its dynamic linker lie. A kernel keeps a copy of it for the core's note.
// Valgrind writes no such note. qemu-user copies its note from where the vector first lay, but a dynamic linker that was
// run by name moves the vector down over its own arguments. In both cases the vector is still on the first stack.

const (
	auxHeaders     auxKey = 3
	auxHeaderSize  auxKey = 4
	auxHeaderCount auxKey = 5
	auxRandom      auxKey = 25
	auxLinuxPath   auxKey = 31
	auxVDSO        auxKey = 33
	// auxKeyLimit is above every key that Linux uses.
	auxKeyLimit auxKey = 256
)

// maxAuxEntries is above the length of any vector.
const maxAuxEntries = 128

func (r *reader) linuxAuxv(data []byte) {
	values := r.auxv(data, r.Arch.WordSize, auxLinuxPath)
	r.Process.Headers = values[auxHeaders]
	r.Process.VDSO = values[auxVDSO]
	r.aboveAuxv = cmp.Or(values[auxRandom], r.aboveAuxv) // these bytes lie closest to the vector
}

// takeAuxvFromStack prefers the vector on the stack to the note, if it can be found.
func (r *reader) takeAuxvFromStack() {
	for _, anchor := range r.auxvAnchors() {
		if vector := r.vectorBelow(anchor); vector != nil {
			r.linuxAuxv(vector)
			return
		}
	}
}

// auxvAnchors returns addresses that may lie above the vector, in the first stack.
func (r *reader) auxvAnchors() (anchors []uint64) {
	const maxAnchors = 4
	// Even a note that is out of step holds pointers to the strings there.
	for i := min(len(r.auxvNote)/r.Arch.WordSize, 2*maxAuxEntries) - 1; i >= 0 && len(anchors) < maxAnchors; i-- {
		word := r.Arch.Word(r.auxvNote, i)
		if mapping, ok := r.Mappings.At(word); ok && mapping.IsWritable() {
			anchors = append(anchors, word)
		}
	}
	if r.auxvNote != nil {
		return anchors
	}
	if stack, _, ok := r.firstStack(); ok {
		anchors = append(anchors, stack.End)
	}
	// The first thread may have ended. Valgrind puts its stack above all other memory.
	for _, mapping := range slices.Backward(r.Mappings) {
		if mapping.IsWritable() {
			return append(anchors, mapping.End)
		}
	}
	return anchors
}

// vectorBelow returns the nearest vector below anchor, or nil. It is told by its three entries for the program headers.
func (r *reader) vectorBelow(anchor uint64) []byte {
	word := uint64(r.Arch.WordSize)
	for at := anchor&^(word-1) - word; anchor-at < maxStartupSize; at -= word {
		key, err := r.stack.At(at, 0)
		if err != nil {
			return nil
		}
		if auxKey(key) == auxHeaders && r.describesHeaders(at) {
			return r.vectorAround(at)
		}
	}
	return nil
}

func (r *reader) describesHeaders(entry uint64) bool {
	const secondKey, secondValue, thirdKey = 2, 3, 4 // in words
	hasSize := auxKey(r.stack.Field(entry, secondKey)) == auxHeaderSize && r.stack.Field(entry, secondValue) == r.header.SegmentSize()
	return hasSize && auxKey(r.stack.Field(entry, thirdKey)) == auxHeaderCount
}

// vectorAround returns the vector that holds an entry, or nil if it does not end as a vector does.
func (r *reader) vectorAround(entry uint64) []byte {
	entrySize := 2 * uint64(r.Arch.WordSize)
	isEntry := func(at uint64) bool {
		key := auxKey(r.stack.Field(at, 0))
		return key != auxEnd && key < auxKeyLimit
	}
	start := entry
	for entry-start < maxAuxEntries*entrySize && isEntry(start-entrySize) {
		start -= entrySize
	}
	last := entry
	for last-entry < maxAuxEntries*entrySize && isEntry(last) {
		last += entrySize
	}
	vector := make([]byte, last+entrySize-start)
	if auxKey(r.stack.Field(last, 0)) != auxEnd || r.Memory.Read(vector, start) != nil {
		return nil
	}
	return vector
}
