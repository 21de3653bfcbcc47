package values

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/symbolize/types"
)

var (
	errFormat      = errors.New("its encoding is not supported")
	errWhichFormat = errors.New("the program does not say which format its long double has")
)

// spellFloat gives the fewest digits that tell a number of this size from its neighbours.
func (v Value) spellFloat(size uint64) (string, error) {
	data, err := v.bigEndianBytes(size)
	switch {
	case err != nil:
		return "", err
	case v.site.dump.Arch.LongDouble == arch.ForeignFloats:
		return "", errFormat
	case size == 4:
		return strconv.FormatFloat(float64(math.Float32frombits(binary.BigEndian.Uint32(data))), 'g', -1, 32), nil
	case size == 8:
		return strconv.FormatFloat(doubleAt(data), 'g', -1, 64), nil
	}
	number, err := v.wideFloat(data)
	if err != nil || number == nil {
		return "NaN", err
	}
	return number.Text('g', -1), nil
}

func (v Value) spellComplex() (string, error) {
	half := v.Type.Size() / 2
	re, err := v.spellFloat(half)
	if err != nil {
		return "", err
	}
	im, err := v.part(half, v.Type).spellFloat(half)
	return re + " + " + im + "i", err
}

func doubleAt(data []byte) float64 { return math.Float64frombits(binary.BigEndian.Uint64(data)) }

// wideFloat decodes a long double or the like, whose most significant byte is the first. NaN is nil.
func (v Value) wideFloat(data []byte) (*big.Float, error) {
	format, err := v.wideFormat(data)
	switch {
	case err != nil:
		return nil, err
	case format == arch.Extended80 && len(data) >= 10:
		return v.site.extended(data)
	case format == arch.Binary128 && len(data) == 16:
		return binary128(data), nil
	case format == arch.DoubleDouble && len(data) == 16:
		return doubleDouble(v.site.halves(data)), nil
	}
	return nil, errFormat
}

// wideFormat goes by the type's name, and for long double itself by how the program was built.
func (v Value) wideFormat(data []byte) (arch.FloatFormat, error) {
	cpu, name := v.site.dump.Arch, v.Type.Entry.Name()
	// Where long double has only 10 bytes of value, Fortran's 16 are another type.
	isFortranQuad := strings.Contains(name, "kind=16") && cpu.LongDouble == arch.Extended80
	switch {
	case strings.Contains(name, "ibm128"):
		return arch.DoubleDouble, nil
	case strings.Contains(name, "128"), isFortranQuad:
		return arch.Binary128, nil
	case cpu.ChosenLongDouble == nil:
		return cpu.LongDouble, nil
	}
	if format, isStated := cpu.ChosenLongDouble(v.site.build()); isStated {
		return format, nil
	}
	return v.site.onlyFormatOf(data)
}

func (s *site) build() arch.Build {
	build := arch.Build{Flags: strings.Fields(s.owner.Home().Producer()), Attribute: func(uint64) uint64 { return 0 }}
	if s.module != nil && s.module.File() != nil {
		build.Attribute = s.module.File().GNUAttribute
	}
	return build
}

// onlyFormatOf tells IBM's format from IEEE's, where the bytes are an ordinary number in just one of them.
func (r *Reader) onlyFormatOf(data []byte) (arch.FloatFormat, error) {
	if len(data) != 16 {
		return 0, errFormat
	}
	high, low := r.halves(data)
	isIBM := high+low == high
	isIEEE := binary.BigEndian.Uint16(data)&maxExponent != 0
	switch {
	case isIBM && !isIEEE:
		return arch.DoubleDouble, nil
	case isIEEE && !isIBM:
		return arch.Binary128, nil
	}
	return 0, errWhichFormat
}

// The two formats of IEEE's share their sign and exponent.
const (
	exponentBias = 16383
	maxExponent  = 0x7fff
)

// scaled returns the number with this sign and exponent, whose mantissa has this many bits.
func scaled(signAndExponent uint16, mantissa *big.Int, bits int) *big.Float {
	exponent := int(signAndExponent & maxExponent)
	number := new(big.Float).SetPrec(uint(bits)).SetInt(mantissa)
	number.SetMantExp(number, max(exponent, 1)-exponentBias-(bits-1))
	if exponent == maxExponent {
		hasFraction := mantissa.Sign() != 0 && int(mantissa.TrailingZeroBits()) < bits-1
		if hasFraction {
			return nil
		}
		number.SetInf(false)
	}
	if signAndExponent > maxExponent {
		number.Neg(number)
	}
	return number
}

func binary128(data []byte) *big.Float {
	const bits = 113
	head := binary.BigEndian.Uint16(data)
	mantissa := new(big.Int).SetBytes(data[2:])
	if head&maxExponent != 0 {
		mantissa.SetBit(mantissa, bits-1, 1)
	}
	return scaled(head, mantissa, bits)
}

// extended decodes the format of x86, whose padding is at the top, and of m68k, whose padding follows the exponent.
func (r *Reader) extended(data []byte) (*big.Float, error) {
	const bits, mantissaSize, headSize = 64, 8, 2
	mantissaAt := len(data) - mantissaSize
	head := binary.BigEndian.Uint16(data[mantissaAt-headSize:])
	if r.isBigEndian() {
		head = binary.BigEndian.Uint16(data)
	}
	mantissa := new(big.Int).SetBytes(data[mantissaAt:])
	// The two CPUs do not agree on what a number stands for whose leading bit is not set.
	exponent := head & maxExponent
	isNormal := exponent != 0 && mantissa.Bit(bits-1) == 1
	isZero := exponent == 0 && mantissa.Sign() == 0
	if !isNormal && !isZero && exponent != maxExponent {
		return nil, errors.New("it is not a normal number")
	}
	return scaled(head, mantissa, bits), nil
}

// halves returns the two doubles of IBM's format. The greater lies first in memory, in either byte order.
func (r *Reader) halves(data []byte) (high, low float64) {
	if r.isBigEndian() {
		return doubleAt(data), doubleAt(data[8:])
	}
	return doubleAt(data[8:]), doubleAt(data)
}

func doubleDouble(high, low float64) *big.Float {
	const bits = 106
	if math.IsNaN(high + low) {
		return nil
	}
	sum := new(big.Float).SetPrec(bits).SetFloat64(high)
	if low == 0 {
		return sum
	}
	return sum.Add(sum, big.NewFloat(low))
}

// float reads one, rounded to a double.
func (v Value) float() (float64, error) {
	text, err := v.spellFloat(v.Type.Size())
	if err != nil {
		return 0, err
	}
	bits := min(64, 8*int(v.Type.Size()))
	number, _ := strconv.ParseFloat(text, bits) // one that is too large becomes infinite
	return number, nil
}

// storedFloat returns a float or a double as the target stores it.
func (r *Reader) storedFloat(number float64, size uint64) []byte {
	if size == 4 {
		return r.encode(uint64(math.Float32bits(float32(number))), size)
	}
	return r.encode(math.Float64bits(number), 8)
}

// narrowed returns v's bytes, from a register that holds every float in its own format. For any other type it returns none.
func (v Value) narrowed(register []byte, size uint64) []byte {
	if size == uint64(len(register)) {
		return register
	}
	if v.Type.Kind != types.Float {
		return nil
	}
	data := slices.Clone(register)
	if !v.site.isBigEndian() {
		slices.Reverse(data)
	}
	if len(data) == 8 {
		return v.site.storedFloat(doubleAt(data), size)
	}
	wide, _ := v.site.extended(data)
	if wide == nil {
		return nil
	}
	number, _ := wide.Float64()
	return v.site.storedFloat(number, size)
}
