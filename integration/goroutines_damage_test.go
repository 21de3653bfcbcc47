//go:build integration

package integration

import (
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"corestack/internal/report"
)

// patchedCore changes the words of an x86-64 core in place.
type patchedCore struct {
	target
	file     *os.File
	segments []*elf.Prog
}

func (c patchedCore) offsetOf(addr uint64) int64 {
	i := slices.IndexFunc(c.segments, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD && addr-p.Vaddr < p.Filesz })
	return int64(c.segments[i].Off + addr - c.segments[i].Vaddr)
}

func (c patchedCore) word(addr uint64) uint64 {
	stored := make([]byte, 8)
	_, err := c.file.ReadAt(stored, c.offsetOf(addr))
	c.check(err)
	return binary.LittleEndian.Uint64(stored)
}

func (c patchedCore) put(addr uint64, words []uint64) {
	for i, word := range words {
		_, err := c.file.WriteAt(binary.LittleEndian.AppendUint64(nil, word), c.offsetOf(addr)+int64(8*i))
		c.check(err)
	}
}

// reportWith returns the report while these words lie at addr.
func (c patchedCore) reportWith(addr uint64, words ...uint64) *report.Report {
	var before []uint64
	for i := range words {
		before = append(before, c.word(addr+uint64(8*i)))
	}
	c.put(addr, words)
	defer c.put(addr, before)
	return c.wholeReport(c.file.Name())
}

// openToPatch also returns the address of the program's list of goroutines.
func (t target) openToPatch(path, program string) (core patchedCore, allgs uint64) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	t.check(err)
	t.Cleanup(func() { t.check(file.Close()) })
	headers, err := elf.NewFile(file)
	t.check(err)
	for variable := range t.open(program).Variables {
		if variable.Is("runtime.allgs") {
			allgs = variable.Start
		}
	}
	return patchedCore{target: t, file: file, segments: headers.Progs}, allgs
}

// Every test's timeout would otherwise pass for every other's.
func TestATimeoutWithNoListOfGoroutinesIsWeak(t *testing.T) {
	host := onHost(t)
	program := host.goBuild(host.goRoot(), stuckFolder, "test", "-c", "-vet=off")
	path, _ := host.crashGo(program, "-test.timeout", "200ms", "-test.run", "Helper")
	core, allgs := host.openToPatch(path, program)
	if got := core.reportWith(allgs, 0).Signature; got.Quality != report.Weak {
		t.Errorf("the signature is %+v", got)
	}
}

func TestADamagedListOfGoroutines(t *testing.T) {
	host := onHost(t)
	program := host.goBuild(host.goRoot(), filepath.Dir(goroutinesSource), "build")
	path, printed := host.crashGo(program)
	core, allgs := host.openToPatch(path, program)
	// The first three goroutines are main's and two of the runtime's, and never end.
	const savedSPAt, huge = 7 * 8, 1 << 25
	array := core.word(allgs)
	second := core.word(array + 8)
	all := len(parseTraceback(printed))
	for name, test := range map[string]struct {
		addr    uint64
		words   []uint64
		count   int
		warning report.WarningCode
	}{
		"an entry repeats":     {addr: array + 16, words: []uint64{second}, count: all - 1, warning: report.DamagedDump},
		"it lists itself":      {addr: array + 16, words: []uint64{array}, count: all - 1, warning: report.DamagedDump},
		"a wild entry":         {addr: array, words: []uint64{0xdead0000}, count: all - 1, warning: report.DamagedDump},
		"a huge length":        {addr: allgs + 8, words: []uint64{huge, huge}, count: all, warning: report.LimitReached},
		"no list":              {addr: allgs, words: []uint64{allgs}, warning: report.UnknownLayout},
		"a wild stack pointer": {addr: second + savedSPAt, words: []uint64{array}, count: all},
	} {
		r := core.reportWith(test.addr, test.words...)
		isWarned := slices.ContainsFunc(r.Warnings, func(w report.Warning) bool { return w.Code == test.warning })
		if len(r.Goroutines) != test.count || isWarned != (test.warning != "") || r.Crash.Message != "stop" {
			t.Errorf("%s: got %d goroutines, want %d; %v", name, len(r.Goroutines), test.count, r.Warnings)
		}
		if test.warning == "" && len(r.Goroutines[1].Frames) > 0 {
			t.Errorf("%s: it has the frame %+v", name, r.Goroutines[1].Frames[0])
		}
	}
}
