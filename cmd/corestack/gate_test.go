package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"corestack/internal/ebcdic"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

// passingShards saves a batch whose bugs are all known as three shards, and returns the arguments of their merge.
func passingShards(t *testing.T, extension string) (shards []string, merge []string) {
	dir, known := t.TempDir(), filepath.Join(t.TempDir(), "known")
	for i, args := range [][]string{
		{"triage", fixture.Path("m68k", "orders.core"), fixture.Path("sparc", "hook.core"), textPath("threads.txt")},
		{"triage", t.TempDir()},
		{"bt", fixture.Path("s390x", "cache.core")},
	} {
		shards = append(shards, fixture.Write(t, []byte(corestack(append(args, "--json")...).stdout), dir, fmt.Sprint("shard-", i, extension)))
	}
	merge = []string{"triage", dir, "--json", "--known", known, "--fail-on", "new"}
	corestack(append(merge, "--write-known")...)
	expect(t, "the merge of the whole shards", corestack(merge...).status, exitReport)
	return shards, merge
}

func spoil(random *rand.Rand, whole []byte) []byte {
	at := random.IntN(len(whole))
	end := min(len(whole), at+1+random.IntN(1<<random.IntN(12)))
	junk := make([]byte, end-at)
	for i := range junk {
		junk[i] = byte(random.IntN(256))
	}
	lines := bytes.SplitAfter(whole, []byte("\n"))
	line := random.IntN(len(lines))
	others := []string{"", "\n", "{}", "[]", "null", `{"message": "Not Found"}`, "sh: corestack: not found\n", "<html>502</html>"}
	ways := [][]byte{
		whole[:at],
		whole[at:],
		slices.Concat(whole[:at], whole[end:]),
		slices.Concat(whole[:at], junk, whole[end:]),
		slices.Concat(whole[:at], make([]byte, end-at), whole[end:]),
		slices.Concat(whole[:at], []byte{whole[at] ^ 1<<random.IntN(7)}, whole[at+1:]),
		slices.Concat(whole[:at], []byte("make: done\n"), whole[at:]),
		bytes.Join(slices.Delete(lines, line, min(len(lines), line+1+random.IntN(30))), nil),
		junk,
		make([]byte, len(whole)),
		[]byte(others[random.IntN(len(others))]),
	}
	return ways[random.IntN(len(ways))]
}

func TestASpoiledShardTripsTheGateOrChangesNothing(t *testing.T) {
	bugsOf := func(got result) string {
		var merged report.Triage
		expect(t, "reading the merge", json.Unmarshal([]byte(got.stdout), &merged), nil)
		var lines []string
		for _, g := range merged.Groups {
			lines = append(lines, fmt.Sprint(g.Count, g.Signature.ID, g.Known))
		}
		return strings.Join(lines, "\n")
	}
	for seed, extension := range []string{".json", ".out"} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		shards, merge := passingShards(t, extension)
		want, tripped := bugsOf(corestack(merge...)), 0
		for range 1000 {
			path := shards[random.IntN(len(shards))]
			whole := fixture.Read(t, path)
			spoiled := spoil(random, whole)
			fixture.Write(t, spoiled, path)
			if got := corestack(merge...); got.status == exitGate {
				tripped++
			} else if got.status != exitReport || bugsOf(got) != want {
				t.Fatalf("exit %d and the bugs\n%s\nfrom %s:\n%q", got.status, bugsOf(got), path, spoiled)
			}
			fixture.Write(t, whole, path)
		}
		expect(t, "that most of them trip it", tripped > 500, true)
	}
}

func TestAShardThatLostABugOrAFailureTripsTheGate(t *testing.T) {
	empty := fixture.Write(t, nil, t.TempDir(), "core")
	for _, key := range []string{"groups", "failed"} {
		var shard map[string]json.RawMessage
		expect(t, "reading it", json.Unmarshal([]byte(corestack("triage", "--json", empty, fixture.Path("m68k", "hook.core")).stdout), &shard), nil)
		shard[key] = json.RawMessage("[]")
		expectText(t, corestack("triage", fixture.Write(t, must(json.Marshal(shard)), t.TempDir(), "1")).stdout, "do not match its digest")
	}
}

