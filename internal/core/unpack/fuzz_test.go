package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"corestack/tools/fixture"
)

const enough = 1 << 20

// bounded takes only so much, since a few bytes can stand for terabytes.
type bounded struct{ data []byte }

func (b *bounded) Write(p []byte) (int, error) {
	if b.data = append(b.data, p...); len(b.data) > enough {
		return 0, errors.New("enough")
	}
	return len(p), nil
}

func (c container) contents(packed []byte) []byte {
	var out bounded
	_, _ = c.extract(&out, bufio.NewReader(bytes.NewReader(packed)), anyWindow)
	return out.data[:min(len(out.data), enough)]
}

// fuzzContainers checks that a container that is cut yields the start of what the whole one does.
func fuzzContainers(f *testing.F, names []string, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed, uint16(len(seed)/2))
	}
	f.Fuzz(func(t *testing.T, packed []byte, size uint16) {
		for _, c := range containers {
			if !slices.Contains(names, c.name) || !c.recognise(packed[:min(len(packed), 32)]) {
				continue
			}
			whole, cut := c.contents(packed), c.contents(packed[:min(len(packed), int(size))])
			// A variable record that is cut has a shorter descriptor.
			if isVariable := c.name == "terse" && packed[1] == 1; !isVariable && c.name != "apport" && !bytes.HasPrefix(whole, cut) {
				t.Fatalf("%s gives %x, and when cut %x", c.name, whole, cut)
			}
		}
	})
}

var (
	records         = [][]byte{[]byte("first"), bytes.Repeat([]byte("long"), 70)}
	fixed, variable = fixture.Layout{Length: 80}, fixture.Layout{Variable: true, Length: 500}
)

func FuzzTerse(f *testing.F) {
	long := slices.Repeat([]uint16{0x82, 0x83, 0x84}, 1400) // fills the dictionary
	fuzzContainers(f, []string{"terse"}, fixture.Terse(fixture.Pack, variable, records), fixture.Terse(fixture.Spack, variable, records),
		fixture.TerseCodes(fixture.Pack, fixed, []uint16{0x82, 4095, 4094}), fixture.TerseCodes(fixture.Spack, fixed, append(long, 300, 301)))
}

func FuzzXMIT(f *testing.F) {
	fuzzContainers(f, []string{"XMIT"}, fixture.XMIT(f, fixed, records), fixture.XMIT(f, variable, records))
}

func FuzzBlocksAndApport(f *testing.F) {
	fuzzContainers(f, []string{"variable blocks", "apport"}, fixture.Described(fixture.Described(records[0])), []byte("ProblemType: Crash\nCoreDump: base64\n Y29yZQ==\nSignal: 11\n"))
}

// The filter must not change what a sound stream holds.
func FuzzZstdFilter(f *testing.F) {
	f.Add(fixture.Hex(f, "502a4d18 02000000 0300  28b52ffd 0058 02000f 00  1a0000 61  100000 6263  230000 00"))
	f.Add(fixture.Hex(f, "28b52ffd04585400001000000100fbff39c00202001000039f04002d28de26"))
	decode := func(src io.Reader) ([]byte, error) {
		in, err := zstd.NewReader(src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(4*enough))
		if err != nil {
			return nil, err
		}
		defer in.Close()
		return io.ReadAll(io.LimitReader(in, enough))
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		want, wantErr := decode(bytes.NewReader(packed))
		if got, err := decode(&zstdFilter{src: bufio.NewReader(bytes.NewReader(packed)), maxWindow: math.MaxUint64}); wantErr == nil && (err != nil || !bytes.Equal(got, want)) {
			t.Fatalf("got %d bytes and %v, want %d", len(got), err, len(want))
		}
	})
}
