package triage

import (
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/internal/triage/run"
)

// groupOf puts the dumps in one group, whatever their places.
func groupOf(dumps ...dump) report.Group {
	var g report.Group
	g.Signature = *dumps[0].report().Signature
	for _, d := range dumps {
		r := d.report()
		g.Members = append(g.Members, report.Member{Path: d.path, Status: r.Status, Quality: r.Signature.Quality, Place: d.place})
	}
	return g
}

func TestTheGatePassesOnlyWhatIsAccountedFor(t *testing.T) {
	list := knownList(t, string(idA)+` place={"file":"parser.c"}`, string(idB))
	listed := dump{place: inParser}
	tests := []struct {
		name      string
		groups    []report.Group
		failed    []report.FailedDump
		hasNoList bool
		wantKnown []bool
		// passesNew and passesAny are the verdicts for those values of --fail-on.
		passesNew, passesAny bool
	}{
		{name: "nothing", passesNew: true, passesAny: true},
		{name: "a failure alone", failed: []report.FailedDump{{Path: "core"}}},
		{name: "a listed bug", groups: []report.Group{groupOf(listed)}, wantKnown: []bool{true}, passesNew: true},
		{name: "a listed bug and a failure", groups: []report.Group{groupOf(listed)}, failed: []report.FailedDump{{Path: "core"}}, wantKnown: []bool{true}},
		{name: "no list", groups: []report.Group{groupOf(listed)}, hasNoList: true, wantKnown: []bool{false}},
		{name: "another id at the listed place", groups: []report.Group{groupOf(dump{id: idC, place: inParser})}, wantKnown: []bool{false}},
		{name: "the listed id at another place", groups: []report.Group{groupOf(dump{place: inMailer})}, wantKnown: []bool{false}},
		{name: "a dump with no place", groups: []report.Group{groupOf(dump{})}, wantKnown: []bool{true}, passesNew: true},
		{name: "a line with no place", groups: []report.Group{groupOf(dump{id: idB, place: inMailer})}, wantKnown: []bool{true}, passesNew: true},
		{name: "a partial report", groups: []report.Group{groupOf(dump{isPartial: true})}, wantKnown: []bool{true}, passesNew: true},
		{name: "one weak dump in a listed bug", groups: []report.Group{groupOf(listed, dump{isWeak: true})}, wantKnown: []bool{false}},
		{name: "one dump at another place", groups: []report.Group{groupOf(listed, dump{place: inMailer})}, wantKnown: []bool{false}},
		{name: "a new bug first", groups: []report.Group{groupOf(dump{id: idC}), groupOf(listed)}, wantKnown: []bool{false, true}},
		{name: "a new bug last", groups: []report.Group{groupOf(listed), groupOf(dump{id: idC})}, wantKnown: []bool{true, false}},
	}
	for _, test := range tests {
		verdicts := map[report.FailOn]bool{report.FailNever: true, report.FailOnNew: test.passesNew, report.FailOnAny: test.passesAny}
		for failOn, wantPassed := range verdicts {
			t.Run(test.name+", fail on "+string(failOn), func(t *testing.T) {
				known := list
				if test.hasNoList {
					known = nil
				}
				result := &report.Triage{Groups: slices.Clone(test.groups)}
				result.Failed = test.failed
				judge(result, known, failOn)
				expect(t, "the gate", result.Gate, report.Gate{FailOn: failOn, Passed: wantPassed})
				for i, g := range result.Groups {
					expect(t, "being known", g.Known, test.wantKnown[i])
					expect(t, "being accepted", g.Accepted, test.wantKnown[i] && failOn != report.FailOnAny)
				}
			})
		}
	}
}

func TestABatchIsPartialIfAnyDumpIs(t *testing.T) {
	tests := []struct {
		name   string
		dumps  []dump
		failed []report.FailedDump
		want   bool
	}{
		{name: "complete reports", dumps: []dump{{path: "a"}, {path: "b", isWeak: true}}},
		{name: "a partial one that is not the example", dumps: []dump{{path: "a"}, {path: "b", isPartial: true}}, want: true},
		{name: "a failure", dumps: []dump{{path: "a"}}, failed: []report.FailedDump{{Path: "b"}}, want: true},
	}
	for _, test := range tests {
		b := batchOf(Options{}, test.dumps...)
		b.Failed = test.failed
		expect(t, test.name, IsPartial(b.conclude()), test.want)
	}
}

