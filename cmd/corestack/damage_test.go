package main

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

func TestFilesThatAreNoUsableCore(t *testing.T) {
	core := fixture.Read(t, fixture.Path("sparc64", "orders.core"))
	file := func(data []byte) string { return fixture.Write(t, data, t.TempDir(), "core") }
	vmcore := bytes.Replace(core, []byte("CORE"), []byte("QEMU"), 1)

	for want, args := range map[string][]string{
		"is empty":                             {file(nil)},
		"is not a core":                        {file([]byte("Segmentation fault (core dumped)\n"))},
		"is an executable":                     {fixture.Path("sparc64", "orders")},
		"is a directory":                       {t.TempDir()},
		"does not exist":                       {filepath.Join(t.TempDir(), "core")},
		"is a vmcore":                          {file(vmcore)},
		"the dump of a kernel":                 {file([]byte("KDUMP   \x06"))},
		"is a Mach-O core":                     {file(fixture.Hex(t, "cffaedfe 0c000001 00000000 04000000"))},
		"is a Windows minidump":                {file([]byte("MDMP\x93\xa7"))},
		"is an a.out core":                     {file(fixture.Hex(t, "00960147 0024"))},
		"its zstd data is cut short":           {file([]byte("\x28\xb5\x2f\xfd\x04"))},
		"is truncated inside its ELF header":   {file(core[:30])},
		"is truncated inside its list":         {file(core[:100])},
		"is truncated before its first thread": {file(core[:400])},
		"the executable no/such/file":          {file(core), "no/such/file"},
	} {
		got := corestack(append([]string{"bt"}, args...)...)
		expect(t, want+": the exit status", got.status, exitNoReport)
		expect(t, want+": the output", got.stdout, "")
		expect(t, want+": the number of lines", strings.Count(got.stderr, "\n"), 1)
		expectText(t, got.stderr, want)
	}
}

func TestCutCoreGivesAPrefixOfTheWholeStack(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		for _, program := range []string{"orders", "chain", "hook"} {
			exe, path := fixture.Path(dir, program), fixture.Path(dir, program+".core")
			core, whole, scratch := fixture.Read(t, path), pcs(backtrace(t, path).Threads[0]), t.TempDir()
			lengths := map[int]bool{}
			for size := range cuts(core) {
				got := corestack("bt", "--json", fixture.Write(t, core[:size], scratch, "core"), exe)
				if got.status == exitNoReport {
					expectText(t, got.stderr, "truncated")
					continue
				}
				r := parseReport(t, got.stdout)
				thread, what := r.Threads[0], fmt.Sprintf("%s cut at %d", program, size)
				expectAll(t, what, pcs(thread), whole[:len(thread.Frames)])
				expect(t, what+": the missing bytes", r.Dump.MissingBytes, uint64(len(core)-size))
				expectText(t, warning(r, report.TruncatedDump), fmt.Sprint(len(core)-size))
				if len(thread.Frames) < len(whole) && (thread.Stop == report.Outermost || r.Status == report.Complete) {
					t.Errorf("%s claims to be whole", what)
				}
				lengths[len(thread.Frames)] = true
			}
			if len(lengths) < 3 {
				t.Errorf("%s: the cuts gave only stacks of lengths %v", program, lengths)
			}
		}
	})
}