func TestAShardThatWasOnlyRewrittenIsRead(t *testing.T) {
	shards, merge := passingShards(t, ".json")
	want := corestack(merge...)
	for _, path := range shards {
		// The keys come out sorted, and so schema_version follows the groups.
		var members map[string]json.RawMessage
		expect(t, "reading it", json.Unmarshal(fixture.Read(t, path), &members), nil)
		fixture.Write(t, fixture.Gzip(t, must(json.Marshal(members))), path)
	}
	expect(t, "the merge", corestack(merge...), want)
}

func TestAReleasedShardsWarningsAreFailures(t *testing.T) {
	for warning, want := range map[string]exitStatus{
		`"no-core", "message": "the command died of SIGSEGV and left no core"`:                  exitGate,
		`"timed-out", "message": "the command still ran after 1s"`:                              exitGate,
		`"core-settings", "message": "cores cannot be larger than the hard limit of 0 bytes"`:   exitGate,
		`"core-settings", "message": "cores cannot be larger than the hard limit of 9000000 b"`: exitReport,
	} {
		shard := `{"schema_version": 1, "groups": [], "skipped": [], "failed": [], "warnings": [{"code": ` + warning + `}]}`
		expect(t, warning, corestack("triage", textFile(t, shard), "--fail-on", "new").status, want)
	}
}

func archived(t *testing.T, name string, data []byte) (asTar, asZip []byte) {
	var tarred, zipped bytes.Buffer
	files := fstest.MapFS{"README": {Data: []byte("artifacts")}, name: {Data: data}}
	tw, zw := tar.NewWriter(&tarred), zip.NewWriter(&zipped)
	expect(t, "writing the archives", errors.Join(tw.AddFS(files), tw.Close(), zw.AddFS(files), zw.Close()), nil)
	return fixture.Gzip(t, tarred.Bytes()), zipped.Bytes()
}

func TestWhatMayBeADumpFailsAndTheRestIsSkipped(t *testing.T) {
	dump := string(fixture.Read(t, textPath("threads.txt")))
	coreTar, coreZip := archived(t, "out/first", fixture.Read(t, fixture.Path("m68k", "orders.core")))
	programTar, programZip := archived(t, "bin/core", fixture.Read(t, fixture.Path("m68k", "orders")))
	failing := map[string]string{
		"core.12.app": "", "core.app": "\x00\x00\x00\x00", "CEEDUMP.20260302.091407.50331": "", "cores.tgz": string(coreTar), "cores.zip": string(coreZip),
		"1.json": "", "heading.txt": dump[:300], "step.log": "IEF450I PAYRUN POST - ABEND=S0C4 U0000 REASON=00000004\n",
		"message.log": "CEE3207S The system detected a data exception.\n",
	}
	ordinary := map[string]string{
		"core.c": "int main;", "core.12.bt": "#0 main", "empty.log": "", "bin.tgz": string(programTar), "bin.zip": string(programZip),
		"package.json": "{}", "tsconfig.json": "{ // ours\n \"a\": 1, }", "lines.json": "{}\n{}\n", "osv.json": `{"schema_version": "1.6", "status": "ok"}`,
		"usb.log": "completion code=1 at offset +00000010\n", "job.log": "CEE3797I Language Environment has started.\n", "known": "v1:5953466084d3  abend(IGZ0035S)\n",
	}
	for files, want := range map[*map[string]string]exitStatus{&failing: exitGate, &ordinary: exitReport} {
		for name, text := range *files {
			dir := filepath.Dir(fixture.Write(t, []byte(text), t.TempDir(), name))
			expect(t, name, corestack("triage", dir, "--fail-on", "any").status, want)
		}
	}

	link := filepath.Join(t.TempDir(), "core.12")
	expect(t, "making a link", os.Symlink("gone", link), nil)
	expect(t, "a link to nothing", corestack("triage", filepath.Dir(link), "--fail-on", "any").status, exitGate)

	large := textFile(t, dump)
	expect(t, "padding a text", os.Truncate(large, 257<<20), nil)
	expect(t, "a text past the limit", triaged(t, large).Failed[0].Error.Code, report.OverLimit)
}

