package triage

import (
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
)

func TestDumpsAreGroupedByIDAndPlace(t *testing.T) {
	tests := []struct {
		name  string
		dumps []dump
		want  []string
	}{
		{
			name:  "one id at one place",
			dumps: []dump{{path: "a", place: inParser}, {path: "b", place: inParser}},
			want:  []string{"a b"},
		},
		{
			name:  "two ids at one place",
			dumps: []dump{{path: "a", place: inParser}, {path: "b", id: idB, place: inParser}},
			want:  []string{"a", "b"},
		},
		{
			name:  "two files",
			dumps: []dump{{path: "a", place: inMailer}, {path: "b", place: inParser}},
			want:  []string{"a", "b"},
		},
		{
			name:  "two overloads",
			dumps: []dump{{path: "a", place: inParser}, {path: "b", place: report.Place{File: "parser.c", Parameters: "(long)"}}},
			want:  []string{"a", "b"},
		},
		{
			name:  "a statement at one offset, and another offset",
			dumps: []dump{{path: "a", place: report.Place{Offset: "0x7a0"}}, {path: "b", place: report.Place{Statement: "214", Offset: "0x3a0"}}},
			want:  []string{"a", "b"},
		},
		{
			name:  "two builds",
			dumps: []dump{{path: "a", place: report.Place{Build: "01"}}, {path: "b", place: report.Place{Build: "02"}}},
			want:  []string{"a", "b"},
		},
		{
			name: "two sets of callers in one build",
			dumps: []dump{
				{path: "a", place: report.Place{Build: "01", Callers: "11"}},
				{path: "b", place: report.Place{Build: "01", Callers: "22"}},
			},
			want: []string{"a", "b"},
		},
		{
			name: "one statement at two offsets",
			dumps: []dump{
				{path: "a", place: report.Place{Statement: "214", Offset: "0x3a0"}},
				{path: "b", place: report.Place{Statement: "214", Offset: "0x3b8"}},
			},
			want: []string{"a b"},
		},
		{
			name:  "two offsets with no statement",
			dumps: []dump{{path: "a", place: report.Place{Offset: "0x3a0"}}, {path: "b", place: report.Place{Offset: "0x3b8"}}},
			want:  []string{"a", "b"},
		},
		{
			name:  "no place joins the only bug of its id",
			dumps: []dump{{path: "a"}, {path: "b", place: inParser}},
			want:  []string{"a b"},
		},
		{
			name:  "no place joins no bug of another id",
			dumps: []dump{{path: "a", place: inParser}, {path: "b", id: idB}},
			want:  []string{"a", "b"},
		},
		{
			name:  "no place stays apart where two bugs fit",
			dumps: []dump{{path: "a", place: inMailer}, {path: "b", place: inParser}, {path: "c"}},
			want:  []string{"a", "b", "c"},
		},
		{
			name:  "a file alone joins the bug in that file",
			dumps: []dump{{path: "a", place: inMailer}, {path: "b", place: inParser}, {path: "c", place: report.Place{File: "parser.c"}}},
			want:  []string{"b c", "a"},
		},
		{
			name:  "a file alone joins no bug in another file",
			dumps: []dump{{path: "a", place: inMailer}, {path: "b", place: report.Place{File: "parser.c"}}},
			want:  []string{"a", "b"},
		},
		{
			name: "a bug takes only one of two places that differ from each other",
			dumps: []dump{
				{path: "a", place: inParser},
				{path: "b", place: report.Place{SymbolParameters: "(int)"}},
				{path: "c", place: report.Place{SymbolParameters: "(void*)"}},
			},
			want: []string{"a b", "c"},
		},
		{
			name:  "the commonest bug comes first",
			dumps: []dump{{path: "a"}, {path: "b", id: idB}, {path: "c", id: idC}, {path: "d", id: idC}},
			want:  []string{"c d", "a", "b"},
		},
		{
			name:  "a dump that is listed twice counts once",
			dumps: []dump{{path: "core", pid: 7}, {path: "core", pid: 7}},
			want:  []string{"core"},
		},
		{
			name:  "two processes' dumps of one name count twice",
			dumps: []dump{{path: "core", pid: 7}, {path: "core", pid: 8}},
			want:  []string{"core core"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			for order := range permutations(test.dumps) {
				expectAll(t, "the bugs", bugsOf(batchOf(Options{}, order...).conclude()), test.want)
			}
		})
	}
}

