package values

import (
	"debug/dwarf"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"corestack/internal/arch"
	"corestack/internal/format/debuginfo"
	"corestack/internal/memory"
)

var errFormat = errors.New("its encoding is not supported")

func (o object) base(t debuginfo.Node) (string, error) {
	const largest = 32
	size := o.sizeOf(t, 0)
	if size == 0 || size > largest {
		return "", errType
	}
	data, err := o.bytes(size)
	if err != nil {
		return "", err
	}
	switch encodingOf(t) {
	case encodingFloat:
		return o.float(data, t.Name())
	case encodingComplex:
		re, err := o.float(data[:size/2], t.Name())
		im, _ := o.float(data[size/2:], t.Name())
		return re + " + " + im + "i", err
	case encodingBoolean, encodingSigned, encodingSignedChar, encodingUnsigned, encodingUnsignedChar, encodingUTF:
		return integer(o.wide(data), 8*len(data), t), nil
	}
	return "", errFormat
}

func (f *frame) wide(data []byte) *big.Int {
	if data = slices.Clone(data); !f.isBigEndian() {
		slices.Reverse(data)
	}
	return new(big.Int).SetBytes(data)
}

// integer spells the bits of a number, a truth value, a character or an enumeration.
func integer(number *big.Int, bits int, t debuginfo.Node) string {
	stored := number.Uint64()
	if isSigned(t) && number.Bit(bits-1) == 1 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
	}
	switch {
	case encodingOf(t) == encodingBoolean && stored <= 1:
		return strconv.FormatBool(stored == 1)
	case isText(t) && stored >= ' ' && stored <= '~':
		return fmt.Sprintf("%d %q", stored, rune(stored))
	case plain(t).Tag() == dwarf.TagEnumerationType && bits <= 64:
		for enumerator := range plain(t).Children {
			if value, ok := enumerator.Number(dwarf.AttrConstValue); ok && (value == stored || isSigned(t) && int64(value) == memory.SignExtend(stored, bits)) {
				return enumerator.Name()
			}
		}
	}
	return number.String()
}

func (f *frame) float(data []byte, typeName string) (string, error) {
	value, ok := f.decodeFloat(data, typeName)
	if !ok {
		return "", errFormat
	}
	return strconv.FormatFloat(value, 'g', -1, min(8*len(data), 64)), nil
}

// decodeFloat rounds a long double to a double, and refuses one that does not fit.
func (f *frame) decodeFloat(data []byte, typeName string) (value float64, ok bool) {
	const bias, exponentMask = 16383, 0x7fff
	format, order := f.dump.Arch.LongDouble, f.words.Order
	if typeName == "_Float128" || typeName == "__float128" {
		format = arch.Binary128
	}
	var head, mantissa uint64 // the sign and exponent; the leading 64 bits
	switch size := len(data); {
	case format == arch.ForeignFloats:
		return 0, false
	case size == 4:
		return float64(math.Float32frombits(order.Uint32(data))), true
	case size == 8, size == 16 && format == arch.DoubleDouble:
		return math.Float64frombits(order.Uint64(data)), true
	case size == 16 && format == arch.Binary128:
		bits := f.wide(data)
		mantissa = new(big.Int).Rsh(bits, 49).Uint64() &^ (1 << 63)
		if head = bits.Rsh(bits, 112).Uint64(); head&exponentMask != 0 {
			mantissa |= 1 << 63
		}
	case size >= 12 && format == arch.Extended80 && f.isBigEndian():
		head, mantissa = uint64(order.Uint16(data)), order.Uint64(data[4:])
	case size >= 12 && format == arch.Extended80:
		head, mantissa = uint64(order.Uint16(data[8:])), order.Uint64(data)
	default:
		return 0, false
	}
	value, ok = math.Ldexp(float64(mantissa), int(head&exponentMask)-bias-63), true
	switch {
	case head&exponentMask != exponentMask:
		ok = !math.IsInf(value, 0) && (value != 0 || mantissa == 0)
	case mantissa<<1 == 0:
		value = math.Inf(1)
	default:
		value = math.NaN()
	}
	if head > exponentMask {
		value = -value
	}
	return value, ok
}

// narrowed returns a float of this size, from a register that holds every value in its own format. For any other type it is nil.
func (f *frame) narrowed(register []byte, size uint64, t debuginfo.Node) []byte {
	value, ok := f.decodeFloat(register, "")
	switch {
	case size == uint64(len(register)):
		return register
	case !ok || encodingOf(t) != encodingFloat:
		return nil
	case size == 4:
		return f.encode(uint64(math.Float32bits(float32(value))), size)
	}
	return f.encode(math.Float64bits(value), 8)
}

// bitField reads a member of this many bits.
func (o object) bitField(member debuginfo.Node, bits uint64) (string, error) {
	const widest = 128
	first, modern := member.Number(dwarf.AttrDataBitOffset)
	if !modern { // counted from the most significant bit of a unit of storage
		fromTop, _ := member.Number(dwarf.AttrBitOffset)
		unit, stated := member.Number(dwarf.AttrByteSize)
		if !stated {
			unit = o.sizeOf(member.Type(), 0)
		}
		if first = fromTop; !o.isBigEndian() {
			first = 8*unit - fromTop - bits
		}
		offset, _ := memberOffset(member)
		first += 8 * offset
	}
	if bits == 0 || bits > widest {
		return "", errType
	}
	data, err := o.part(first/8, member.Type()).bytes((first%8 + bits + 7) / 8)
	if err != nil {
		return "", err
	}
	below := first % 8
	if o.isBigEndian() {
		below = 8*uint64(len(data)) - below - bits
	}
	number := o.wide(data)
	number.Rsh(number, uint(below)).Mod(number, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
	return integer(number, int(bits), member.Type()), nil
}
