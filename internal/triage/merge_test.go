package triage

import (
	"encoding/json"
	"iter"
	"slices"
	"testing"

	"corestack/internal/report"
)

// permutations yields every order of the dumps.
func permutations(dumps []dump) iter.Seq[[]dump] {
	return func(yield func([]dump) bool) {
		if len(dumps) == 0 {
			yield(nil)
			return
		}
		for rest := range permutations(dumps[1:]) {
			for i := range len(dumps) {
				if !yield(slices.Concat(rest[:i], dumps[:1], rest[i:])) {
					return
				}
			}
		}
	}
}

const shardCount = 3

// shardings returns every way of dealing the dumps to the shards, some of which may get none.
func shardings(dumps []dump) [][shardCount][]dump {
	ways := [][shardCount][]dump{{}}
	for _, d := range dumps {
		var longer [][shardCount][]dump
		for _, way := range ways {
			for shard := range shardCount {
				next := way
				next[shard] = append(slices.Clone(way[shard]), d)
				longer = append(longer, next)
			}
		}
		ways = longer
	}
	return ways
}

// shardOf returns what triage would save of these dumps.
func shardOf(t *testing.T, dumps ...dump) string {
	t.Helper()
	return jsonOf(t, batchOf(Options{}, dumps...).conclude())
}

// merged adds the shards in the order given, which Paths leaves to its workers.
func merged(t *testing.T, options Options, shards ...string) *report.Triage {
	t.Helper()
	b := newBatch(options)
	for _, shard := range shards {
		var s saved
		check(t, json.Unmarshal([]byte(shard), &s))
		var found finding
		found.addSaved("shard", &s)
		b.add(&found.Triage)
	}
	return b.conclude()
}

// mergesOf returns the results of the ways to merge three shards, by a description of each.
func mergesOf(t *testing.T, options Options, sharding [shardCount][]dump) map[string]*report.Triage {
	t.Helper()
	first := shardOf(t, sharding[0]...)
	second := shardOf(t, sharding[1]...)
	third := shardOf(t, sharding[2]...)
	firstTwo := jsonOf(t, merged(t, Options{}, first, second))
	return map[string]*report.Triage{
		"at once":      merged(t, options, first, second, third),
		"in two steps": merged(t, options, third, firstTwo),
		"overlapping":  merged(t, options, second, firstTwo, third, first),
	}
}

func TestEveryOrderAndShardingGivesTheResultOfOneRun(t *testing.T) {
	options := Options{FailOn: report.FailOnNew, Known: knownList(t, string(idA)+` place={"file":"parser.c"}`)}
	tests := []struct {
		name       string
		dumps      []dump
		wantBugs   []string
		wantPassed bool
	}{
		{
			name: "one bug in reports of every quality",
			dumps: []dump{
				{path: "a", isWeak: true, cpu: "m68k"},
				{path: "b", isPartial: true, cpu: "sparc"},
				{path: "c", pid: 2},
				{path: "c", pid: 1},
			},
			wantBugs: []string{"a b c c"},
		},
		{
			name: "a known bug whose place is known in part",
			dumps: []dump{
				{path: "a"},
				{path: "b", place: report.Place{File: "parser.c"}},
				{path: "c", place: inParser},
				{path: "d", place: report.Place{SymbolParameters: "(int)"}},
			},
			wantBugs:   []string{"a b c d"},
			wantPassed: true,
		},
		{
			name: "new bugs beside a known one",
			dumps: []dump{
				{path: "a", place: report.Place{File: "parser.c"}},
				{path: "b", place: inParser},
				{path: "c", place: inMailer},
				{path: "d", id: idB},
				{path: "e", id: idB, place: inParser},
			},
			wantBugs: []string{"a b", "d e", "c"},
		},
		{
			name: "statements of two builds",
			dumps: []dump{
				{path: "a", id: idC, place: report.Place{Statement: "214", Offset: "0x3b8"}},
				{path: "b", id: idC, place: report.Place{Statement: "214", Offset: "0x3a0"}},
				{path: "c", id: idC, place: report.Place{Statement: "388", Offset: "0x3a0"}},
			},
			wantBugs: []string{"a b", "c"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			oneRun := batchOf(options, test.dumps...).conclude()
			expectAll(t, "the bugs", bugsOf(oneRun), test.wantBugs)
			expect(t, "passing", oneRun.Gate.Passed, test.wantPassed)
			want := jsonOf(t, oneRun)
			for order := range permutations(test.dumps) {
				if got := jsonOf(t, batchOf(options, order...).conclude()); got != want {
					t.Fatalf("in the order %+v:\n got %s\nwant %s", order, got, want)
				}
			}
			for _, sharding := range shardings(test.dumps) {
				for how, result := range mergesOf(t, options, sharding) {
					if got := jsonOf(t, result); got != want {
						t.Fatalf("the shards %+v, merged %s:\n got %s\nwant %s", sharding, how, got, want)
					}
				}
			}
		})
	}
}