// Saved batches hold the digest, so it must never change. The value is the start of what sha256sum gives for these two
// lines, with no line end after the last:
//
//	damaged
//	v1:aaaaaaaaaaaa strong complete file|parameters|symbol|statement|offset|build|callers
func TestTheDigestKeepsItsStoredForm(t *testing.T) {
	place := report.Place{
		File: "file", Parameters: "parameters", SymbolParameters: "symbol", Statement: "statement", Offset: "offset", Build: "build", Callers: "callers",
	}
	failed := []report.FailedDump{{Error: report.Failure{Code: report.Damaged}}}
	expect(t, "the digest", digest([]report.Group{groupOf(dump{place: place})}, failed), "db5738af1e7a0d35")
}

func TestTheDigestFollowsWhatAVerdictDependsOn(t *testing.T) {
	first := dump{path: "a", place: inParser}
	second := dump{path: "b", id: idB, place: report.Place{File: "\xff.c"}}
	damaged := report.FailedDump{Path: "c", Error: report.Failure{Code: report.Damaged}}
	lost := report.FailedDump{Path: "d", Error: report.Failure{Code: report.LostCore}}
	both := []report.FailedDump{damaged, lost}
	digestOf := func(dumps []dump, failed []report.FailedDump) string {
		var groups []report.Group
		for _, d := range dumps {
			groups = append(groups, groupOf(d))
		}
		return digest(groups, failed)
	}
	original := digestOf([]dump{first, second}, both)

	tests := []struct {
		name   string
		dumps  []dump
		failed []report.FailedDump
		isSame bool
	}{
		{name: "another order", dumps: []dump{second, first}, failed: []report.FailedDump{lost, damaged}, isSame: true},
		{name: "another path", dumps: []dump{{path: "moved", place: inParser}, second}, failed: both, isSame: true},
		{name: "a byte that JSON has replaced", dumps: []dump{first, {id: idB, place: report.Place{File: "\ufffd.c"}}}, failed: both, isSame: true},
		{name: "a dump less", dumps: []dump{first}, failed: both},
		{name: "a dump twice", dumps: []dump{first, first, second}, failed: both},
		{name: "another id", dumps: []dump{{id: idC, place: inParser}, second}, failed: both},
		{name: "another place", dumps: []dump{{place: inMailer}, second}, failed: both},
		{name: "another quality", dumps: []dump{{place: inParser, isWeak: true}, second}, failed: both},
		{name: "another status", dumps: []dump{{place: inParser, isPartial: true}, second}, failed: both},
		{name: "a failure less", dumps: []dump{first, second}, failed: []report.FailedDump{damaged}},
		{name: "another failure", dumps: []dump{first, second}, failed: []report.FailedDump{damaged, damaged}},
	}
	for _, test := range tests {
		expect(t, "the same digest with "+test.name, digestOf(test.dumps, test.failed) == original, test.isSame)
	}
}

func TestATextThatMayShowMoreThanItsReportFails(t *testing.T) {
	crashed := report.Thread{ThreadHead: report.ThreadHead{Crashed: true}}
	waiting := report.Thread{}
	tests := []struct {
		name          string
		format        report.Format
		warning       report.WarningCode
		threads       []report.Thread
		otherFailures int
		want          []string
	}{
		{name: "one failure", format: report.ZOSText, threads: []report.Thread{crashed, waiting}},
		{name: "a harmless warning", format: report.ZOSText, warning: report.AmbiguousText, threads: []report.Thread{crashed}},
		{name: "an unread failure", format: report.ZOSText, warning: report.UnreadFailure, want: []string{"log: damaged"}},
		{name: "a limit", format: report.ZOSText, warning: report.LimitReached, want: []string{"log: limit"}},
		{name: "a limit in a core", format: report.ELF, warning: report.LimitReached},
		{name: "two failures, both signed", format: report.ZOSText, warning: report.SeveralReports, threads: []report.Thread{crashed, crashed}, otherFailures: 1},
		{name: "two failures, one signed", format: report.ZOSText, threads: []report.Thread{crashed, crashed}, want: []string{"log: damaged"}},
		{name: "several reports, one shown", format: report.ZOSText, warning: report.SeveralReports, threads: []report.Thread{crashed}, want: []string{"log: damaged"}},
		{name: "several reports, one of a failure", format: report.ZOSText, warning: report.SeveralReports, threads: []report.Thread{crashed, waiting}},
	}
	for _, test := range tests {
		r := &report.Report{Threads: test.threads, OtherFailures: make([]report.OtherFailure, test.otherFailures)}
		r.Dump.Format = test.format
		if test.warning != "" {
			r.Warnings = []report.Warning{{Code: test.warning}}
		}
		expectAll(t, test.name, failuresOf(unreadParts("log", r)), test.want)
	}
}