func TestAGroupShowsItsMostTellingReport(t *testing.T) {
	tests := []struct {
		name  string
		dumps []dump
		want  string
	}{
		{name: "the first by name", dumps: []dump{{path: "a"}, {path: "b"}}, want: "a"},
		{name: "a complete one", dumps: []dump{{path: "a", isPartial: true}, {path: "b"}}, want: "b"},
		{name: "a strong one, though partial", dumps: []dump{{path: "a", isWeak: true}, {path: "b", isPartial: true}}, want: "b"},
		{name: "one that has a place", dumps: []dump{{path: "a"}, {path: "b", place: inParser}}, want: "b"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			wanted := test.dumps[slices.IndexFunc(test.dumps, func(d dump) bool { return d.path == test.want })]
			for order := range permutations(test.dumps) {
				g := batchOf(Options{}, order...).conclude().Groups[0]
				expect(t, "the example", g.Example, test.want)
				expect(t, "the report", jsonOf(t, g.Report), jsonOf(t, wanted.report()))
			}
		})
	}
}

func TestAGroupCountsItsDumpsAndCPUs(t *testing.T) {
	dumps := []dump{{path: "a", cpu: "sparc"}, {path: "b", cpu: "m68k"}, {path: "c", cpu: "sparc"}, {path: "text"}}
	g := batchOf(Options{}, dumps...).conclude().Groups[0]
	expect(t, "the count", g.Count, 4)
	expectAll(t, "the CPUs", g.CPUs, []arch.Name{"m68k", "sparc"})
}

func TestIgnoredProgramsAreSkipped(t *testing.T) {
	dumps := []dump{{path: "a", program: "/tests/death_test"}, {path: "b", program: "/srv/app"}}
	tests := []struct {
		name        string
		patterns    []string
		wantBugs    []string
		wantSkipped []string
	}{
		{name: "by name", patterns: []string{"death_*"}, wantBugs: []string{"b"}, wantSkipped: []string{"a"}},
		{name: "by path", patterns: []string{"/srv/*"}, wantBugs: []string{"a"}, wantSkipped: []string{"b"}},
		{name: "by either pattern", patterns: []string{"app", "death_test"}, wantSkipped: []string{"a", "b"}},
		{name: "not by a part of the name", patterns: []string{"death"}, wantBugs: []string{"a b"}},
		{name: "not by a directory", patterns: []string{"tests"}, wantBugs: []string{"a b"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			result := batchOf(Options{Ignored: test.patterns}, dumps...).conclude()
			expectAll(t, "the bugs", bugsOf(result), test.wantBugs)
			expectAll(t, "the skipped", skippedOf(result), test.wantSkipped)
		})
	}
}

func TestAMalformedPatternIsRefused(t *testing.T) {
	check(t, CheckPattern("test_[a-z]*"))
	if CheckPattern("test_[a-") == nil {
		t.Error("a pattern with an open bracket is taken")
	}
}

func TestSecretsAreKeptOnlyOnRequest(t *testing.T) {
	for _, keepSecrets := range []bool{false, true} {
		r := dump{}.report()
		r.Dump.Command = "app --token=in-command --case=refund"
		r.Crash.Source = &report.Source{Lines: []string{`password = "in-source";`}}
		r.Threads[0].Frames = []*report.Frame{
			{Function: "check", Particulars: &report.Particulars{Arguments: []report.Variable{{Name: "key", Value: "in-argument"}}}},
			{Function: "main", Particulars: &report.Particulars{Explanation: "by its CFI", Locals: []report.Variable{{Name: "key", Value: "in-local"}}}},
		}
		var options Options
		options.Crash.KeepSecrets = keepSecrets
		b := newBatch(options)
		addTo(b, "core", r)

		text := jsonOf(t, b.conclude())
		for _, secret := range []string{"in-command", "in-source", "in-argument", "in-local"} {
			expect(t, "showing "+secret, strings.Contains(text, secret), keepSecrets)
		}
		for _, harmless := range []string{"--case=refund", "by its CFI"} {
			expect(t, "showing "+harmless, strings.Contains(text, harmless), true)
		}
	}
}

func TestAlikeFramesBecomeOnePointer(t *testing.T) {
	r := dump{}.report()
	frames := []*report.Frame{{Function: "parse", Line: 3}, {Function: "parse", Line: 9}, {Function: "parse", Line: 3}}
	r.Threads[0].Frames = frames
	shareFrames(r)
	expect(t, "sharing the alike", frames[0] == frames[2], true)
	expect(t, "the line of the other", frames[1].Line, 9)
}
