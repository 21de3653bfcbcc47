package packages

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"corestack/internal/core/unpack"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

// pool is a directory of packages, which notes those that are unpacked.
type pool struct {
	*testing.T
	dir      string
	paths    []string
	maxSize  unpack.Size
	unpacked []string
}

func newPool(t *testing.T) *pool { return &pool{T: t, dir: t.TempDir()} }

func (p *pool) add(name string, data []byte) {
	p.paths = append(p.paths, fixture.Write(p, data, p.dir, name))
}

func (p *pool) addDeb(deb fixture.Package) {
	p.add(fmt.Sprintf("%s_%s_%s.deb", deb.Name, deb.Version, deb.Architecture), deb.Deb(p))
}

func (p *pool) store() *Store {
	p.unpacked = nil
	store := NewStore(p.paths, nil, Options{MaxSize: p.maxSize, Progress: func(label string, source io.Reader, _ int64) (io.Reader, func()) {
		p.unpacked = append(p.unpacked, strings.TrimPrefix(label, "unpacking "))
		return source, func() {}
	}})
	p.Cleanup(store.Close)
	return store
}

func (p *pool) finder() *Finder { return p.store().NewFinder([]elf.Machine{elf.EM_68K}) }

// find returns the first file that has the query's build ID, or the first of all if it has none.
func (p *pool) find(f *Finder, q Query) string {
	for path := range f.Find(q) {
		if q.BuildID == "" || f.File(path).buildID == q.BuildID {
			return strings.TrimPrefix(path, p.dir+string(filepath.Separator))
		}
	}
	return ""
}

// expect checks what a new Finder finds, and which packages that takes.
func (p *pool) expect(q Query, want string, unpacked ...string) {
	p.Helper()
	if got := p.find(p.finder(), q); got != want || !slices.Equal(p.unpacked, unpacked) {
		p.Errorf("found %q after unpacking %q\nwant  %q after unpacking %q", got, p.unpacked, want, unpacked)
	}
}

func program(t *testing.T, name string) ([]byte, elfraw.BuildID) {
	data := fixture.Read(t, fixture.Path("m68k", name))
	file, err := object.Parse(data)
	if err != nil || file.BuildID == "" {
		t.Fatalf("%s has no build ID: %v", name, err)
	}
	return data, file.BuildID
}

func holding(name, version, member string, data []byte) fixture.Package {
	return fixture.Package{Name: name, Version: version, Architecture: "m68k", Members: []fixture.Member{{Name: member, Data: data}}}
}

func TestOnlyWhatCanMatchIsUnpacked(t *testing.T) {
	p := newPool(t)
	code, id := program(t, "cache")
	debug, _ := program(t, "cache.debug")
	other, otherID := program(t, "hook")
	addPair := func(name, version, member string, code, debug []byte, id elfraw.BuildID) {
		p.addDeb(holding(name, version, member, code))
		symbols := holding(name+"-dbgsym", version, "usr/lib/debug/"+string(id), debug)
		symbols.DebugIDs = []string{string(id)}
		p.addDeb(symbols)
	}
	addPair("apples", "1", "usr/bin/apples", other, other, "0123")
	foreign := holding("tools", "2", "usr/bin/cache", code)
	foreign.Architecture = "s390x"
	p.addDeb(foreign)
	p.add("foreign.deb", foreign.Deb(t))
	addPair("tools", "1", "usr/bin/cache", other, other, otherID)
	addPair("tools", "2", "usr/bin/cache", code, debug, id)

	p.expect(Query{BuildID: id, Names: []string{"cache"}, Module: "/bin/cache"}, "tools_2_m68k.deb:usr/bin/cache", "tools_2_m68k.deb")
	p.expect(Query{BuildID: id, Module: "/bin/cache", IsDebug: true}, "tools-dbgsym_2_m68k.deb:usr/lib/debug/"+string(id), "tools-dbgsym_2_m68k.deb")
	p.expect(Query{BuildID: id, Names: []string{"renamed"}, Module: "/bin/renamed"}, "tools_2_m68k.deb:usr/bin/cache", "tools_2_m68k.deb")
	p.expect(Query{BuildID: "ffff", Names: []string{"libm.so.6"}, Module: "/lib/libm.so.6"}, "")
	p.expect(Query{BuildID: "ffff", Module: "/lib/libm.so.6", IsDebug: true}, "")
}

