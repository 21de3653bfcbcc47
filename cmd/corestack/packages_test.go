package main

import (
	"encoding/hex"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// idOf returns the build ID of one of the test programs, which ends its note.
func idOf(t testing.TB, program []byte) string {
	const idAt = 16
	return hex.EncodeToString(must(section(t, program, ".note.gnu.build-id").Data())[idAt:])
}

// cachePackages returns a core of `cache` with no file beside it, and the packages of its program and its debug file.
func cachePackages(t testing.TB) (core string, code, symbols fixture.Package) {
	program := fixture.Read(t, fixture.Path("m68k", "cache"))
	id := idOf(t, program)
	code = fixture.Package{Name: "store", Version: "2.4-1", Architecture: "m68k", Compression: ".xz", Members: []fixture.Member{{Name: "srv/app/cache", Data: program}}}
	symbols = fixture.Package{Name: "store-dbgsym", Version: "2.4-1", Architecture: "m68k", Compression: ".zst", DebugIDs: []string{id}, Members: []fixture.Member{
		{Name: fmt.Sprintf("usr/lib/debug/.build-id/%s/%s.debug", id[:2], id[2:]), Data: fixture.Read(t, fixture.Path("m68k", "cache.debug"))},
	}}
	return copyOf(t, "m68k", "cache.core", t.TempDir(), "core"), code, symbols
}

func TestFilesAreFoundInPackages(t *testing.T) {
	core, code, symbols := cachePackages(t)
	for suffix, pack := range map[string]func(fixture.Package) []byte{
		".deb":    func(p fixture.Package) []byte { return p.Deb(t) },
		".ddeb":   func(p fixture.Package) []byte { p.IsUnlisted = true; return p.Deb(t) },
		".rpm":    func(p fixture.Package) []byte { return p.RPM(t) },
		".zip":    func(p fixture.Package) []byte { return fixture.Zip(t, p.Members...) },
		".tar.gz": func(p fixture.Package) []byte { return fixture.Gzip(t, fixture.Tar(t, p.Members...)) },
	} {
		dir := t.TempDir()
		codePath, symbolsPath := fixture.Write(t, pack(code), dir, "a"+suffix), fixture.Write(t, pack(symbols), dir, "deeper", "b"+suffix)
		r := backtrace(t, core, "--search", dir)
		expectAll(t, suffix, places(r.Threads[0]), cacheStack(t))
		expectAll(t, "the warnings", r.Warnings, nil)
		expect(t, "the file", r.Modules[0].File, codePath+":srv/app/cache")
		expect(t, "the debug file", r.Modules[0].DebugFile, symbolsPath+":"+symbols.Members[0].Name)
		want := "store 2.4-1"
		if suffix == ".zip" || suffix == ".tar.gz" {
			want = ""
		}
		expect(t, "the package", r.Modules[0].Package.String(), want)
	}
}

func TestSearchMayNameAPackage(t *testing.T) {
	core, code, symbols := cachePackages(t)
	dir := t.TempDir()
	r := backtrace(t, core, "-s", fixture.Write(t, code.Deb(t), dir, "download"), "-s", fixture.Write(t, symbols.RPM(t), dir, "b.rpm"))
	expectAll(t, "the stack", places(r.Threads[0]), cacheStack(t))
	expectAll(t, "the warnings", r.Warnings, nil)
}

func TestWarningsSayWhichPackageToGet(t *testing.T) {
	core, code, symbols := cachePackages(t)
	r := backtrace(t, core, "--search", fixture.Write(t, symbols.Deb(t), t.TempDir(), "a.deb"))
	expectText(t, warning(r, report.MissingModule), "get the package store 2.4-1")
	r = backtrace(t, core, "--search", fixture.Write(t, code.Deb(t), t.TempDir(), "a.deb"))
	expectText(t, warning(r, report.MissingDebugInfo), "get the debug package", "of store 2.4-1")

	code.Version = "2.5-1"
	code.Members[0].Data = fixture.Read(t, fixture.Path("m68k", "hook"))
	r = backtrace(t, core, "--search", fixture.Write(t, code.Deb(t), t.TempDir(), "a.deb"), "--allow-mismatch")
	expectText(t, warning(r, report.MismatchedModule), "a.deb:srv/app/cache was rejected: its build ID is")
	expect(t, "the package of another build", r.Modules[0].Package, nil)
}

func TestABundleKeepsWhatCameFromPackages(t *testing.T) {
	core, code, symbols := cachePackages(t)
	dir := t.TempDir()
	fixture.Write(t, code.Deb(t), dir, "a.deb")
	archive := fixture.Write(t, fixture.Zip(t, symbols.Members...), dir, "b.zip")
	bundle := bundled(t, core, "--search", dir)
	r := backtrace(t, bundle)
	expectAll(t, "the stack", places(r.Threads[0]), cacheStack(t))
	expect(t, "the package", r.Modules[0].Package.String(), "store 2.4-1")
	expectText(t, warning(backtrace(t, bundled(t, core, "--search", dir, "--no-files")), report.MissingModule), "get the package store 2.4-1")
	expectText(t, corestack("bundle", core, "--search", dir, "-o", archive).stderr, "is one of the inputs")
	expect(t, "a file from another dump's bundle", backtrace(t, core, "--search", filepath.Dir(bundle)).Modules[0].Match, report.Missing)
}

func TestAPackagedFileWithNoBuildIDHasItsMembersDate(t *testing.T) {
	pair := unprovedPair(t, 0, func([]byte) {})
	program := fixture.Read(t, filepath.Join(filepath.Dir(pair), "orders"))
	core := fixture.Write(t, fixture.Read(t, pair), t.TempDir(), "core")
	for lead, want := range map[time.Duration]string{-time.Hour: "is used unverified", time.Hour: "it is newer than the dump"} {
		archive := fixture.Tar(t, fixture.Member{Name: "bin/orders", Data: program, Modified: time.Now().Add(lead)})
		r := backtrace(t, core, "--search", fixture.Write(t, archive, t.TempDir(), "a.tar"))
		expectText(t, warning(r, report.UnverifiedModule), "a.tar:bin/orders", want)
	}
}

func TestMarkdownHasWhatAMaintainerAsksFor(t *testing.T) {
	core, code, _ := cachePackages(t)
	code.Version = "1|`2\x1b"
	search := fixture.Write(t, code.RPM(t), t.TempDir(), "a.rpm")
	row := "| `cache` | `" + idOf(t, code.Members[0].Data) + "` | `` store 1\\|`2\\x1b- `` | `verified` |\n"
	text := corestack("bt", core, "--search", search, "--format", "markdown").stdout
	expectText(t, text, "Command line: `/srv/app/cache`\n", row)
	expect(t, "the rows of the table", strings.Count(text, "\n|"), 3)
	expectText(t, corestack("triage", core, "--search", search, "--format", "markdown").stdout, row)
}
