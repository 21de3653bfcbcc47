package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"corestack/internal/core/bundle"
	"corestack/internal/core/unpack"
	"corestack/tools/fixture"
)

// zipOf has a manifest, a core, and whatever add writes.
func zipOf(t *testing.T, manifest []byte, add func(*zip.Writer)) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	must(must(archive.Create("manifest.json")).Write(manifest))
	must(must(archive.Create("core")).Write(fixture.Read(t, fixture.Path("m68k", "hook.core"))))
	if add != nil {
		add(archive)
	}
	expect(t, "closing the zip", archive.Close(), nil)
	return data.Bytes()
}

// manifestOf lists this many companions, whose members are called 0, 1 and so on.
func manifestOf(count int) []byte {
	manifest := bundle.Manifest{Version: 1}
	for i := range count {
		manifest.Files = append(manifest.Files, bundle.File{Member: fmt.Sprint(i), Role: bundle.Companion})
	}
	return must(json.Marshal(manifest))
}

// claiming adds members that each state a size, and hold nothing.
func claiming(count int, size uint64) func(*zip.Writer) {
	return func(archive *zip.Writer) {
		for i := range count {
			must(archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i), Method: zip.Deflate, UncompressedSize64: size}))
		}
	}
}

func TestBundlesPastALimitAreRefused(t *testing.T) {
	longDirectory := func(archive *zip.Writer) {
		for i := range 1100 {
			must(archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i), Comment: strings.Repeat("a", 65_000)}))
		}
	}
	for want, data := range map[string][]byte{
		"a manifest of more than 16 MiB":    zipOf(t, append(manifestOf(1), bytes.Repeat([]byte(" "), 16<<20)...), nil),
		"more than 50000 files, which":      zipOf(t, manifestOf(50_001), nil),
		"with more than 50000 files":        zipOf(t, []byte(`{"files": [`+strings.Repeat("{},", 1<<20)), nil),
		"members come to more than 256MiB":  zipOf(t, manifestOf(3), claiming(3, 100<<20)),
		"list of members has more than 64 ": zipOf(t, manifestOf(1), longDirectory),
	} {
		path := fixture.Write(t, data, t.TempDir(), "crash.zip")
		got := corestack("bt", "--json", path)
		expect(t, want+": the exit status", got.status, exitNoReport)
		expectText(t, got.stdout, want, `"code": "limit"`)
		expect(t, want+": the gate passes", corestack("triage", "--fail-on", "new", path).status == exitReport, false)
	}
	large := fixture.Write(t, zipOf(t, manifestOf(3), claiming(3, 100<<20)), t.TempDir(), "crash.zip")
	expect(t, "the exit status with a higher limit", corestack("bt", large, "--max-size", "1G").status, exitReport)
}

func openBundle(t *testing.T, data []byte) *bundle.Reader {
	file := must(unpack.OpenStream(bytes.NewReader(data), unpack.Options{}))
	t.Cleanup(func() { file.Close() })
	return must(bundle.Open(file, data, "crash.zip", unpack.Options{}))
}

func TestABundlesMemberCannotCostMoreThanItStates(t *testing.T) {
	packed := compress(t, "zstd", fixture.Read(t, fixture.Path("m68k", "hook")))
	r := openBundle(t, zipOf(t, manifestOf(1), func(archive *zip.Writer) { must(must(archive.Create("0")).Write(packed)) }))
	_, err := r.OpenFile("crash.zip:0")
	expectText(t, fmt.Sprint(err), "not an ELF file")

	r = openBundle(t, zipOf(t, manifestOf(1), claiming(1, 200<<20)))
	for range 6 {
		_, err = r.OpenFile("crash.zip:0")
	}
	expectText(t, fmt.Sprint(err), "members come to more than 256MiB")
}