// A shard that holds only one of the two places joins the dump with no place to it.
func TestAMergePartsADumpFromItsBugWhenASecondBugFits(t *testing.T) {
	options := Options{FailOn: report.FailOnNew, Known: knownList(t, string(idA)+` place={"file":"parser.c"}`)}
	dumps := []dump{{path: "mailer", place: inMailer}, {path: "parser", place: inParser}, {path: "stripped"}}
	for _, sharding := range shardings(dumps) {
		for how, result := range mergesOf(t, options, sharding) {
			var known []bool
			for _, g := range result.Groups {
				known = append(known, g.Known)
			}
			expectAll(t, "the bugs", bugsOf(result), []string{"mailer", "parser", "stripped"})
			expectAll(t, "which are known", known, []bool{false, true, true})
			if t.Failed() {
				t.Fatalf("that is from the shards %+v, merged %s", sharding, how)
			}
		}
	}
}

func TestAMergeShowsABugsOwnReportRatherThanOneItWasJoinedTo(t *testing.T) {
	joined := shardOf(t, dump{path: "a", place: inParser}, dump{path: "b"})
	alone := shardOf(t, dump{path: "c", isPartial: true})
	other := shardOf(t, dump{path: "d", place: inMailer})
	for _, shards := range [][]string{{joined, alone, other}, {other, alone, joined}} {
		result := merged(t, Options{}, shards...)
		expectAll(t, "the bugs", bugsOf(result), []string{"b c", "d", "a"})
		expect(t, "the example", result.Groups[0].Example, "c")
	}
}

func TestAMergeListsEachLeftoverOnceAndInOrder(t *testing.T) {
	shardWith := func(paths ...string) string {
		b := newBatch(Options{})
		for _, path := range paths {
			b.Failed = append(b.Failed, failure(path, report.Damaged.Fail("it is cut")))
			b.Skipped = append(b.Skipped, report.Skipped{Path: path + ".log", Reason: "not a dump"})
			b.Warnings = append(b.Warnings, report.LeftRunning.Warn("%s", path))
		}
		return jsonOf(t, b.conclude())
	}
	first := shardWith("c", "a")
	second := shardWith("b", "c")
	wantWarnings := []report.Warning{report.LeftRunning.Warn("a"), report.LeftRunning.Warn("b"), report.LeftRunning.Warn("c")}
	for _, shards := range [][]string{{first, second}, {second, first}} {
		result := merged(t, Options{FailOn: report.FailOnNew}, shards...)
		expectAll(t, "the failures", failuresOf(result.Failed), []string{"a: damaged", "b: damaged", "c: damaged"})
		expectAll(t, "the skipped", skippedOf(result), []string{"a.log", "b.log", "c.log"})
		expectAll(t, "the warnings", result.Warnings, wantWarnings)
		expect(t, "passing", result.Gate.Passed, false)
	}
}

func TestAMergeDoesNotTakeOverAShardsVerdict(t *testing.T) {
	accepting := batchOf(Options{FailOn: report.FailOnNew, Known: knownList(t, string(idA))}, dump{path: "core"}).conclude()
	expect(t, "the shard's passing", accepting.Gate.Passed, true)
	result := merged(t, Options{FailOn: report.FailOnNew}, jsonOf(t, accepting))
	expect(t, "the bug's being known", result.Groups[0].Known, false)
	expect(t, "the merge's passing", result.Gate.Passed, false)
}