func TestAnArchiveIsSearchedAsItsMembersWouldBe(t *testing.T) {
	buildLog := bytes.Repeat([]byte("cc -c -O2 orders.c\n"), 30_000)
	failure := "IEF450I PAYRUN POST - ABEND=S0C4 U0000 REASON=00000004\n"
	jobLog := slices.Concat(buildLog, []byte(failure), buildLog)
	coreTar, coreZip := archived(t, "out/first", fixture.Read(t, fixture.Path("m68k", "orders.core")))
	logTar, _ := archived(t, "build.log", buildLog)
	nested := logTar
	for range 10 {
		nested, _ = archived(t, "more.tgz", nested)
	}
	_, emptyZip := archived(t, "empty", nil)
	countless := fixture.Tar(t, slices.Repeat([]fixture.Member{{Name: "empty.zip", Data: emptyZip}}, 5000)...)
	for name, test := range map[string]struct {
		member []byte
		want   exitStatus
	}{
		"job.log":       {member: jobLog, want: exitGate},
		"ebcdic.log":    {member: []byte(ebcdic.Eyecatcher(string(jobLog))), want: exitGate},
		"job.log.gz":    {member: fixture.Gzip(t, jobLog), want: exitGate},
		"results.tgz":   {member: coreTar, want: exitGate},
		"results.zip":   {member: coreZip, want: exitGate},
		"too-deep.tgz":  {member: nested, want: exitGate},
		"countless.tar": {member: countless, want: exitGate},
		"build.log":     {member: buildLog, want: exitReport},
		"build.log.gz":  {member: fixture.Gzip(t, buildLog), want: exitReport},
		"logs.tgz":      {member: logTar, want: exitReport},
		"cut.zip":       {member: coreZip[:20], want: exitReport},
	} {
		asTar, asZip := archived(t, name, test.member)
		for suffix, archive := range map[string][]byte{".tgz": asTar, ".zip": asZip} {
			dir := filepath.Dir(fixture.Write(t, archive, t.TempDir(), "artifacts"+suffix))
			expect(t, name+" in a "+suffix, corestack("triage", dir, "--fail-on", "any").status, test.want)
		}
	}
}

// gateAfter accepts one dump, and returns the gate's verdict on another, which must be the same by way of either kind of saved report.
func gateAfter(t *testing.T, accepted, other string) exitStatus {
	t.Helper()
	known := filepath.Join(t.TempDir(), "known")
	gate := func(path string, more ...string) exitStatus {
		return corestack(append([]string{"triage", path, "--known", known, "--fail-on", "new"}, more...)...).status
	}
	expect(t, "the gate on a new bug", gate(accepted, "--write-known"), exitGate)
	expect(t, "the gate on what was accepted", gate(accepted), exitReport)
	verdict := gate(other)
	for _, command := range []string{"bt", "triage"} {
		saved := corestack(command, other, "--json").stdout
		expect(t, "the gate on what "+command+" saved", gate(fixture.Write(t, []byte(saved), t.TempDir(), "1.json")), verdict)
	}
	return verdict
}

func TestNoFailureHidesBehindAKnownOneInAText(t *testing.T) {
	dump := string(fixture.Read(t, textPath("threads.txt")))
	symptoms := strings.ReplaceAll(string(fixture.Read(t, textPath("joblog.txt"))), "0C7", "0C4")
	for name, test := range map[string]struct {
		more string
		want exitStatus
	}{
		"the same again":         {more: dump, want: exitReport},
		"the end of its step":    {more: "IEF450I PAYRUN POST - ABEND=S000 U4039 REASON=00000000\n", want: exitReport},
		"another CEEDUMP":        {more: strings.ReplaceAll(dump, "Ledger::rate", "Ledger::fees"), want: exitGate},
		"the start of one":       {more: dump[:400], want: exitGate},
		"a message":              {more: locationMessage, want: exitGate},
		"a message, cut":         {more: locationMessage[:90], want: exitGate},
		"another step's abend":   {more: "IEF450I PAYRUN SORT - ABEND=S806 U0000 REASON=00000004\n", want: exitGate},
		"two more symptom dumps": {more: symptoms + strings.ReplaceAll(symptoms, "A1900C3A", "A1900D00"), want: exitGate},
	} {
		expect(t, name, gateAfter(t, textPath("threads.txt"), textFile(t, dump+test.more)), test.want)
	}
	both := textFile(t, dump+strings.ReplaceAll(dump, "Ledger::rate", "Ledger::fees"))
	expect(t, "the number of bugs", len(triaged(t, both).Groups), 2)
	expect(t, "both, once accepted", gateAfter(t, both, both), exitReport)
}