func TestAnRPMStatesItsBuildIDs(t *testing.T) {
	p := newPool(t)
	code, id := program(t, "cache")
	other, otherID := program(t, "hook")
	add := func(version string, data []byte, id elfraw.BuildID) {
		rpm := holding("tools", version, "usr/bin/tool", data)
		rpm.Members = append(rpm.Members, fixture.Member{Name: fmt.Sprintf("usr/lib/.build-id/%s/%s", id[:2], id[2:]), Symlink: "/usr/bin/tool"})
		p.add("tools-"+version+".m68k.rpm", rpm.RPM(t))
	}
	add("1-1", other, otherID)
	add("2-1", code, id)
	p.expect(Query{BuildID: id, Names: []string{"tool"}, Module: "/bin/tool"}, "tools-2-1.m68k.rpm:usr/bin/tool", "tools-2-1.m68k.rpm")
	p.expect(Query{BuildID: "ffff", Names: []string{"app"}, Module: "/bin/app", IsProgram: true}, "")
}

func TestOnlyTheProgramIsSoughtUnderAnyName(t *testing.T) {
	p := newPool(t)
	code, id := program(t, "cache")
	p.addDeb(holding("tools", "1", "usr/bin/tool", code))
	q := Query{BuildID: id, Names: []string{"a.out"}, Module: "/tmp/a.out"}
	p.expect(q, "")
	q.IsProgram = true
	p.expect(q, "tools_1_m68k.deb:usr/bin/tool", "tools_1_m68k.deb")
}

func TestNamesLeadThroughLinks(t *testing.T) {
	p := newPool(t)
	data, _ := program(t, "hook")
	p.addDeb(fixture.Package{Name: "things", Version: "1", Architecture: "m68k", Members: []fixture.Member{
		{Name: "usr/lib/glibc-hwcaps/z15/libm.so.6", Data: data},
		{Name: "usr/lib/libm.so.6", Data: data},
		{Name: "usr/lib/libz.so.1.2", Data: data},
		{Name: "usr/lib/libz.so.1", Symlink: "/lib/libz.so.1.2"},
		{Name: "usr/bin/gawk", Data: data},
		{Name: "usr/bin/nawk", HardLink: "usr/bin/gawk"},
		{Name: "usr/bin/lua5.4", Data: data},
		{Name: "usr/bin/loop", Symlink: "loop"},
	}})
	f := p.finder()
	for _, test := range []struct{ recorded, want string }{
		{recorded: "/lib/libz.so.1", want: "usr/lib/libz.so.1.2"},
		{recorded: "/lib/libm.so.6", want: "usr/lib/libm.so.6"},
		{recorded: "/bin/nawk", want: "usr/bin/gawk"},
		{recorded: "/usr/bin/lua", want: "usr/bin/lua5.4"},
		{recorded: "/usr/bin/loop"},
	} {
		_, got, _ := strings.Cut(p.find(f, Query{Names: []string{filepath.Base(test.recorded)}, Module: test.recorded}), ":")
		if got != test.want {
			t.Errorf("%s leads to %q, want %q", test.recorded, got, test.want)
		}
	}
}

func TestABatchUnpacksEachPackageOnce(t *testing.T) {
	p := newPool(t)
	code, id := program(t, "cache")
	p.add("artifacts.zip", fixture.Zip(t, fixture.Member{Name: "out/tools.deb", Data: holding("tools", "1", "bin/cache", code).Deb(t)}))
	store := p.store()
	var dumps sync.WaitGroup
	for range 8 {
		dumps.Go(func() {
			if got := p.find(store.NewFinder(nil), Query{BuildID: id, Names: []string{"cache"}}); got != "artifacts.zip:out/tools.deb:bin/cache" {
				t.Errorf("found %q", got)
			}
		})
	}
	dumps.Wait()
	if !slices.Equal(p.unpacked, []string{"artifacts.zip", "tools.deb"}) {
		t.Errorf("unpacked %q", p.unpacked)
	}
}

