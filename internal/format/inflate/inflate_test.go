package inflate_test

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"corestack/internal/format/inflate"
	"corestack/tools/fixture"
)

func deflate(t testing.TB, data []byte, level int) []byte {
	t.Helper()
	var packed bytes.Buffer
	out, err := flate.NewWriter(&packed, level)
	if err != nil {
		t.Fatal(err)
	}
	half := len(data) / 2
	_, first := out.Write(data[:half])
	flushed := out.Flush() // which leaves an empty stored block
	_, second := out.Write(data[half:])
	if err := errors.Join(first, flushed, second, out.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func samples(t testing.TB, size int) map[string][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	noise, skewed, echoes := make([]byte, size), make([]byte, size), []byte{1}
	for i := range size {
		noise[i], skewed[i] = byte(random.Uint32()), byte(bits.TrailingZeros32(random.Uint32())*8+random.IntN(2))
	}
	for len(echoes) < size {
		distance := 1 + random.IntN(min(len(echoes), 1<<random.IntN(16)))
		for range random.IntN(1 << random.IntN(10)) {
			echoes = append(echoes, echoes[len(echoes)-distance])
		}
		echoes = append(echoes, noise[random.IntN(size)], noise[random.IntN(size)])
	}
	program := fixture.Read(t, fixture.Path("s390x", "orders"))
	return map[string][]byte{
		"empty": {}, "short": []byte("abcabcabd"), "zeros": make([]byte, size), "noise": noise, "long codes": skewed,
		"every distance and length": echoes, "a program": program[:min(size, len(program))],
	}
}

var levels = []int{flate.NoCompression, flate.BestSpeed, flate.BestCompression, flate.HuffmanOnly}

func TestGivesBackWhatWasDeflated(t *testing.T) {
	for name, data := range samples(t, 400<<10) {
		for _, level := range levels {
			packed := deflate(t, data, level)
			for _, in := range []io.Reader{inflate.NewReader(packed), iotest.OneByteReader(inflate.NewReader(packed))} {
				if got, err := io.ReadAll(in); err != nil || !bytes.Equal(got, data) {
					t.Errorf("%s at level %d: %d of %d bytes, %v", name, level, len(got), len(data), err)
				}
			}
		}
	}
}

func TestCutStreamGivesOnlyWhatItHolds(t *testing.T) {
	for name, data := range samples(t, 600) {
		for _, level := range levels {
			packed := deflate(t, data, level)
			for size := range packed {
				got, err := io.ReadAll(inflate.NewReader(packed[:size]))
				if !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(data, got) {
					t.Fatalf("%s at level %d, cut to %d: %d bytes, %v", name, level, size, len(got), err)
				}
			}
		}
	}
}

func agreeWithStandardLibrary(t *testing.T, packed []byte) {
	const enough = 1 << 20
	want, wantErr := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), enough))
	got, err := io.ReadAll(io.LimitReader(inflate.NewReader(packed), enough))
	// At a cut, each leaves out a different few of the last bytes, and the standard one asks for bits that it may not need.
	common, isCut := min(len(got), len(want)), errors.Is(wantErr, io.ErrUnexpectedEOF)
	if !bytes.Equal(got[:common], want[:common]) || !isCut && (err == nil) != (wantErr == nil) || wantErr == nil && len(got) != len(want) {
		t.Fatalf("%x gives %d bytes and %v, not %d and %v", packed, len(got), err, len(want), wantErr)
	}
}

func TestDamagedStreamsAgreeWithStandardLibrary(t *testing.T) {
	for _, data := range samples(t, 2000) {
		random := rand.New(rand.NewPCG(3, 4))
		for _, level := range levels {
			whole := deflate(t, data, level)
			for range 200 {
				packed := slices.Clone(whole)
				packed[random.IntN(min(len(packed), 1<<random.IntN(12)))] ^= 1 << random.IntN(8)
				agreeWithStandardLibrary(t, packed)
			}
		}
	}
}

func FuzzInflate(f *testing.F) {
	for _, data := range samples(f, 2000) {
		for _, level := range levels {
			f.Add(deflate(f, data, level))
		}
	}
	f.Fuzz(agreeWithStandardLibrary)
}
