package triage

import (
	"strings"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// editedReport returns the JSON of a report after an edit.
func editedReport(t *testing.T, edit func(*report.Report)) string {
	t.Helper()
	r := dump{}.report()
	edit(r)
	return jsonOf(t, r)
}

// editedShard returns the JSON of a batch of one dump, called "core", after an edit. Its digest is from before the edit.
func editedShard(t *testing.T, edit func(*report.Triage)) string {
	t.Helper()
	shard := batchOf(Options{}, dump{path: "core"}).conclude()
	edit(shard)
	return jsonOf(t, shard)
}

func TestSavedReportsAreToldByTheirContent(t *testing.T) {
	single := jsonOf(t, dump{}.report())
	shard := shardOf(t, dump{path: "core"})
	// The search for marks reads 64 KiB at a time.
	const toEndOfFirstPiece = 64<<10 - len(`{"schema`)
	tests := []struct {
		name, text string
		wantBugs   []string
		wantFailed []string
	}{
		{name: "a report", text: single, wantBugs: []string{"file"}},
		{name: "a batch", text: shard, wantBugs: []string{"core"}},
		{name: "a batch with no bug", text: shardOf(t)},
		{name: "a compressed batch", text: string(fixture.Gzip(t, []byte(shard))), wantBugs: []string{"core"}},
		{name: "a batch in UTF-16", text: inUTF16(t, shard), wantBugs: []string{"core"}},
		{name: "a batch far into the file", text: strings.Repeat(" ", toEndOfFirstPiece) + shard, wantBugs: []string{"core"}},
		{name: "several in a row", text: single + "\n" + shard + single, wantBugs: []string{"core file file#3"}},
		{name: "a report of no crash", text: editedReport(t, func(r *report.Report) { r.Crash = nil }), wantBugs: []string{"file"}},
		{
			name:       "the error that bt saved",
			text:       `{"schema_version": 1, "status": "failed", "error": {"code": "not-a-dump", "message": "core is empty"}}`,
			wantFailed: []string{"file: not-a-dump"},
		},
		{
			name:       "a later schema",
			text:       editedShard(t, func(s *report.Triage) { s.SchemaVersion++ }),
			wantFailed: []string{"file: unsupported"},
		},
		{name: "a cut one after a whole one", text: shard + shard[:40], wantBugs: []string{"core"}, wantFailed: []string{"file#2: damaged"}},
		{name: "other JSON between two", text: shard + "{}" + single, wantBugs: []string{"core file#3"}, wantFailed: []string{"file#2: damaged"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			writeTree(t, map[string]string{"file": test.text})
			result := triaged(t, Options{}, ".")
			expectAll(t, "the bugs", bugsOf(result), test.wantBugs)
			expectAll(t, "the failures", failuresOf(result.Failed), test.wantFailed)
			expectAll(t, "the skipped", skippedOf(result), nil)
		})
	}
}

func TestASavedReportThatIsNotWholeFails(t *testing.T) {
	shard := shardOf(t, dump{path: "core"})
	compressed := fixture.Gzip(t, []byte(shard))
	const gzipTrailerSize = 8
	tests := []struct{ name, text string }{
		{name: "cut before its signature", text: shard[:len(`{"schema_version":1,`)]},
		{name: "cut by one byte", text: shard[:len(shard)-1]},
		{name: "its start is lost", text: shard[len(`{"schema_version":1,`):]},
		{name: "its compressor's trailer is lost", text: string(compressed[:len(compressed)-gzipTrailerSize])},
		{name: "a log precedes a batch with no bug", text: "make: done\n" + shardOf(t)},
		{name: "no version", text: editedShard(t, func(s *report.Triage) { s.SchemaVersion = 0 })},
		{name: "no list of failures", text: editedShard(t, func(s *report.Triage) { s.Failed = nil })},
		{name: "a group with no report", text: editedShard(t, func(s *report.Triage) { s.Groups[0].Report = nil })},
		{name: "a group with another bug's report", text: editedShard(t, func(s *report.Triage) { s.Groups[0].Report.Signature.ID = idB })},
		{name: "a group with no members", text: editedShard(t, func(s *report.Triage) { s.Groups[0].Members = nil })},
		{name: "an edited place", text: editedShard(t, func(s *report.Triage) { s.Groups[0].Members[0].Place = inParser })},
		{name: "no signature", text: editedReport(t, func(r *report.Report) { r.Signature = nil })},
		{name: "a malformed id", text: editedReport(t, func(r *report.Report) { r.Signature.ID = "v1:a" })},
		{name: "a negative frame to blame", text: editedReport(t, func(r *report.Report) { r.Crash.Frame = new(-1) })},
		{name: "a negative original frame", text: editedReport(t, func(r *report.Report) { r.Crash.Original = &report.Original{Frame: new(-1)} })},
		{name: "an unsigned second failure", text: editedReport(t, func(r *report.Report) { r.OtherFailures = []report.OtherFailure{{}} })},
		{name: "a null frame", text: editedReport(t, func(r *report.Report) { r.Threads[0].Frames[0] = nil })},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			writeTree(t, map[string]string{"file": test.text})
			result := triaged(t, Options{FailOn: report.FailOnNew, Known: knownList(t, string(idA))}, ".")
			expectAll(t, "the failures", failuresOf(result.Failed), []string{"file: damaged"})
			expect(t, "passing", result.Gate.Passed, false)
		})
	}
}

// The first release saved no digest, and only warned of what it could not account for.
func TestABatchOfTheFirstRelease(t *testing.T) {
	tests := []struct {
		name string
		edit func(*report.Triage)
		want []string
	}{
		{name: "a bug", edit: func(*report.Triage) {}},
		{
			name: "a timeout that left a dump",
			edit: func(s *report.Triage) { s.Warnings = []report.Warning{{Code: report.TimedOut}} },
		},
		{
			name: "a lost core beside a bug",
			edit: func(s *report.Triage) { s.Warnings = []report.Warning{{Code: report.NoCore}} },
			want: []string{"shard: no-core"},
		},
		{
			name: "a pattern that hands cores to a program",
			edit: func(s *report.Triage) { s.Warnings = []report.Warning{report.CoreSettings.Warn("cores go to apport")} },
			want: []string{"shard: core-settings"},
		},
		{
			name: "a text with a second failure",
			edit: func(s *report.Triage) {
				r := s.Groups[0].Report
				r.Dump.Format = report.ZOSText
				r.Threads = append(r.Threads, r.Threads[0])
			},
			want: []string{"core: damaged"},
		},
	}
	for _, test := range tests {
		shard := editedShard(t, func(s *report.Triage) {
			s.Digest = ""
			test.edit(s)
		})
		expectAll(t, test.name, failuresOf(merged(t, Options{}, shard).Failed), test.want)
	}
}