func TestABadPackageIsOneWarning(t *testing.T) {
	code, id := program(t, "cache")
	deb := holding("tools", "1", "bin/cache", code)
	deb.Members = append(deb.Members, fixture.Member{Name: "zeros", Data: make([]byte, 1<<20)})
	whole := deb.Deb(t)
	archive := fixture.Gzip(t, fixture.Tar(t, deb.Members...))
	wrongSum := slices.Clone(archive)
	wrongSum[len(wrongSum)-5] ^= 1
	nested := archive
	for range maxNesting {
		nested = fixture.Tar(t, fixture.Member{Name: "inner.tar", Data: nested})
	}
	for name, test := range map[string]struct {
		data      []byte
		maxSize   unpack.Size
		noTempDir bool
		isFound   bool
		code      report.WarningCode
		says      string
	}{
		"cut after the file":    {data: whole[:len(whole)-4096], isFound: true, code: report.BadPackage, says: "is cut short"},
		"cut in the file":       {data: whole[:bytes.Index(whole, code)+100], code: report.BadPackage, says: "is cut short"},
		"cut in its index":      {data: whole[:200], code: report.BadPackage, says: "is cut short"},
		"empty":                 {code: report.BadPackage, says: "is cut short"},
		"with a wrong checksum": {data: wrongSum, code: report.BadPackage, says: "no file in it is used"},
		"a page of errors":      {data: []byte("<html>Not found</html>"), code: report.BadPackage, says: "it is no deb, rpm, tar or zip"},
		"too large":             {data: archive, maxSize: 512 << 10, isFound: true, code: report.LimitReached, says: "512KiB"},
		"too deep":              {data: nested, code: report.LimitReached, says: "more than 3 archives deep"},
		"with nowhere to go":    {data: whole, noTempDir: true, code: report.BadPackage, says: "set TMPDIR"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPool(t)
			p.maxSize = test.maxSize
			p.add("tools.deb", test.data)
			if test.noTempDir {
				t.Setenv("TMPDIR", filepath.Join(p.dir, "absent"))
			}
			f := p.finder()
			p.find(f, Query{BuildID: "ffff", Names: []string{"cache"}})
			if got := p.find(f, Query{BuildID: id, Names: []string{"cache"}}); (got != "") != test.isFound {
				t.Errorf("found %q", got)
			}
			if w := f.Warnings(); len(w) != 1 || w[0].Code != test.code || !strings.Contains(w[0].Message, test.says) {
				t.Errorf("the warnings are %v", w)
			}
		})
	}
}

func TestMaxSizeBoundsAllThatIsKept(t *testing.T) {
	p := newPool(t)
	code, _ := program(t, "cache")
	p.maxSize = unpack.Size(3*len(code) - 1)
	for _, version := range []string{"1", "2", "3"} {
		p.addDeb(holding("tools", version, "bin/cache", code))
	}
	f := p.finder()
	found := slices.Collect(f.Find(Query{Names: []string{"cache"}}))
	if w := f.Warnings(); len(found) != 2 || len(w) != 1 || !strings.Contains(w[0].Message, "--max-size") {
		t.Errorf("found %q, with the warnings %v", found, w)
	}
}

func TestNothingIsWrittenUnderAName(t *testing.T) {
	p := newPool(t)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	code, id := program(t, "cache")
	p.add("a.tar", fixture.Tar(t, fixture.Member{Name: "up", Symlink: temp}, fixture.Member{Name: "up/../../" + temp + "/cache", Data: code}))
	got := p.find(p.finder(), Query{BuildID: id})
	if entries, err := os.ReadDir(temp); got == "" || err != nil || len(entries) > 0 {
		t.Errorf("found %q, and left %v, %v", got, entries, err)
	}
}
