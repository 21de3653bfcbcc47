//go:build integration

package integration

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/walk/flow"
)

type verdict string

const (
	right    verdict = "right"
	declined verdict = "declined"
	wrong    verdict = "wrong"
)

// judge compares the analysis with the compiler's row: the CFA, the return address, and every register that both find in a slot.
func judge(derived *flow.Frame, stated *cfi.Row) verdict {
	if derived == nil {
		return declined
	}
	if isLast := stated.Return.Kind == cfi.Undefined; isLast || derived.Row.Return.Kind == cfi.Undefined {
		return map[bool]verdict{true: right, false: wrong}[isLast && derived.Row.Return.Kind == cfi.Undefined]
	}
	for _, saved := range derived.Row.Saved {
		i := slices.IndexFunc(stated.Saved, func(other cfi.SavedReg) bool { return other.Reg == saved.Reg })
		isInSlot := saved.Kind == cfi.AtCFA || saved.Kind == cfi.AtExpr
		if isInSlot && i >= 0 && stated.Saved[i].Kind == saved.Kind && !sameRule(saved.Rule, stated.Saved[i].Rule) {
			return wrong
		}
	}
	if !sameRule(derived.Row.Return, stated.Return) || derived.Row.WindowSaved != stated.WindowSaved {
		return wrong
	}
	if stated.CFA.Kind == cfi.ValueOfExpr && bytes.Equal(derived.Row.CFA.Expr, stated.CFA.Expr) {
		return right
	}
	// A CFA that counts from another register, and so cannot be shown to be the same, is held against the analysis.
	if offset, known := derived.CFAFrom(stated.CFA.Source); !known || stated.CFA.Kind != cfi.RegOffset || offset != stated.CFA.Offset {
		return wrong
	}
	return right
}

// mipsStubKeepsReturn comes before the call by which a stub enters the dynamic linker. That never returns to the stub.
var mipsStubKeepsReturn = regexp.MustCompile(`move\tt[37],ra`)

func sameRule(a, b cfi.Rule) bool {
	return a.Kind == b.Kind && a.Source == b.Source && a.Offset == b.Offset && bytes.Equal(a.Expr, b.Expr)
}

// calls gives the code pointer that each of objdump's calls returns to. A SPARC call that restores in its delay slot is a jump.
func (t target) calls(path string) map[uint64]uint64 {
	sites := map[uint64]uint64{}
	lines := strings.Split(t.tool("objdump", "-d", "-w", "--insn-width=22", path), "\n")
	for i, line := range lines {
		match := objdumpLine.FindStringSubmatch(line)
		if match == nil || !t.isCall(match[3]) {
			continue
		}
		if t.cpu.Window != nil && (strings.Contains(lines[i+1], "restore") || strings.HasSuffix(lines[i+1], ", %o7")) {
			continue
		}
		length := uint64(len(strings.ReplaceAll(match[2], " ", "")) / 2)
		if t.cpu.HasDelaySlots {
			length *= 2
		}
		returnsTo := t.hex(match[1]) + length
		readsPC := strings.Contains(match[3], fmt.Sprintf("%x <", returnsTo))
		if t.isMIPS() && (readsPC || mipsStubKeepsReturn.MatchString(lines[i-1]+lines[i-2])) {
			continue
		}
		sites[t.hex(match[1])] = arch.CodePointer(returnsTo, t.isThumb(match[2]))
	}
	return sites
}

// stripped ends the name of the stripped copy of a file.
const stripped = "-stripped"

type score map[verdict]int

func (s score) total() int { return s[right] + s[declined] + s[wrong] }

func (s score) share(v verdict) float64 { return 100 * float64(s[v]) / float64(s.total()) }

func (s score) String() string {
	return fmt.Sprintf("%7d judged  %6.2f%% right  %4d declined  %3d wrong (%.3f%%)", s.total(), s.share(right), s[declined], s[wrong], s.share(wrong))
}

// withoutFalseEntries leaves out the functions whose CFI cannot be true, since it has a register in the very slot that a call pushes into.
func (t target) withoutFalseEntries(calls []uint64, table *cfi.Table) []uint64 {
	if t.cpu.Link != arch.NoReg {
		return calls
	}
	entryOf := func(pc uint64) uint64 {
		start, _, _ := table.Extent(pc - 1)
		return start
	}
	isFalse := map[uint64]bool{}
	for _, pc := range calls {
		row, _ := table.Row(pc - 1)
		if row == nil || row.CFA.Kind != cfi.RegOffset || row.CFA.Source != t.cpu.SP {
			continue
		}
		pushedAt := -row.CFA.Offset - int64(t.cpu.WordSize)
		if slices.ContainsFunc(row.Saved, func(saved cfi.SavedReg) bool { return saved.Kind == cfi.AtCFA && saved.Offset == pushedAt }) {
			isFalse[entryOf(pc)] = true
		}
	}
	kept := slices.DeleteFunc(slices.Clone(calls), func(pc uint64) bool { return isFalse[entryOf(pc)] })
	if len(isFalse) > 0 {
		t.Logf("%-8s %d calls are left out, in the functions with false CFI at %x", t.Arch, len(calls)-len(kept), slices.Sorted(maps.Keys(isFalse)))
	}
	return kept
}