func TestNoCutGivesAnExactFrameThatTheWholeDumpLacks(t *testing.T) {
	type frameOf struct {
		thread   report.ThreadID
		pc       report.Address
		function string
	}
	for i, path := range slices.Concat(matching(t, "*/*.core"), matching(t, "zos/*.gz")) {
		if strings.Contains(path, "recursion") || strings.Contains(path, "multi-part") {
			continue
		}
		t.Run(filepath.Base(filepath.Dir(path))+" "+filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			data, isTrue := fixture.Read(t, path), map[frameOf]bool{}
			if name, isZOS := strings.CutSuffix(filepath.Base(path), ".gz"); isZOS {
				data = fixture.ZOS(t, name).Bytes()
			}
			whole := backtrace(t, path)
			hasExactFrame := false // a stack that a scan found has none
			for _, thread := range whole.Threads {
				for _, f := range thread.Frames {
					hasExactFrame = hasExactFrame || f.Trust == report.Exact
					// A cut can cost a frame its name, and a z/OS task its TCB.
					for _, id := range []report.ThreadID{thread.ID, "1"} {
						pc := *cmp.Or(f.PC, new(report.Address))
						isTrue[frameOf{id, pc, f.Function}], isTrue[frameOf{id, pc, ""}] = true, true
					}
				}
			}
			random, sizes, scratch := rand.New(rand.NewPCG(7, uint64(i))), slices.Collect(cuts(data)), t.TempDir()
			reports, compared := 0, 0
			for range 20 {
				size := sizes[random.IntN(len(sizes))] - random.IntN(4)
				args := []string{"bt", "--json", fixture.Write(t, data[:size], scratch, "dump"), "-s", filepath.Dir(path), "--asid", cmp.Or(whole.Dump.ASID, 1).String()}
				got := corestack(args...)
				// A dump that is cut between two records looks whole.
				lostItsSpace := got.status == exitUsage && size%fixture.RecordSize == 0
				if got.status == exitNoReport || lostItsSpace {
					continue
				}
				if got.status != exitReport {
					t.Fatalf("cut at %d: exit %d: %s", size, got.status, got.stderr)
				}
				reports++
				for _, thread := range parseReport(t, got.stdout).Threads {
					for _, f := range thread.Frames {
						if f.Trust != report.Exact {
							continue
						}
						compared++
						frame := frameOf{thread.ID, *cmp.Or(f.PC, new(report.Address)), f.Function}
						if !isTrue[frame] {
							t.Errorf("cut at %d, it has %+v", size, frame)
						}
					}
				}
			}
			if reports == 0 {
				t.Error("no cut gave a report, so nothing was compared")
			} else if hasExactFrame && compared == 0 {
				t.Errorf("none of the %d reports has an exact frame, so nothing was compared", reports)
			}
		})
	}
}

// cuts yields sizes to cut a core to, passing quickly over its zeros.
func cuts(core []byte) iter.Seq[int] {
	const step = 44
	return func(yield func(int) bool) {
		for size := step; size < len(core); size += step {
			blank := !slices.ContainsFunc(core[size-step:size], func(b byte) bool { return b != 0 })
			if !blank && !yield(size) {
				return
			}
		}
	}
}

func TestDamagedFilesGiveAReportOrAnError(t *testing.T) {
	const rounds = 400
	for kind, victims := range kindsOfVictim {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "damaged")
			for _, trial := range damaged(victims(t), rounds) {
				expectSurvival(t, trial.prepare(t, path))
			}
		})
	}
}

// damaged yields each victim in turn, with a trial of a damaged copy. A fifth are cut.
func damaged(victims []victim, rounds int) iter.Seq2[victim, trial] {
	return func(yield func(victim, trial) bool) {
		random := rand.New(rand.NewPCG(uint64(rounds), 2))
		for round := range rounds {
			v := victims[round%len(victims)]
			data := v.Edited(fixture.RandomEdits(random))
			if random.IntN(5) == 0 {
				data = data[:random.IntN(len(data)+1)]
			}
			if !yield(v, v.trial(random.Int(), data)) {
				return
			}
		}
	}
}

func TestDamagedDWARFCostsOnlyLinesAndInlinedCalls(t *testing.T) {
	exe := fixture.Read(t, fixture.Path("s390x", "orders"))
	exe[section(t, exe, ".debug_info").Offset+5] = 9 // the version
	r := backtrace(t, fixture.Path("s390x", "orders.core"), fixture.Write(t, exe, t.TempDir(), "orders"))
	expectAll(t, "the names", functions(r.Threads[0]), []string{"price_order", "total_orders", "close_day", "main", "_start"})
	expectText(t, warning(r, report.BadDebugInfo), "unknown DWARF version 9")
}
