package inflate

import (
	"bytes"
	"math/bits"
	"slices"
)

const (
	maxCodeLength = 15
	// A table is indexed by this many bits. A longer code continues in a further part of it.
	symbolBits, distanceBits, lengthBits = 11, 8, 7
	symbolMask, distanceMask             = 1<<symbolBits - 1, 1<<distanceBits - 1
	// tableSize holds any code: at most 143 prefixes are shared by long ones, with 16 entries for each.
	tableSize = 1 << 13

	endOfBlock, maxSymbols, maxDistances = 256, 286, 30
)

// entry says what a code stands for. From the lowest byte: the bits that it takes with its extra
// bits; the bits of the code alone, and the flags; and in the upper half a value.
type entry uint32

const (
	isLiteral entry = 1 << 15
	// isRare marks all that is no literal, length or distance. Alone, it marks a code that is not allowed.
	isRare entry = 1 << 14
	// isLink says that the value is the start of a further table, and the width that of its index.
	isLink entry = 1 << 13
	isEnd  entry = 1 << 12
)

func (e entry) width() uint { return uint(e & 63) }
func (e entry) value() uint { return uint(e >> 16) }

// amount returns the length or distance, given the bits from the code on.
func (e entry) amount(bits uint64) int { return int(e.value()) + int(bits&(1<<e.width()-1)>>(e>>8&15)) }

func (e entry) linked(bits uint64) uint { return e.value() + uint(bits&(1<<e.width()-1)) }

type table [tableSize]entry

// codes are the two Huffman codes of a block.
type codes struct{ symbols, distances table }

func symbolMeaning(symbol int) entry {
	switch step := symbol - endOfBlock - 1; {
	case symbol < endOfBlock:
		return entry(symbol)<<16 | isLiteral
	case symbol == endOfBlock:
		return isRare | isEnd
	case symbol >= maxSymbols:
		return isRare
	case symbol == maxSymbols-1:
		return 258 << 16
	case step < 4:
		return entry(3+step) << 16
	default:
		extra := step/4 - 1
		return entry(3+(4+step%4)<<extra)<<16 | entry(extra)
	}
}

func distanceMeaning(symbol int) entry {
	switch extra := symbol/2 - 1; {
	case symbol >= maxDistances:
		return isRare
	case symbol < 2:
		return entry(1+symbol) << 16
	default:
		return entry(1+(2+symbol%2)<<extra)<<16 | entry(extra)
	}
}

func (c *codes) set(symbols, distances []byte) error {
	if !c.symbols.fill(symbols, symbolBits, symbolMeaning) || !c.distances.fill(distances, distanceBits, distanceMeaning) {
		return ErrCorrupt
	}
	return nil
}

func (c *codes) setFixed() error {
	run := func(count int, length byte) []byte { return bytes.Repeat([]byte{length}, count) }
	return c.set(slices.Concat(run(144, 8), run(112, 9), run(24, 7), run(8, 8)), run(32, 5))
}

// read takes the codes from a block's header, where their lengths are themselves coded.
func (c *codes) read(in *input) error {
	const repeatLast, fewZeros, manyZeros = 16, 17, 18
	order := [...]byte{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	symbols, distances := 257+int(in.take(5)), 1+int(in.take(5))
	var ofLengths [len(order)]byte
	for _, symbol := range order[:4+in.take(4)] {
		ofLengths[symbol] = byte(in.take(3))
	}
	code := &c.distances // which is free until the lengths are read
	if symbols > maxSymbols || distances > maxDistances || !code.fill(ofLengths[:], lengthBits, func(symbol int) entry { return entry(symbol) << 16 }) {
		return ErrCorrupt
	}
	lengths := make([]byte, 0, maxSymbols+maxDistances)
	for len(lengths) < symbols+distances {
		e := code[in.peek(lengthBits)]
		in.take(e.width())
		length, count := byte(e.value()), uint64(1)
		switch {
		case e&isRare != 0, length == repeatLast && len(lengths) == 0:
			return ErrCorrupt
		case length == repeatLast:
			length, count = lengths[len(lengths)-1], 3+in.take(2)
		case length == fewZeros:
			length, count = 0, 3+in.take(3)
		case length == manyZeros:
			length, count = 0, 11+in.take(7)
		}
		for range count {
			lengths = append(lengths, length)
		}
	}
	if len(lengths) > symbols+distances {
		return ErrCorrupt
	}
	return c.set(lengths[:symbols], lengths[symbols:])
}

// fill makes the table that of the canonical code with these lengths, and reports whether there is such a code.
func (t *table) fill(lengths []byte, indexBits uint, meaning func(symbol int) entry) bool {
	var counts, next [maxCodeLength + 2]uint
	longest := uint(slices.Max(lengths))
	for _, length := range lengths {
		counts[length]++
	}
	for length := 1; length <= maxCodeLength; length++ {
		next[length+1] = (next[length] + counts[length]) << 1
	}
	// Only a code of one symbol or none may leave bits unused.
	if next[maxCodeLength+1] != 1<<(maxCodeLength+1) && (longest > 1 || counts[1] > 1) {
		return false
	}
	size, furtherBits := uint(1)<<indexBits, max(longest, indexBits)-indexBits
	first := t[:size]
	for i := range first {
		first[i] = isRare
	}
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		code, stride := uint(bits.Reverse16(uint16(next[length]))>>(16-length)), uint(1)<<length
		next[length]++
		part := first
		if uint(length) > indexBits {
			link := &first[code%uint(len(first))]
			if *link&isLink == 0 {
				*link, size = entry(size)<<16|isRare|isLink|entry(furtherBits), size+1<<furtherBits
			}
			part, code, stride = t[link.value():][:1<<furtherBits], code>>indexBits, stride>>indexBits
		}
		for e := meaning(symbol) + entry(length)<<8 + entry(length); code < uint(len(part)); code += stride {
			part[code] = e
		}
	}
	return true
}
