package unpack_test

import (
	"bytes"
	"encoding/base64"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"corestack/internal/core/unpack"
	"corestack/internal/disk"
	"corestack/tools/fixture"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return data
}

func apport(core []byte, bytesPerLine int, lineEnd string) []byte {
	lines := []string{"ProblemType: Crash", "Long: " + strings.Repeat("x", 600<<10), "CoreDump: base64"}
	for line := range slices.Chunk(core, bytesPerLine) {
		lines = append(lines, " "+base64.StdEncoding.EncodeToString(line))
	}
	return []byte(strings.Join(append(lines, "Signal: 11"), lineEnd))
}

func TestApportLinesOfAnyLength(t *testing.T) {
	core := noise(1<<20 + 1)
	for _, bytesPerLine := range []int{1000, 196_606, 196_607, 196_608, 500_000, len(core)} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			f, contents, err := open(t, apport(core, bytesPerLine, lineEnd))
			if err != nil || f.Flaw != "" || !bytes.Equal(contents, core) {
				t.Errorf("with %d bytes to a line: got %d bytes, %v", bytesPerLine, len(contents), err)
			}
		}
	}
}

func TestApportCutInsideALine(t *testing.T) {
	core := noise(1 << 20)
	whole := apport(core, len(core), "\n")
	f, contents, err := open(t, whole[:len(whole)-1001])
	if err != nil || f.Flaw == "" || len(contents) < len(core)-1000 || !bytes.HasPrefix(core, contents) {
		t.Errorf("got %d bytes, %v", len(contents), err)
	}
}

func TestApportLineIsNotHeldInMemory(t *testing.T) {
	const size = 24 << 20
	path := fixture.Write(t, apport(noise(size), size, "\n"), t.TempDir(), "app.crash")
	file, info, err := disk.OpenRegular(path)
	if err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f, err := unpack.Open(file, uint64(info.Size()), unpack.Options{})
	runtime.ReadMemStats(&after)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if allocated := after.TotalAlloc - before.TotalAlloc; f.Size != size || allocated > size/4 {
		t.Errorf("got %d bytes, with %d allocated", f.Size, allocated)
	}
}