func TestACutCEEDUMPTripsTheGate(t *testing.T) {
	lines := strings.SplitAfter(strings.TrimSpace(string(fixture.Read(t, textPath("threads.txt")))), "\n")
	for count := 1; count < len(lines); count++ {
		cut := textFile(t, strings.Join(lines[:count], ""))
		expect(t, fmt.Sprint(count, " lines"), gateAfter(t, textPath("threads.txt"), cut), exitGate)
		got := corestack("bt", "--strict", cut)
		if got.status == exitReport || strings.Contains(got.stdout, "nothing had failed") {
			t.Errorf("%d lines: exit %d: %s", count, got.status, got.stdout)
		}
	}
}

func TestACutTextIsPartialThoughItsMessageIsWhole(t *testing.T) {
	const message = ` CEE3204S The system detected a protection exception (System Completion Code=0C4).
          From compile unit ledger.C at entry point Ledger::rate(const Tariff&, long) at statement 214 at compile unit offset +000004B4
          at entry offset +0000005C at address 21A014B4.
`
	whole := message + string(fixture.Read(t, textPath("threads.txt")))
	expect(t, "whole", backtrace(t, textFile(t, whole)).Status, report.Complete)
	cut, _, _ := strings.Cut(whole, "Storage dump near condition")
	expect(t, "cut", backtrace(t, textFile(t, cut)).Status, report.Partial)
}

func TestWriteKnownKeepsOtherWritersLines(t *testing.T) {
	known := fixture.Write(t, []byte("# ours\n"), t.TempDir(), "known")
	var writers sync.WaitGroup
	for _, program := range []string{"orders", "hook", "recursion", "cache", "threads", "orders"} {
		writers.Go(func() { corestack("triage", fixture.Path("m68k", program+".core"), "--known", known, "--write-known") })
	}
	writers.Wait()
	text := string(fixture.Read(t, known))
	expect(t, "the bugs in "+text, strings.Count(text, "\nv1:"), 5)
	expect(t, "the comment", strings.HasPrefix(text, "# ours\n"), true)
}

func TestJUnitFollowsTheGate(t *testing.T) {
	type outcome struct {
		Text string `xml:",chardata"`
	}
	var suite struct {
		Cases []struct {
			Name    string   `xml:"name,attr"`
			Failure *outcome `xml:"failure"`
			Error   *outcome `xml:"error"`
		} `xml:"testsuite>testcase"`
	}
	shard := `{"schema_version": 1, "groups": [], "skipped": [], "warnings": [], "failed": [
		{"path": "core", "error": {"code": "damaged", "message": "cut"}}, {"path": "core", "error": {"code": "limit", "message": "large"}}]}`
	got := corestack("triage", fixture.Path("m68k", "orders.core"), textFile(t, shard), "--known", textFile(t, ordersID), "--fail-on", "any", "--format", "junit")
	expect(t, "reading it", xml.Unmarshal([]byte(got.stdout), &suite), nil)
	expectText(t, suite.Cases[2].Failure.Text, "/srv/app/orders", "src/orders.c:10")
	expect(t, "the errors", fmt.Sprintln(suite.Cases[0].Name, *suite.Cases[0].Error, suite.Cases[1].Name, *suite.Cases[1].Error), "core {core: cut} core (2) {core: large}\n")
}

func TestBriefListsWhereAndWhichTest(t *testing.T) {
	core := fixture.Path("m68k", "orders.core")
	const indent = "              "
	want := "1 bug in 1 dump: 1 new, 0 known\n    1  new    " + ordersID + "  " + ordersText + "\n" + indent + "in orders at src/orders.c:10\n" + indent + "$ /srv/app/orders\n"
	expect(t, "the list", corestack("triage", core, "--brief").stdout, want)
	for _, format := range []string{"markdown", "junit", "html"} {
		text := corestack("triage", core, "--brief", "--format", format).stdout
		expectText(t, text, "/srv/app/orders", "src/orders.c:10")
		expect(t, "a stack in "+format, strings.Contains(text, "outermost"), false)
	}
}