// scoreFile hides a file's CFI, and judges the analysis at every call that the CFI covers. EXPLAIN=1 lists those that are not right.
func (t target) scoreFile(path string) score {
	file, s := t.open(path), score{}
	modules, table := t.withoutCFI(file), cfi.EHFrame(file)
	analyzer := flow.New(t.cpu, modules)
	analyzer.Budget = math.MaxInt // it is meant for the frames of one dump
	// On Arm, objdump needs the symbols to tell the instruction sets and the data apart.
	calls := slices.Sorted(maps.Values(t.calls(strings.TrimSuffix(path, stripped))))
	for _, pc := range t.withoutFalseEntries(calls, table) {
		inCall := t.cpu.InsideCall(t.cpu.CodeAddress(pc))
		stated, _ := table.Row(inCall)
		stated = cmp.Or(stated, cfi.ARMRow(file, inCall))
		// Some assembly's CFI leaves the return address in the register that the call has just overwritten.
		if stated == nil || stated.Return.Kind == cfi.RegOffset && stated.Return.Source == t.cpu.Link {
			continue
		}
		if hidden, _ := modules.UnwindRow(inCall); hidden != nil {
			t.Fatalf("%s: the CFI is not hidden", path)
		}
		derived := analyzer.InCall(pc)
		v := judge(derived, stated)
		if s[v]++; v != right && os.Getenv("EXPLAIN") != "" {
			start, _, _ := table.Extent(inCall)
			var row *cfi.Row
			if derived != nil {
				row = derived.Row
			}
			t.Logf("%s %s %x in %x: %v; CFI has %v", v, filepath.Base(path), pc, start, row, stated)
		}
	}
	return s
}

func TestAccuracy(t *testing.T) {
	forEach(t, everyABI(), func(t target) {
		if !t.cpu.CanAnalyze() {
			t.Skip("this CPU has no code analysis")
		}
		groups := []struct {
			name  string
			paths []string
		}{{"libc", []string{t.strippedLibrary("libc.so.6")}}, {"libstdc++", []string{t.strippedLibrary("libstdc++.so.6")}}, {name: "ours"}}
		for _, level := range []string{"-O0", "-O2", "-Os", "-O2 -fstack-clash-protection"} {
			for _, source := range []string{"shapes.c", "workload.c", "hosted.c"} {
				path := filepath.Join(t.TempDir(), source+strings.Fields(level)[0])
				t.tool("gcc", append(strings.Fields(level), "-fasynchronous-unwind-tables", "-DSCENARIO=in_handler", "testdata/"+source, "testdata/records.c", "-o", path)...)
				t.tool("strip", path, "-o", path+stripped)
				groups[2].paths = append(groups[2].paths, path, path+stripped)
			}
		}
		all := score{}
		for _, group := range groups {
			sum := score{}
			for _, path := range group.paths {
				for v, count := range t.scoreFile(path) {
					sum[v], all[v] = sum[v]+count, all[v]+count
				}
			}
			t.Logf("%-8s %-10s %v", t.Arch, group.name, sum)
		}
		t.Logf("%-8s %-10s %v", t.Arch, "all", all)
		if all.total() < 10_000 || all.share(right) < 99 || all.share(wrong) > 0.1 {
			t.Error("want at least 10,000 calls, 99% right and at most 0.1% wrong")
		}
	})
}

// Where the compiler left no CFI there is nothing to compare with, but the analysis must still answer.
func TestAccuracyBeyondCFI(t *testing.T) {
	forEachABI(t, func(t target) {
		var calls, unanswered int
		for _, path := range []string{t.library("libc.so.6"), t.library("libm.so.6"), t.loader()} {
			file := t.open(path)
			analyzer, table := flow.New(t.cpu, t.withoutCFI(file)), cfi.EHFrame(file)
			analyzer.Budget = math.MaxInt
			for _, pc := range slices.Sorted(maps.Values(t.calls(path))) {
				if stated, _ := table.Row(t.cpu.InsideCall(pc)); stated == nil {
					if calls++; analyzer.InCall(pc) == nil {
						unanswered++
					}
				}
			}
		}
		if calls < 1000 {
			t.Skip("nearly all of this C library has CFI")
		}
		if t.Logf("%-8s %d calls with no CFI, %d declined", t.Arch, calls, unanswered); unanswered > calls/1000 {
			t.Error("want at most 0.1% declined")
		}
	})
}
