package main

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// compress packs data in pieces, so that a cut stream still has whole ones.
func compress(t testing.TB, method string, data []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	for piece := range slices.Chunk(data, 8192) {
		var out io.WriteCloser
		var err error
		switch method {
		case "gzip":
			packed.Write(fixture.Gzip(t, piece))
			continue
		case "zstd":
			out, err = zstd.NewWriter(&packed)
		case "xz":
			out, err = xz.NewWriter(&packed)
		case "lz4":
			out = lz4.NewWriter(&packed)
		}
		if err == nil {
			_, err = out.Write(piece)
		}
		if err = errors.Join(err, out.Close()); err != nil {
			t.Fatal(err)
		}
	}
	return packed.Bytes()
}

// apportReport encodes each line of the core by itself, as apport does.
func apportReport(packed []byte) string {
	text := "ProblemType: Crash\nExecutablePath: /srv/app/orders\nProcStatus:\n Name:\torders\nCoreDump: base64\n"
	for line := range slices.Chunk(packed, 1000) {
		text += " " + base64.StdEncoding.EncodeToString(line) + "\n"
	}
	return text + "Signal: 11\n"
}

func TestPackedCoresGiveTheSameReport(t *testing.T) {
	path, exe, temp := fixture.Path("s390x", "orders.core"), fixture.Path("s390x", "orders"), t.TempDir()
	home, core, want := t.TempDir(), fixture.Read(t, path), corestack("bt", "--json", path, exe)
	t.Setenv("TMPDIR", temp)
	apport := apportReport(fixture.Gzip(t, core))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(apport)
	forms := map[string][]byte{
		"plain": core, "xz inside zstd": compress(t, "zstd", compress(t, "xz", core)),
		"apport": []byte(apport), "apport with zstd": []byte(apportReport(compress(t, "zstd", core))),
		"apport saved on Windows": []byte("\ufeff" + strings.ReplaceAll(apport, "\n", "\r\n")), "apport in UTF-16": []byte(utf16),
	}
	for _, method := range []string{"gzip", "zstd", "xz", "lz4"} {
		forms[method] = compress(t, method, core)
	}
	for name, data := range forms {
		expect(t, name, corestack("bt", "--json", fixture.Write(t, data, home, "core.txt"), exe), want)
		expect(t, name+" on standard input", piped(data, "bt", "--json", "-", exe), want)
	}
	left, _ := os.ReadDir(temp)
	expect(t, "the number of temporary files left", len(left), 0)
}

func TestCutStreamIsATruncatedCore(t *testing.T) {
	core := fixture.Read(t, fixture.Path("s390x", "recursion.core"))
	for _, method := range []string{"gzip", "zstd", "xz", "lz4"} {
		packed := compress(t, method, core)
		r := parseReport(t, piped(packed[:len(packed)-100], "bt", "--json", "-", fixture.Path("s390x", "recursion")).stdout)
		expect(t, method+": truncated", r.Dump.Truncated, true)
		expectText(t, r.Threads[0].Frames[0].Function, "parse_")
		expectText(t, warning(r, report.TruncatedDump), "standard input was read only in part: its "+method+" data is")
	}
}

func TestInputsThatCannotBeUnpacked(t *testing.T) {
	expectText(t, piped([]byte("ProblemType: Crash\nSignal: 11\n"), "bt", "-").stderr, "apport report with no CoreDump")
	expectText(t, piped(nil, "bt", "-").stderr, "standard input is empty")

	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	got := piped([]byte("anything"), "bt", "-")
	expect(t, "the exit status", got.status, exitNoReport)
	expectText(t, got.stderr, "set TMPDIR to a directory with room")
}
