package gotable

import (
	"iter"

	"corestack/internal/format/elfraw"
)

// Span is a range of addresses in the file.
type Span struct{ Start, End uint64 }

// ZeroedVariables returns where those lie that hold pointers and start as zero. The linker puts the smallest first.
func (t *Table) ZeroedVariables() Span { return t.bss }

// StringArrays yields the address of each initialised variable that starts with strings of these lengths.
// Only the lengths are compared, since a position-independent file may lack the pointers.
func (t *Table) StringArrays(lengths ...int) iter.Seq[uint64] {
	const wordsInString, lengthWord = 2, 1
	return func(yield func(uint64) bool) {
		file := t.file
		data := elfraw.Slice(file.BytesAt(t.data.Start), 0, t.data.End-t.data.Start)
		startsAt := func(word int) bool {
			for i, length := range lengths {
				if file.Word(data, word+i*wordsInString+lengthWord) != uint64(length) {
					return false
				}
			}
			return true
		}
		for word := range len(data)/file.WordSize - len(lengths)*wordsInString + 1 {
			if startsAt(word) && !yield(t.data.Start+uint64(word*file.WordSize)) {
				return
			}
		}
	}
}
