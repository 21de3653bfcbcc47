package main

import (
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"corestack/tools/fixture"
)

// zstdZeros is a frame of blocks that each repeat a zero 128 Ki times.
func zstdZeros(size int64) []byte {
	const header, block, last = "\x28\xb5\x2f\xfd\x00\x58", "\x02\x00\x10\x00", "\x01\x00\x00"
	return []byte(header + strings.Repeat(block, int(size>>17)) + last)
}

// withHeap returns an x86-64 core that has this many zeros before the rest of its memory: its start, and what follows those.
func withHeap(t *testing.T, size uint64) (start, rest []byte) {
	const dataAt, segmentsAt, segmentSize = 4096, 64, 56
	c := solarisCore(t, "x86-64")
	_, notes := solarisNotes(c, "x86-64", nil)
	c.Notes, c.WithSymbols = [][]byte{notes}, false
	c.Loads = slices.Insert(c.Loads, 0, fixture.Load{ProgHeader: elf.ProgHeader{Type: elf.PT_LOAD, Vaddr: 1 << 44, Memsz: size}})
	file := c.Bytes(t)
	c.Order.PutUint64(file[segmentsAt+segmentSize+32:], size)
	for i := range c.Loads[1:] {
		offset := file[segmentsAt+(2+i)*segmentSize+8:]
		c.Order.PutUint64(offset, c.Order.Uint64(offset)+size)
	}
	return file[:dataAt+len(notes)], file[dataAt+len(notes):]
}

func TestBombsAreRefused(t *testing.T) {
	packed := func(data []byte) []byte { return compress(t, "zstd", data) }
	terabyte, doubling := zstdZeros(1<<40), []uint16{0x82, 0x82}
	for code := uint16(258); code < 400; code++ {
		doubling = append(doubling, code)
	}
	hugeCore, _ := withHeap(t, 1<<40)
	const onCourse = "is on course to unpack to more than the limit of 256GiB"
	for _, test := range []struct {
		name, want string
		file       []byte
	}{
		{name: "zeros", file: terabyte, want: onCourse},
		{name: "zeros, nested", file: fixture.Gzip(t, packed(terabyte[:16<<20])), want: onCourse},
		{name: "fewer zeros", file: zstdZeros(100 << 30), want: "unpacks to more than 256MiB, the limit"},
		{name: "terse", file: fixture.TerseCodes(fixture.Spack, fixture.Layout{Length: 1}, doubling), want: "unpacks to more than 256MiB, the limit"},
		{name: "after a core", file: append(packed(fixture.Read(t, fixture.Path("m68k", "hook.core"))), terabyte...), want: onCourse},
		{name: "after a z/OS dump", file: append(packed(fixture.ZOS(t, "o2").Bytes()), terabyte...), want: onCourse},
		{name: "in a core", file: append(packed(hugeCore), terabyte...), want: "says that it unpacks to 1TiB, more than the limit of 256GiB"},
	} {
		got := corestack("bt", fixture.Write(t, test.file, t.TempDir(), "core"))
		expect(t, test.name+": the exit status", got.status, exitNoReport)
		expectText(t, got.stderr, test.want, "--max-size")
	}
}

func TestLargeDumpsAreNoBombs(t *testing.T) {
	const heapSize = 1 << 30
	start, rest := withHeap(t, heapSize)
	// Most of its packed bytes come late, so that it starts out like a bomb.
	noise := make([]byte, 16<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	core := fixture.Write(t, slices.Concat(compress(t, "zstd", start), zstdZeros(heapSize), compress(t, "zstd", append(rest, noise...))), t.TempDir(), "core")
	expectAll(t, "the stack after the heap", functions(backtrace(t, core, "-s", fixture.Path("x86-64")).Threads[0]), chainStack)

	for _, whole := range [][]byte{fixture.Read(t, fixture.Path("m68k", "hook.core")), fixture.ZOS(t, "o2").Bytes()} {
		padded := fixture.Write(t, append(compress(t, "zstd", whole), zstdZeros(100<<30)...), t.TempDir(), "dump")
		expectAll(t, "the stack before the padding", pcs(backtrace(t, padded, "-s", fixture.Path("m68k")).Threads[0]),
			pcs(backtrace(t, fixture.Write(t, whole, t.TempDir(), "dump"), "-s", fixture.Path("m68k")).Threads[0]))
	}
}

func TestMaxSize(t *testing.T) {
	plain := fixture.Path("m68k", "hook.core")
	core := fixture.Read(t, plain)
	fits, tooSmall := fmt.Sprint(len(core)), fmt.Sprint(len(core)-1)
	for _, path := range []string{fixture.Write(t, fixture.Gzip(t, core), t.TempDir(), "core"), "-"} {
		expect(t, "the status at the limit", piped(core, "bt", path, "--max-size", fits).status, exitReport)
		got := piped(core, "bt", path, "--max-size", tooSmall, "--json")
		expect(t, "the status past it", got.status, exitNoReport)
		expectText(t, got.stdout, `"code": "limit"`, "raise that with --max-size")
	}
	expectText(t, corestack("bt", bundled(t, plain), "--max-size", "1K").stderr, "the limit of 1KiB")
	expect(t, "the status for a file that is not packed", corestack("bt", plain, "--max-size", "1K").status, exitReport)
	expect(t, "the status for no size", corestack("bt", plain, "--max-size", "lots").status, exitUsage)
}