func TestEachDeathOfACommandNeedsADump(t *testing.T) {
	death := func(pid uint64, signal arch.Signal, message string) run.Death {
		return run.Death{PID: pid, Signal: signal, IfNoCore: report.Failure{Code: report.LostCore, Message: message}}
	}
	tests := []struct {
		name     string
		deaths   []run.Death
		problems []report.Failure
		ignored  []string
		// wantFailed and wantWarnings are messages.
		wantFailed, wantWarnings []string
	}{
		{name: "no death"},
		{name: "the process that dumped", deaths: []run.Death{death(7, "SIGSEGV", "lost")}},
		{name: "the process that dumped, which is ignored", deaths: []run.Death{death(7, "SIGSEGV", "lost")}, ignored: []string{"app"}},
		{name: "a shell's status for the dump's signal", deaths: []run.Death{death(0, "SIGSEGV", "lost")}},
		{
			name:       "a shell's status for another signal",
			deaths:     []run.Death{death(0, "SIGABRT", "lost")},
			wantFailed: []string{"lost"}, wantWarnings: []string{"lost"},
		},
		{
			name:       "a second process with the same signal",
			deaths:     []run.Death{death(7, "SIGSEGV", "first"), death(8, "SIGSEGV", "second")},
			wantFailed: []string{"second"}, wantWarnings: []string{"second"},
		},
		{
			name:       "a run that could not have seen a core",
			problems:   []report.Failure{{Code: report.CannotWatch, Message: "the limit is 0"}},
			wantFailed: []string{"the limit is 0"}, wantWarnings: []string{"the limit is 0"},
		},
		{
			name:       "a run that was stopped",
			problems:   []report.Failure{{Code: report.Interrupted, Message: "stopped"}},
			wantFailed: []string{"stopped"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			options := Options{FailOn: report.FailOnNew, Known: knownList(t, string(idA)), Ignored: test.ignored}
			b := batchOf(options, dump{path: "core", program: "app", pid: 7})
			b.accountForCommand(&run.Outcome{Deaths: test.deaths, Problems: test.problems})
			result := b.conclude()

			var failed, warnings []string
			for _, f := range result.Failed {
				failed = append(failed, f.Error.Message)
			}
			for _, warning := range result.Warnings {
				warnings = append(warnings, warning.Message)
			}
			expectAll(t, "the failures", failed, test.wantFailed)
			expectAll(t, "the warnings", warnings, test.wantWarnings)
			wantPassed := len(test.wantFailed) == 0
			expect(t, "passing", result.Gate.Passed, wantPassed)
			expect(t, "a later merge's passing", merged(t, options, jsonOf(t, result)).Gate.Passed, wantPassed)
		})
	}
}

func TestCommandReportsItsCoresAndItsEnding(t *testing.T) {
	writeTree(t, map[string]string{"core": jsonOf(t, dump{pid: 7}.report())})
	for _, keepSecrets := range []bool{false, true} {
		outcome := &run.Outcome{
			CommandRun: report.CommandRun{Command: []string{"deploy", "--token=hidden"}, ExitStatus: 139},
			Cores:      []string{"core"},
			Deaths:     []run.Death{{PID: 7}, {PID: 8, IfNoCore: report.Failure{Code: report.LostCore}}},
		}
		var options Options
		options.Crash.KeepSecrets = keepSecrets
		result, err := Command(outcome, options)
		check(t, err)
		expectAll(t, "the bugs", bugsOf(result), []string{"core"})
		expect(t, "the exit status", result.Run.ExitStatus, 139)
		expectAll(t, "the failures", failuresOf(result.Failed), []string{strings.Join(result.Run.Command, " ") + ": no-core"})
		expect(t, "showing the token", strings.Contains(jsonOf(t, result), "hidden"), keepSecrets)
	}

	_, err := Command(&run.Outcome{Cores: []string{"gone"}}, Options{})
	expectFailure(t, err, report.Unreadable, "gone cannot be opened")
}

func TestADumpThatOneShardCallsPartialMakesTheBatchPartial(t *testing.T) {
	whole, partial := dump{path: "core"}, dump{path: "core", isPartial: true}
	expect(t, "the whole one first", IsPartial(batchOf(Options{}, whole, partial).conclude()), true)
	expect(t, "the partial one first", IsPartial(batchOf(Options{}, partial, whole).conclude()), true)
}
