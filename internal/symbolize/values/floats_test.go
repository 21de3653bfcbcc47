package values

import (
	"math/big"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/memory"
	"corestack/tools/fixture"
)

func readerOf(order memory.Order) *Reader {
	return &Reader{words: &memory.Words{Layout: memory.Layout{Order: order, WordSize: 8}}}
}

func textOf(number *big.Float) string {
	if number == nil {
		return "NaN"
	}
	return number.Text('g', -1)
}

// The bytes are gcc's for these constants, with the most significant first.
func TestWideFloats(t *testing.T) {
	for stored, want := range map[string]string{
		"3ffb999999999999999999999999999a": "0.1",
		"c0093484000000000000000000000000": "-1234.0625",
		"73e6a3750647fcab18c21ab905450cc3": "1e+4000",
		"00000000000000000000000000000000": "0",
		"ffff0000000000000000000000000000": "-Inf",
		"7fff8000000000000000000000000000": "NaN",
	} {
		if got := textOf(binary128(fixture.Hex(t, stored))); got != want {
			t.Errorf("binary128 %s is %s, want %s", stored, got, want)
		}
	}
	for stored, order := range map[string]memory.Order{
		"3ffb0000cccccccccccccccd":         memory.BigEndian,
		"eeee3ffbcccccccccccccccd":         memory.LittleEndian,
		"eeeeeeeeeeee3ffbcccccccccccccccd": memory.LittleEndian,
	} {
		if got, err := readerOf(order).extended(fixture.Hex(t, stored)); err != nil || textOf(got) != "0.1" {
			t.Errorf("extended %s is %s, %v; want 0.1", stored, textOf(got), err)
		}
	}
	if got := textOf(doubleDouble(readerOf(memory.BigEndian).halves(fixture.Hex(t, "3fb999999999999abc5999999999999a")))); got != "0.1" {
		t.Errorf("IBM's 0.1 is %s", got)
	}
}

func TestALongDoubleOfNoStatedFormat(t *testing.T) {
	r := readerOf(memory.LittleEndian)
	for stored, want := range map[string]arch.FloatFormat{
		"3fff8000000000000000000000000000": arch.Binary128,    // 1.5
		"00000000000000003ff8000000000000": arch.DoubleDouble, // 1.5
		"00000000000000000000000000000000": arch.DoubleDouble,
	} {
		if got, err := r.onlyFormatOf(fixture.Hex(t, stored)); err != nil || got != want {
			t.Errorf("%s has format %d, %v; want %d", stored, got, err, want)
		}
	}
	// IBM's 0.1 is a number in IEEE's format too.
	if _, err := r.onlyFormatOf(fixture.Hex(t, "bc5999999999999a3fb999999999999a")); err == nil {
		t.Error("bytes that are a number in both formats were given one")
	}
}
