package main

import (
	"os"
	"testing"

	"corestack/tools/fixture"
)

func TestASourcePastItsLimitIsNotRead(t *testing.T) {
	tree := t.TempDir()
	expect(t, "extending it", os.Truncate(copyOf(t, "src", "orders.c", tree, "src", "orders.c"), 64<<20+1), nil)
	r := backtrace(t, fixture.Path("m68k", "orders.core"), "--source-map", "/build="+tree, "--explain")
	expect(t, "the source", sourcePath(r), "")
	expectText(t, r.Crash.SourcesTried[0].Outcome, "more than 64 MiB")
}

func TestAPackedListingPastItsLimitIsRefused(t *testing.T) {
	packed := fixture.Write(t, zstdZeros(1<<30), t.TempDir(), "listing")
	got := corestack("bt", zosPath("cobol"), "--listing", packed)
	expect(t, "the exit status", got.status, exitNoReport)
	expectText(t, got.stderr, "within 256 MiB", "cut it down")
}
