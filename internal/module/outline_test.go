package module_test

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

// numberedBuild has no build ID. Its number shows in its first page and in its dynamic section.
func numberedBuild(number int) []byte {
	data := blueprint{fill: 1}.bytes()
	binary.LittleEndian.PutUint64(data[page-8:], uint64(number))
	binary.LittleEndian.PutUint64(data[dataAt:], uint64(elf.DT_STRSZ))
	binary.LittleEndian.PutUint64(data[dataAt+8:], uint64(number))
	return data
}

func triedUnder(dir string, m report.Module) (count int) {
	for _, attempt := range m.Tried {
		if strings.HasPrefix(attempt.Path, dir) {
			count++
		}
	}
	return count
}

func TestABatchOpensOtherBuildsOnce(t *testing.T) {
	const builds, absent = 30, 99
	for _, hasFirstPage := range []bool{true, false} {
		dir := t.TempDir()
		pathOf := func(number int) string { return filepath.Join(dir, fmt.Sprintf("%02d", number), "lib.so") }
		for number := range builds {
			fixture.Write(t, numberedBuild(number), pathOf(number))
		}
		fixture.Write(t, []byte("INPUT(-lother)"), pathOf(0))
		find := func(number int, cache *module.Cache) report.Module {
			p := newProcess()
			p.load(numberedBuild(number), base, "/gone/lib.so", 0)
			if !hasFirstPage {
				delete(p.dumped, base)
			}
			return newSet(t, &p.Dump, module.Options{Search: []string{dir}, Cache: cache, Explain: true}).At(base).Describe()
		}
		cache := &module.Cache{}
		t.Cleanup(cache.Close)
		for _, number := range []int{29, 1, 17, absent} {
			got, alone := find(number, cache), find(number, nil)
			want := map[bool]string{true: pathOf(number)}[number != absent]
			if got.Match != alone.Match || got.Rejected != alone.Rejected || got.File != want {
				t.Errorf("build %d: got %q, %s, %q; want %q, %s, %q", number, got.File, got.Match, got.Rejected, want, alone.Match, alone.Rejected)
			}
		}
		// A file that was opened again would now be tried, and found missing.
		for number := 2; number < builds-1; number++ {
			if err := os.Remove(pathOf(number)); err != nil {
				t.Fatal(err)
			}
		}
		if got := triedUnder(dir, find(builds-1, cache)); got != 3 {
			t.Errorf("%d files were tried, want the right one and the first of each other kind", got)
		}
	}
}

// withoutBuildID spoils the type of a file's note.
func withoutBuildID(t *testing.T, path string) []byte {
	const typeAt = 8
	data := fixture.Read(t, path)
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	data[file.Section(".note.gnu.build-id").Offset+typeAt] = 0
	return data
}

func TestABatchSumsOtherDebugFilesOnce(t *testing.T) {
	const builds = 10
	dir := t.TempDir()
	debug := fixture.Read(t, fixture.Path("x86-64", "cache.debug"))
	for number := range builds {
		fixture.Write(t, append(slices.Clip(debug), byte(number)), dir, fmt.Sprint(number), "cache.debug")
	}
	right := fixture.Write(t, debug, dir, "latest", "cache.debug")
	path := fixture.Write(t, withoutBuildID(t, fixture.Path("x86-64", "cache")), t.TempDir(), "cache")
	dump := &core.Dump{OS: arch.Linux, Memory: pages{}}
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD {
			start := base + segment.Vaddr&^(page-1)
			dump.Mappings = append(dump.Mappings, core.Mapping{Start: start, End: start + page, Permissions: segment.Flags})
			dump.Files = append(dump.Files, core.FileMapping{Start: start, End: start + page, Offset: segment.Off &^ (page - 1), Path: path})
		}
	}
	cache := &module.Cache{}
	t.Cleanup(cache.Close)
	m := newSet(t, dump, module.Options{Search: []string{dir}, Cache: cache, Explain: true}).At(base)
	m.DWARF()
	if got := m.Describe(); got.DebugFile != right || triedUnder(dir, got) != 2 {
		t.Errorf("got %+v, want %s after one other", got, right)
	}
}
