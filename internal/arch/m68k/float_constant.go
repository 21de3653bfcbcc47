package m68k

import (
	"math"
	"math/big"
	"strconv"
)

// shownDigits is how many digits objdump gives of a floating-point constant.
const shownDigits = 6

// floatConstant is immediate data in one of the binary formats. The assembler's prefix for a float is 0e.
func (s *speller) floatConstant() string {
	switch s.format.letter {
	case "s":
		raw := uint32(s.code.Uint(4))
		return "#0e" + spellFloat(float64(math.Float32frombits(raw)), raw>>31 != 0)
	case "d":
		raw := s.code.Uint(8)
		return "#0e" + spellFloat(math.Float64frombits(raw), raw>>63 != 0)
	case "x":
		signAndExponent := s.code.Uint(4) >> 16
		return "#0e" + spellExtended(signAndExponent, s.code.Uint(8))
	}
	return s.refuse()
}

func spellFloat(value float64, isNegative bool) string {
	text := strconv.FormatFloat(math.Abs(value), 'g', shownDigits, 64)
	if math.IsNaN(value) {
		text = "nan"
	} else if math.IsInf(value, 0) {
		text = "inf"
	}
	if isNegative {
		return "-" + text
	}
	return text
}

// spellExtended gives the true value even beyond the range of a double, where objdump says inf or 0.
func spellExtended(signAndExponent, mantissa uint64) string {
	const sign, notFinite, bias, fractionBits = 0x8000, 0x7fff, 0x3fff, 63
	isNegative := signAndExponent&sign != 0
	exponent := int(signAndExponent &^ sign)
	if exponent == notFinite && mantissa<<1 == 0 {
		return spellFloat(math.Inf(1), isNegative)
	}
	if exponent == notFinite {
		return spellFloat(math.NaN(), isNegative)
	}
	value := new(big.Float).SetUint64(mantissa)
	value.SetMantExp(value, exponent-bias-fractionBits)
	if isNegative {
		value.Neg(value)
	}
	return value.Text('g', shownDigits)
}
