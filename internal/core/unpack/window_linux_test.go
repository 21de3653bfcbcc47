package unpack_test

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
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
	debug.FreeOSMemory()
	before := residentBytes(t)
	grown := 0
	// The last call comes in the second try, when the window holds 256 MiB.
	claim := func(*io.SectionReader) unpack.Size {
		debug.FreeOSMemory()
		grown = residentBytes(t) - before
		return unpack.Unstated
	}
	word, _, err := lastWord(longFrame("\x00", referredBack), unpack.Options{Claim: claim})
	if word != "abcdefgh" || grown > 128<<20 {
		t.Errorf("got %q and %v, with %d more bytes resident", word, err, grown)
	}
}
