package unpack_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"testing"

	"corestack/internal/core/unpack"
	"corestack/tools/fixture"
)

func residentBytes(t *testing.T) int {
	var size, resident int
	if _, err := fmt.Sscan(string(fixture.Read(t, "/proc/self/statm")), &size, &resident); err != nil {
		t.Fatal(err)
	}
	return resident * os.Getpagesize()
}

func TestZerosInALargeWindowTakeNoMemory(t *testing.T) {
	const headerSize = 6
	frame := longFrame("\x00", referredBack)
	frame = slices.Insert(frame, headerSize, bytes.Repeat([]byte("\x02\x00\x10\x00"), 256*8)...) // 256 MiB more
	// The last two calls come in the second try, when the window holds 256 and 512 MiB.
	var earlier, later int
	claim := func(*io.SectionReader) unpack.Size {
		debug.FreeOSMemory()
		earlier = later
		later = residentBytes(t)
		return unpack.Unstated
	}
	word, _, err := lastWord(frame, unpack.Options{Claim: claim})
	if grown := later - earlier; word != "abcdefgh" || grown > 128<<20 {
		t.Errorf("got %q and %v, with %d more bytes resident", word, err, grown)
	}
}
