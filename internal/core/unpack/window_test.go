package unpack_test

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"strings"
	"testing"

	"corestack/internal/core/unpack"
	"corestack/tools/fixture"
)

// longFrame has a window of 2 GiB. It holds a word, 257 MiB of one byte, and then the given last block.
func longFrame(filler, lastBlock string) []byte {
	const header, word, repeat = "\x28\xb5\x2f\xfd\x00\xa8", "\x40\x00\x00abcdefgh", "\x02\x00\x10"
	return []byte(header + word + strings.Repeat(repeat+filler, 257*8) + lastBlock)
}

// These were put together from RFC 8878, and the zstd program reads them. Each ends the frame with the word.
const (
	spelledOut   = "\x41\x00\x00abcdefgh"
	referredBack = "\x55\x00\x00\x00\x01\x54\x00\x1c\x05\x0b\x00\x10\x10"
)

// lastWord also returns how many bytes were allocated.
func lastWord(packed []byte, options unpack.Options) (word string, allocated uint64, err error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f, err := unpack.OpenStream(bytes.NewReader(packed), options)
	runtime.ReadMemStats(&after)
	allocated = after.TotalAlloc - before.TotalAlloc
	if err != nil {
		return "", allocated, err
	}
	defer f.Close()
	last := make([]byte, 8)
	_, err = f.ReadAt(last, int64(f.Size)-8)
	return string(last) + f.Flaw, allocated, err
}

func TestASmallFileGetsNoLargeWindow(t *testing.T) {
	const most = 300 << 20
	if word, allocated, err := lastWord(longFrame("\x00", spelledOut), unpack.Options{}); word != "abcdefgh" || allocated > most {
		t.Errorf("where the window is not needed: got %q and %v, with %d bytes allocated", word, err, allocated)
	}
	for name, packed := range map[string][]byte{
		"zstd": longFrame("x", referredBack),
		"xz":   fixture.XZWithLargestWindow(t, []byte("abcdefgh")),
	} {
		_, _, err := lastWord(packed, unpack.Options{})
		if err == nil || !strings.Contains(err.Error(), "more than 256MiB of memory for its "+name+" window") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestALargeWindowIsGranted(t *testing.T) {
	const padding = 2 << 20
	skippable := append(binary.LittleEndian.AppendUint32([]byte("\x50\x2a\x4d\x18"), padding), make([]byte, padding)...)
	if word, _, err := lastWord(append(skippable, longFrame("x", referredBack)...), unpack.Options{}); word != "abcdefgh" {
		t.Errorf("to a larger file: got %q, %v", word, err)
	}
	if word, _, err := lastWord(longFrame("x", referredBack), unpack.Options{MaxSize: 512 << 20}); word != "abcdefgh" {
		t.Errorf("on request: got %q, %v", word, err)
	}
}
