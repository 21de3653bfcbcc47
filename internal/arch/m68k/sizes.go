package m68k

// format is a kind of data, with the letter that ends the name of an instruction on it.
type format struct {
	letter string
	bytes  int64
}

// size says what an instruction's format is, or which of its bits give that.
type size uint8

const (
	noSize size = iota
	byteSize
	wordSize
	longSize
	extendedSize
	packedSize
	sizeInOpcode // bits 6 and 7
	sizeOfFloat  // bits 10 to 12 of the extension
)

var (
	fixedFormats  = [...]format{byteSize: {"b", 1}, wordSize: {"w", 2}, longSize: {"l", 4}, extendedSize: {"x", 12}, packedSize: {"p", 12}}
	opcodeFormats = [4]format{{"b", 1}, {"w", 2}, {"l", 4}}
	// floatFormats add single, extended, packed decimal and double. The last is packed too, but only in one store.
	floatFormats = [8]format{{"l", 4}, {"s", 4}, {"x", 12}, {"p", 12}, {"w", 2}, {"d", 8}, {"b", 1}, {"", 12}}
)

// formatOf returns a format without a letter if there is none.
func (s *speller) formatOf(size size) format {
	switch size {
	case sizeInOpcode:
		return opcodeFormats[s.word>>6&3]
	case sizeOfFloat:
		return floatFormats[s.second>>10&7]
	}
	return fixedFormats[size]
}
