package triage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

const (
	aInParser = `v1:aaaaaaaaaaaa  place={"file":"parser.c","parameters":"(int)"}  in the parser`
	aInMailer = `v1:aaaaaaaaaaaa  place={"file":"mailer.c","parameters":"(int)"}  in the mailer # ticket 7`
	bAnywhere = `v1:bbbbbbbbbbbb  anywhere`
)

func textsOf(bugs []report.UnseenBug) (texts []string) {
	for _, bug := range bugs {
		texts = append(texts, bug.Text)
	}
	return texts
}

func TestNotSeenGoesByIDAndPlace(t *testing.T) {
	known := knownList(t, "# ours", aInParser, aInMailer, bAnywhere, bAnywhere)
	tests := []struct {
		name string
		dump dump
		want []string
	}{
		{name: "one place", dump: dump{place: inParser}, want: []string{"in the mailer # ticket 7", "anywhere"}},
		{name: "an unknown place may be either", dump: dump{}, want: []string{"anywhere"}},
		{name: "a line with no place", dump: dump{id: idB, place: inMailer}, want: []string{"in the parser", "in the mailer # ticket 7"}},
		{name: "a new place", dump: dump{place: report.Place{File: "other.c"}}, want: []string{"in the parser", "in the mailer # ticket 7", "anywhere"}},
	}
	for _, test := range tests {
		expectAll(t, test.name, textsOf(batchOf(Options{Known: known}, test.dump).conclude().NotSeen), test.want)
	}
	expect(t, "the JSON has the field with no list", strings.Contains(jsonOf(t, batchOf(Options{}).conclude()), "not_seen"), false)
	expect(t, "the JSON has it when all were seen", strings.Contains(jsonOf(t, batchOf(Options{Known: knownList(t)}).conclude()), `"not_seen":[]`), true)
}

func listAt(t *testing.T, path string) *Known {
	t.Helper()
	known, err := ReadKnown(path, false)
	check(t, err)
	return known
}

func TestPruneKeepsAllElse(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		list := func(lines ...string) string { return "\ufeff" + strings.Join(lines, lineEnd) + lineEnd }
		path := fixture.Write(t, []byte(list("# ours", aInMailer, "", aInParser, "# more", bAnywhere, bAnywhere)), t.TempDir(), "known")
		link := path + ".link"
		check(t, os.Symlink(path, link))
		known := listAt(t, link)
		result := batchOf(Options{Known: known}, dump{place: inParser}).conclude()

		check(t, listAt(t, link).Write(batchOf(Options{}, dump{id: idC}).conclude()))
		check(t, known.Prune(result))
		rest, isKept := strings.CutPrefix(strings.TrimPrefix(string(fixture.Read(t, path)), "\ufeff"), list("# ours", "", aInParser, "# more")[len("\ufeff"):])
		expect(t, "the other lines are kept", isKept, true)
		expect(t, "the line that came meanwhile", strings.TrimSpace(rest), "v1:cccccccccccc  null-dereference | check")
		expect(t, "the marks", result.NotSeen[0].Pruned && result.NotSeen[1].Pruned, true)
	}
}

func TestPruneNeedsABatchThatShowsAbsence(t *testing.T) {
	shard := func(run report.CommandRun, dumps ...dump) string {
		result := batchOf(Options{}, dumps...).conclude()
		result.Run = &run
		return jsonOf(t, result)
	}
	other := jsonOf(t, dump{}.report())
	tests := []struct {
		name     string
		files    map[string]string
		isPruned bool
	}{
		{name: "another bug", files: map[string]string{"a.json": other}, isPruned: true},
		{name: "a clean run", files: map[string]string{"a.json": shard(report.CommandRun{})}, isPruned: true},
		{name: "a run that crashed", files: map[string]string{"a.json": shard(report.CommandRun{ExitStatus: 139}, dump{})}, isPruned: true},
		{name: "the bug in another shard", files: map[string]string{"a.json": other, "b.json": shard(report.CommandRun{}, dump{id: idB})}},
		{name: "nothing", files: map[string]string{"notes.txt": "no dumps"}},
		{name: "an empty core", files: map[string]string{"a.json": other, "core": ""}},
		{name: "a cut shard", files: map[string]string{"a.json": other, "b.json": other[:len(other)/2]}},
		{name: "a weak signature", files: map[string]string{"a.json": jsonOf(t, dump{isWeak: true}.report())}},
		{name: "a stripped build", files: map[string]string{"a.json": jsonOf(t, dump{place: report.Place{Build: "12ab"}}.report())}},
		{name: "a build that broke", files: map[string]string{"a.json": other, "b.json": shard(report.CommandRun{ExitStatus: 2})}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			path := fixture.Write(t, []byte(bAnywhere), t.TempDir(), "known")
			writeTree(t, test.files)
			// A merge of the merge must come to the same.
			fixture.Write(t, []byte(jsonOf(t, triaged(t, Options{}, "."))), filepath.Dir(path), "merged.json")
			inputs := []string{"."}
			if test.name != "nothing" {
				inputs = append(inputs, filepath.Join(filepath.Dir(path), "merged.json"))
			}
			for _, input := range inputs {
				known := listAt(t, fixture.Write(t, []byte(bAnywhere), path))
				check(t, known.Prune(triaged(t, Options{Known: known}, input)))
				expect(t, input+" prunes", len(fixture.Read(t, path)) == 0, test.isPruned)
			}
		})
	}
}

// A job that waits for the lock must not add its line to a file that has been replaced.
func TestPruningLosesNoLineOfAnotherJob(t *testing.T) {
	const jobs = 40
	id := func(prefix string, job int) report.SignatureID {
		return report.SignatureID(fmt.Sprintf("v1:%s%011d", prefix, job))
	}
	var old string
	for job := range jobs {
		old += string(id("a", job)) + "\n"
	}
	path := fixture.Write(t, []byte(old), t.TempDir(), "known")
	known := listAt(t, path)
	errs := make([]error, 2*jobs)
	var all sync.WaitGroup
	for job := range jobs {
		all.Go(func() { errs[job] = known.Write(batchOf(Options{}, dump{id: id("b", job)}).conclude()) })
		all.Go(func() {
			errs[jobs+job] = known.Prune(&report.Triage{Leftovers: report.Leftovers{NotSeen: []report.UnseenBug{{ID: id("a", job)}}}})
		})
	}
	all.Wait()
	for _, err := range errs {
		check(t, err)
	}
	text := string(fixture.Read(t, path))
	expect(t, "the old lines", strings.Count(text, "v1:a"), 0)
	expect(t, "the new lines", strings.Count(text, "v1:b"), jobs)
}
