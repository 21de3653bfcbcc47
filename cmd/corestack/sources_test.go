package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// ordersBuiltIn returns `orders` as if the compiler had run in another directory than /build, of the same length.
func ordersBuiltIn(t *testing.T, dir string) []byte {
	return bytes.ReplaceAll(fixture.Read(t, fixture.Path("m68k", "orders")), []byte("/build\x00"), []byte(dir+"\x00"))
}

func sourcePath(r *report.Report) string {
	if r.Crash.Source == nil {
		return ""
	}
	return r.Crash.Source.Path
}

func TestARelativeSourceIsFoundUnderSearch(t *testing.T) {
	core, tree := fixture.Path("m68k", "orders.core"), t.TempDir()
	copyOf(t, "src", "orders.c", tree, "other", "orders.c")
	expect(t, "a file of the same base name", sourcePath(backtrace(t, core, "--search", tree)), "")

	source := copyOf(t, "src", "orders.c", tree, "one", "src", "orders.c")
	expectText(t, corestack("bt", core, "--search", tree).stdout, "> 10 |     int percent", "(from "+source+", which is matched by its name)")
	expect(t, "the source for a bundle", sourcePath(backtrace(t, bundled(t, core), "--search", tree)), "")

	copyOf(t, "src", "orders.c", tree, "same", "src", "orders.c")
	expect(t, "one of two equal files", sourcePath(backtrace(t, core, "--search", tree)), source)
	fixture.Write(t, bytes.Repeat([]byte("other\n"), 99), tree, "two", "src", "orders.c")
	r := backtrace(t, core, "--search", tree, "--explain")
	expect(t, "one of two files that differ", sourcePath(r), "")
	expectText(t, r.Crash.SourcesTried[len(r.Crash.SourcesTried)-1].Outcome, "fits as well, and differs")

	atRoot := copyOf(t, "src", "orders.c", tree, "src", "orders.c")
	expect(t, "the file at the root", sourcePath(backtrace(t, core, "--search", tree)), atRoot)
}

func TestExplainListsTheSourcePaths(t *testing.T) {
	core, empty := fixture.Path("m68k", "orders.core"), t.TempDir()
	got := corestack("bt", core, "--explain", "--source-map", "src="+empty, "--search", fixture.Path("src")).stdout
	expectText(t, got, "\nSources\n  "+empty+"/orders.c: no such file or directory\n  /build/src/orders.c: no such file or directory\n  "+
		fixture.Path("src", "orders.c")+": taken\n")
	expectAll(t, "the paths, unasked", backtrace(t, core).Crash.SourcesTried, nil)
}

func TestAProgramFromElsewhereGetsNoSourceOfThisMachine(t *testing.T) {
	core, found := copyOf(t, "m68k", "orders.core", t.TempDir(), "core"), t.TempDir()
	program := ordersBuiltIn(t, "./here")
	fixture.Write(t, program, found, "orders")
	archive := fixture.Write(t, fixture.Tar(t, fixture.Member{Name: "orders", Data: program, Modified: time.Now().Add(time.Hour)}), t.TempDir(), "a.tar")
	t.Chdir(fixture.Path()) // where src/orders.c is
	expect(t, "the source of one's own build", sourcePath(backtrace(t, core, "--search", found)), "src/orders.c")
	expect(t, "the source of a packaged program", sourcePath(backtrace(t, core, "--search", archive)), "")

	root := t.TempDir()
	r := backtrace(t, core, "--search", found, "--sysroot", root, "--explain")
	expect(t, "the source of a program outside the sysroot", sourcePath(r), "")
	expectText(t, r.Crash.SourcesTried[1].Outcome, "nothing shows that the program was built from this machine's file")
	inside := copyOf(t, "src", "orders.c", root, "src", "orders.c")
	expect(t, "its source in the sysroot", sourcePath(backtrace(t, core, "--search", found, "--sysroot", root)), inside)
}

func TestASourceComesFromDebuginfod(t *testing.T) {
	program := ordersBuiltIn(t, "/a +%b")
	address := "/buildid/" + idOf(t, program) + "/source/a +%b/src/orders.c"
	answer := "<!DOCTYPE html>" + strings.Repeat("\n<p>Log in</p>", 99)
	requests := useDebuginfod(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != address {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, answer) // the report shows a failure
	})
	args := []string{fixture.Path("m68k", "orders.core"), fixture.Write(t, program, t.TempDir(), "orders")}
	r := backtrace(t, args...)
	expect(t, "a login page", sourcePath(r), "")
	expectText(t, warning(r, report.DebuginfodFailed), "not a source file")

	answer = string(fixture.Read(t, fixture.Path("src", "orders.c")))
	for range 2 {
		source := backtrace(t, args...).Crash.Source
		expectText(t, source.Lines[10-source.FirstLine], "@discount_of")
		expect(t, "that it is marked", source.Newer || source.Unproved, false)
		expect(t, "its directory", filepath.Dir(source.Path), filepath.Join(os.Getenv("DEBUGINFOD_CACHE_PATH"), idOf(t, program)))
		expect(t, "the end of its name", strings.HasSuffix(source.Path, "-#a###b#src#orders.c"), true)
	}
	expect(t, "the requests, with the second answer cached", requests()[address], 2)
}
