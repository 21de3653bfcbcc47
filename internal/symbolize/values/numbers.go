package values

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"unicode"

	"corestack/internal/symbolize/types"
)

// maxNumberSize is that of the widest integer, or complex number, in bytes.
const maxNumberSize = 32

// bigEndianBytes returns a number's bytes with the most significant first.
func (v Value) bigEndianBytes(size uint64) ([]byte, error) {
	if v.Err == nil && (size == 0 || size > maxNumberSize) {
		return nil, errType
	}
	data, err := v.Bytes(size)
	order := v.Type.Endianity()
	isBigEndian := v.site.isBigEndian()
	if order == types.BigEndian || order == types.LittleEndian {
		isBigEndian = order == types.BigEndian
	}
	if !isBigEndian {
		slices.Reverse(data)
	}
	return data, err
}

// integer reads one, and says how many bits it has.
func (v Value) integer() (number *big.Int, bits int, err error) {
	size := v.Type.Size()
	bits = int(8 * size)
	if v.bits != 0 {
		size = (v.firstBit + min(v.bits, 8*maxNumberSize+1) + 7) / 8
		bits = int(v.bits)
	}
	// DWARF does not say how a bit field in another byte order is counted.
	if v.bits != 0 && v.Type.Endianity() != 0 {
		return nil, 0, errUnsupported
	}
	data, err := v.bigEndianBytes(size)
	if err != nil {
		return nil, 0, err
	}
	number = new(big.Int).SetBytes(data)
	if v.bits != 0 {
		number.Rsh(number, v.bitsBelow(size))
		number.Mod(number, powerOfTwo(bits))
	}
	if v.Type.IsSigned && number.Bit(bits-1) == 1 {
		number.Sub(number, powerOfTwo(bits))
	}
	return number, bits, nil
}

// bitsBelow counts those that are less significant than a bit field, in the size bytes that hold it.
func (v Value) bitsBelow(size uint64) uint {
	if v.site.isBigEndian() {
		return uint(8*size - v.firstBit - v.bits)
	}
	return uint(v.firstBit)
}

func powerOfTwo(exponent int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }

// spellInteger spells a number, a truth value, a character or an enumeration.
func (v Value) spellInteger() (string, error) {
	number, bits, err := v.integer()
	if err != nil || bits > 64 {
		return number.String(), err
	}
	low := number.Uint64()
	if number.Sign() < 0 {
		low = uint64(number.Int64())
	}
	switch kind := v.Type.Kind; {
	case kind == types.Boolean && low <= 1:
		return strconv.FormatBool(low == 1), nil
	case kind == types.Character && isLegible(low, bits):
		return fmt.Sprintf("%d %q", low, rune(low)), nil
	case kind == types.Enumeration:
		if name, isNamed := v.Type.EnumeratorOf(low, bits); isNamed {
			return name, nil
		}
	}
	return number.String(), nil
}

// isLegible is false for a byte beyond ASCII, which is only a part of a character.
func isLegible(character uint64, bits int) bool {
	highest := uint64(unicode.MaxRune)
	if bits <= 8 {
		highest = unicode.MaxASCII
	}
	return character <= highest && unicode.IsPrint(rune(character))
}
