package module_test

import (
	"debug/elf"
	"encoding/binary"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/x86"
	"corestack/internal/core"
	"corestack/internal/disk"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

const page = 0x1000

// library is a position-independent file whose code lies in its first page.
func library(t *testing.T) (path string, data []byte, entry uint64) {
	t.Helper()
	path = fixture.Path("x86-64", "cache")
	data = fixture.Read(t, path)
	return path, append(data, make([]byte, page)...), x86.AMD64.Word(data, 3)
}

func newSet(t *testing.T, dump *core.Dump, options module.Options) *module.Set {
	t.Helper()
	dump.Arch = x86.AMD64
	set, err := module.NewSet(dump, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(set.Close)
	return set
}

func TestVDSOComesFromTheDump(t *testing.T) {
	const at = 0x7000_0000
	_, data, entry := library(t)
	set := newSet(t, &core.Dump{OS: arch.Linux,
		Process:  core.Process{VDSO: at},
		Memory:   memory.Block{Start: at, Data: data},
		Mappings: core.Mappings{{Start: at, End: at + uint64(len(data)), Permissions: elf.PF_X}},
	}, module.Options{})
	if got := set.At(at).Describe(); got.Name != "[vdso]" || got.Match != report.Verified || set.NotCode(at+entry) || !set.NotCode(at) {
		t.Errorf("got %+v", got)
	}
}

func TestALibraryAlsoMappedAsData(t *testing.T) {
	const asData, loaded = 0x1000_0000, 0x1000_0000 + page
	path, data, _ := library(t)
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	dump := &core.Dump{OS: arch.Linux,
		Memory:   memory.Block{Start: asData, Data: data},
		Mappings: core.Mappings{{Start: asData, End: loaded, Permissions: elf.PF_R}},
		Files:    []core.FileMapping{{Start: asData, End: loaded, Path: path}},
	}
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD {
			start := loaded + segment.Vaddr&^(page-1)
			dump.Mappings = append(dump.Mappings, core.Mapping{Start: start, End: start + page, Permissions: segment.Flags})
			dump.Files = append(dump.Files, core.FileMapping{Start: start, End: start + page, Offset: segment.Off &^ (page - 1), Path: path})
		}
	}
	if set := newSet(t, dump, module.Options{}); len(set.All) != 1 || set.All[0].Bias() != loaded {
		t.Errorf("got %d modules, the first with bias %#x", len(set.All), set.All[0].Bias())
	}
}

func TestRecordedPaths(t *testing.T) {
	const at = 0x1000_0000
	path, data, _ := library(t)
	for _, test := range []struct {
		name, recorded, sysroot string
		want                    report.Match
	}{
		{name: "on this machine", recorded: path, want: report.Verified},
		{name: "deleted and put back", recorded: path + " (deleted)", want: report.Verified},
		{name: "not the host's under a sysroot", recorded: path, sysroot: t.TempDir(), want: report.Missing},
		{name: "not outside the sysroot", recorded: "/../../../../../../../.." + path, sysroot: t.TempDir(), want: report.Missing},
		{name: "a directory", recorded: t.TempDir(), want: report.Missing},
		{name: "another build", recorded: fixture.Path("x86-64", "hook"), want: report.Mismatch},
		{name: "another CPU's", recorded: fixture.Path("m68k", "cache"), want: report.Missing},
	} {
		set := newSet(t, &core.Dump{OS: arch.Linux,
			Memory:   memory.Block{Start: at, Data: data},
			Mappings: core.Mappings{{Start: at, End: at + page, Permissions: elf.PF_X}},
			Files:    []core.FileMapping{{Start: at, End: at + page, Path: test.recorded}},
		}, module.Options{Sysroot: disk.Root(test.sysroot)})
		if got := set.At(at).Describe().Match; got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestCodeInTheDumpIsAnalysedOnlyIfWhole(t *testing.T) {
	const size, firstSegmentAt = 4 * page, 64
	data := append(fixture.Read(t, fixture.Path("x86-64", "chain.stripped")), make([]byte, size)...)
	start := x86.AMD64.Word(data[firstSegmentAt:], 2)
	for _, sizeAt := range []int{32, 40} {
		x86.AMD64.Order.Standard().PutUint64(data[firstSegmentAt+sizeAt:], size)
	}
	for dumped, want := range map[int]core.ExtentKind{size: core.Gap, size - page: core.NoFile} {
		set := newSet(t, &core.Dump{OS: arch.Linux,
			Memory:   memory.Block{Start: start, Data: data[:dumped]},
			Mappings: core.Mappings{{Start: start, End: start + size, Permissions: elf.PF_X}},
			Files:    []core.FileMapping{{Start: start, End: start + size, Path: "/absent"}},
		}, module.Options{Sysroot: disk.Root(t.TempDir())})
		if got := set.Extent(start + 2*page).Kind; got != want {
			t.Errorf("with %d bytes dumped: got %v, want %v", dumped, got, want)
		}
	}
}

func TestLinkMapThatLoops(t *testing.T) {
	const debug, first, second, name = 0x1000, 0x1010, 0x1038, 0x1060
	var data []byte
	for _, word := range []uint64{1, first, 0x10000, name, 0x10100, second, 0, 0x20000, name, 0x20100, first, first} {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	set := newSet(t, &core.Dump{OS: arch.OpenBSD,
		Process: core.Process{LinkerData: debug}, OmitsCode: true,
		Memory: memory.Block{Start: debug, Data: append(data, "/lib/a.so\x00"...)},
	}, module.Options{})
	if warnings := set.Warnings(); len(set.All) != 2 || len(warnings) != 1 || warnings[0].Code != report.NoFileList {
		t.Errorf("got %d modules, and %v", len(set.All), warnings)
	}
}
