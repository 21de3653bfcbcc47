//go:build linux

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"corestack/tools/fixture"
)

// recording returns a core of `cache` that has another path for it, of at most the same length.
func recording(t *testing.T, path string) string {
	const original = "/srv/app/cache"
	path = strings.Repeat("/", len(original)-len(path)) + path
	return fixture.Write(t, bytes.ReplaceAll(fixture.Read(t, fixture.Path("m68k", "cache.core")), []byte(original), []byte(path)), t.TempDir(), "core")
}

func TestRecordedPathsOpenOnlyStoredFiles(t *testing.T) {
	for _, path := range []string{"/dev/zero", "/proc/self/mem"} {
		expectText(t, backtrace(t, recording(t, path)).Modules[0].Rejected, "not a regular file")
	}
	root := t.TempDir()
	fifo := func(path string) {
		fixture.Write(t, nil, root, filepath.Dir(path), "keep")
		expect(t, "making a FIFO", syscall.Mkfifo(filepath.Join(root, path), 0o600), nil)
	}
	fifo("opt/cache")
	expectText(t, backtrace(t, recording(t, "/opt/cache"), "--sysroot", root).Modules[0].Rejected, "not a regular file")

	copyOf(t, "m68k", "cache", root, "srv/app/cache")
	fifo("srv/app/cache.debug")
	copyOf(t, "m68k", "cache.debug", root, "srv/app/.debug/cache.debug")
	fifo("build/src/cache.cc")
	r := backtrace(t, recording(t, "/srv/app/cache"), "--sysroot", root)
	expectAll(t, "the stack", places(r.Threads[0]), cacheStack(t))
	expect(t, "the source", r.Crash.Source, nil)

	fifo("parts/dump.X002")
	expectText(t, corestack("bt", copyOf(t, "zos", "o2.gz", root, "parts/dump.X001")).stdout, "end of stack")
}

func TestNothingInASysrootLeadsOutOfIt(t *testing.T) {
	root, core := t.TempDir(), recording(t, "/srv/app/cache")
	copyOf(t, "m68k", "cache", root, "srv/app/cache")
	outside := fixture.Path("m68k", "cache.debug")
	expect(t, "linking", os.Symlink(outside, filepath.Join(root, "srv/app/cache.debug")), nil)
	expect(t, "the debug file behind a link to the host's", backtrace(t, core, "--sysroot", root).Modules[0].DebugFile, "")
	inside := copyOf(t, "m68k", "cache.debug", root, outside)
	expect(t, "the debug file once the root has that path", backtrace(t, core, "--sysroot", root).Modules[0].DebugFile, inside)
}

func TestSourcesOfAProgramInASysrootLieInIt(t *testing.T) {
	root, core := t.TempDir(), copyOf(t, "m68k", "orders.core", t.TempDir(), "core")
	program := bytes.ReplaceAll(fixture.Read(t, fixture.Path("m68k", "orders")), []byte("/build\x00"), []byte("./here\x00"))
	fixture.Write(t, program, root, "srv/app/orders")
	own := fixture.Write(t, program, t.TempDir(), "orders")
	t.Chdir(fixture.Path()) // where src/orders.c is
	expect(t, "the source of a program that the user names", backtrace(t, core, own, "--sysroot", root).Crash.Source.Path, "src/orders.c")
	expect(t, "the source that only the host has", backtrace(t, core, "--sysroot", root).Crash.Source, nil)
	expect(t, "the source that the user maps", backtrace(t, core, "--sysroot", root, "--source-map", "src=src").Crash.Source.Path, "src/orders.c")
	inside := copyOf(t, "src", "orders.c", root, "src/orders.c")
	expect(t, "the source in the root", backtrace(t, core, "--sysroot", root).Crash.Source.Path, inside)
}
