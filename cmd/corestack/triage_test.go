package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"corestack/internal/report"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

// The ids are the first twelve digits that sha256sum gives for the texts.
const (
	ordersID, ordersText       = "v1:5953466084d3", "null-dereference | discount_of | net_price | price_order"
	hookID, hookText           = "v1:9f53fb9ac0a6", "bad-call | run_hook | save_document"
	recursionID, recursionText = "v1:ffff3f8c0e9d", "stack-overflow | parse_item | parse_list"
)

func triaged(t *testing.T, args ...string) *report.Triage {
	t.Helper()
	got := corestack(append([]string{"triage", "--json"}, args...)...)
	var result report.Triage
	if err := json.Unmarshal([]byte(got.stdout), &result); err != nil || got.status != exitReport || got.stderr != "" {
		t.Fatalf("triage %q: %v, exit %d: %s", args, err, got.status, got.stderr)
	}
	return &result
}

func bugs(result *report.Triage) (lines []string) {
	for _, g := range result.Groups {
		lines = append(lines, fmt.Sprint(g.Count, " ", g.Signature.ID, " ", g.Signature.Text))
	}
	return lines
}

// artifacts holds the cores of three bugs on every CPU, under names that say nothing.
func artifacts(t *testing.T) (dir string) {
	dir = t.TempDir()
	for i, abi := range guest.ABIs {
		for j, program := range []string{"orders", "hook", "recursion"} {
			data := fixture.Read(t, fixture.Path(abi.Arch, program+".core"))
			if i%2 == 0 {
				data = fixture.Gzip(t, data)
			}
			fixture.Write(t, data, dir, fmt.Sprint("job", i%3), fmt.Sprint("file", i, j))
		}
	}
	return dir
}

func TestTriageGroupsAcrossCPUs(t *testing.T) {
	result := triaged(t, artifacts(t), "-s", fixture.Path())
	expectAll(t, "the bugs", bugs(result), []string{"9 " + ordersID + " " + ordersText, "9 " + hookID + " " + hookText, "9 " + recursionID + " " + recursionText})
	expect(t, "the CPUs of the first", len(result.Groups[0].CPUs), len(guest.ABIs))
	expect(t, "the overflow that gave no pc", backtrace(t, fixture.Path("sparc64", "unprobed.core")).Signature.ID, recursionID)
	expectText(t, corestack("bt", "--explain", fixture.Path("m68k", "hook.core")).stdout, "Signature "+hookID+"  "+hookText, "run_hook: taken", "main: left out")
}

func TestShardsAddUpToOneRun(t *testing.T) {
	dir, shards := artifacts(t), t.TempDir()
	fixture.Write(t, []byte("\x7fELF"), dir, "job0", "cut")
	fixture.Write(t, []byte("all tests passed"), dir, "job1", "log")
	fixture.Write(t, fixture.Read(t, zosPath("recursion")), dir, "job2", "sysmdump")
	for i, jobs := range [][]string{{"job2"}, {"job1", "job0"}, {"job1"}} {
		args := []string{"triage", "--json", "-s", fixture.Path()}
		for _, job := range jobs {
			args = append(args, filepath.Join(dir, job))
		}
		saved := corestack(args...).stdout
		if i == 0 { // as PowerShell saves it
			saved, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(saved, "\n", "\r\n"))
		}
		fixture.Write(t, []byte(saved), shards, fmt.Sprint(i))
	}
	for _, format := range []string{"json", "text", "html"} {
		expect(t, "the merged "+format, corestack("triage", shards, "--format", format), corestack("triage", dir, "-s", fixture.Path(), "--format", format))
	}
}

func TestTriageOfAnUntidyTree(t *testing.T) {
	dir, core := t.TempDir(), fixture.Read(t, fixture.Path("s390x", "orders.core"))
	expect(t, "an empty directory", corestack("triage", dir, "--fail-on", "any", "--strict"), result{stdout: "No dumps found\n"})
	saved := corestack("bt", "--json", fixture.Path("m68k", "orders.core")).stdout
	for name, data := range map[string]string{
		"whole": string(core), "orders": string(fixture.Read(t, fixture.Path("s390x", "orders"))), "saved": saved, "package.json": `{"dump": 1}`,
		"cut": string(core[:100]), "core.77": "", "half.json": saved[:len(saved)/2], "newer.json": strings.Replace(saved, `"schema_version": 1`, `"schema_version": 2`, 1),
		"noisy.json": "testing\n" + saved, "hollow.json": strings.Replace(saved, `"frames":[`, `"frames":[null,`, 1),
	} {
		fixture.Write(t, []byte(data), dir, name)
	}
	for link, target := range map[string]string{"loop": "loop", "up": ".", "twin": "whole", "device": os.DevNull} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := guest.Command(dir, "mkfifo", "core"); err != nil {
		t.Fatal(err)
	}
	got := triaged(t, dir, filepath.Join(dir, "whole"))
	expectAll(t, "the bugs", bugs(got), []string{"2 " + ordersID + " " + ordersText})
	var failed, skipped []string
	for _, f := range got.Failed {
		failed = append(failed, filepath.Base(f.Path))
	}
	for _, s := range got.Skipped {
		skipped = append(skipped, filepath.Base(s.Path))
	}
	expectAll(t, "the failed", failed, []string{"core.77", "cut", "half.json", "hollow.json", "newer.json", "noisy.json"})
	expectAll(t, "the skipped", skipped, []string{"core", "device", "loop", "orders", "package.json", "twin", "up"})
	expect(t, "the status with --strict", corestack("triage", dir, "--strict").status, exitPartial)
	expect(t, "the status for a mistyped path", corestack("triage", dir+"x").status, exitNoReport)

	parts := triaged(t, zosPath("multi-part.X001"), zosPath("multi-part.X002"), zosPath("multi-part.X003"))
	expect(t, "a dump in parts", fmt.Sprint(len(parts.Groups), parts.Groups[0].Count, len(parts.Skipped), len(parts.Failed)), "1 1 2 0")
}

func TestTheGate(t *testing.T) {
	orders, hook, known := fixture.Path("sparc", "orders.core"), fixture.Path("m68k", "hook.core"), filepath.Join(t.TempDir(), "known")
	status := func(args ...string) exitStatus {
		return corestack(append([]string{"triage", "--known", known}, args...)...).status
	}
	expect(t, "a list that is missing", status(orders), exitNoReport)
	expect(t, "starting one", status(orders, "--write-known"), exitReport)
	expect(t, "a known bug", status(orders, "--fail-on", "new"), exitReport)
	expect(t, "any bug", status(orders, "--fail-on", "any"), exitGate)
	expect(t, "a new bug", status(orders, hook, "--fail-on", "new"), exitGate)
	expect(t, "an expected crash", status(orders, hook, "--fail-on", "new", "--ignore-program", "ho*"), exitReport)
	expect(t, "a damaged dump", status(orders, fixture.Write(t, nil, t.TempDir(), "core"), "--fail-on", "new"), exitGate)

	kept := "\ufeff# ours\r\n\r\n  " + ordersID + "# see the ticket"
	fixture.Write(t, []byte(kept), known)
	expect(t, "adding to it", status(orders, hook, "--write-known"), exitReport)
	expect(t, "the list", string(fixture.Read(t, known)), kept+"\r\n"+hookID+`  place={"file":"hook.c","parameters":"(plugin const*, int)"}  `+hookText+"\r\n")

	// Away from its program, a core has no names.
	nameless := fixture.Write(t, fixture.Read(t, orders), t.TempDir(), "core")
	fixture.Write(t, []byte(backtrace(t, nameless).Signature.ID), known)
	expect(t, "a weak signature that is listed", status(nameless, "--fail-on", "new"), exitGate)

	malformed := ordersID + "\n<<<<<<< HEAD\n"
	got := corestack("triage", hook, "--known", fixture.Write(t, []byte(malformed), known), "--write-known")
	expect(t, "a malformed list", got.status, exitNoReport)
	expectText(t, got.stderr, known+":2")
	expect(t, "that list", string(fixture.Read(t, known)), malformed)
}

// savedAs writes the report of orders.core as that of another bug.
func savedAs(t *testing.T, dir string, number int, edit func(*report.Report)) {
	r := backtrace(t, fixture.Path("x86-64", "orders.core"))
	r.Signature.ID = report.SignatureID(fmt.Sprintf("v1:%012x", number))
	edit(r)
	text, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	fixture.Write(t, text, dir, fmt.Sprint(number))
}

func TestRelatedGroups(t *testing.T) {
	dir := t.TempDir()
	for i, frames := range []string{"a b c", "b c d", "x y c", "a b c"} {
		savedAs(t, dir, i, func(r *report.Report) {
			if r.Signature.Frames = strings.Fields(frames); i == 3 {
				r.Crash.Kind = report.Abort
			}
		})
	}
	var related []string
	for _, g := range triaged(t, dir).Groups {
		related = append(related, fmt.Sprint(g.Related))
	}
	expectAll(t, "the related", related, []string{"[v1:000000000001]", "[v1:000000000000]", "[]", "[]"})
}

func TestTextFromADumpStaysTextInEveryFormat(t *testing.T) {
	const hostile = "</pre><script>x</script>|`\x1b[2J\x00]]>\n```\n# @all"
	dir := t.TempDir()
	savedAs(t, dir, 1, func(r *report.Report) {
		r.Signature.Text, r.Crash.Message, r.Dump.Arch, r.Threads[0].Frames[0].Function, r.Threads[0].Stop = hostile, hostile, hostile, hostile, hostile
	})
	out := map[string]string{}
	for _, format := range []string{"text", "markdown", "junit", "html"} {
		out[format] = corestack("triage", dir, "--format", format).stdout
		expect(t, "a control character in "+format, strings.ContainsAny(out[format], "\x1b\x00"), false)
		expectText(t, out[format], `\x1b[2J`)
	}
	expect(t, "a script in the page", strings.Contains(out["html"], "<script"), false)
	expectText(t, out["markdown"], "| ```` </pre><script>x</script>\\|`", "\n````text\n")
	var junit struct {
		Failure struct {
			Text string `xml:",chardata"`
		} `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal([]byte(out["junit"]), &junit); err != nil {
		t.Fatal(err)
	}
	expectText(t, junit.Failure.Text, "</pre><script>x</script>", "in price_order")
}

func TestMarkdownFitsAStepSummary(t *testing.T) {
	dir := t.TempDir()
	for i := range 60 {
		savedAs(t, dir, i, func(r *report.Report) { r.Crash.Message = strings.Repeat(strings.Repeat("long ", 200)+"\n", 100) })
	}
	text := corestack("triage", dir, "--format", "markdown").stdout
	expect(t, "that it fits", len(text) < 1<<20 && strings.Count(text, "<details>") == strings.Count(text, "</details>"), true)
	expectText(t, text, "60 bugs", "v1:00000000003b", "Not everything fits")
}

func TestEveryReportThatIsSavedCanBeMerged(t *testing.T) {
	for _, dump := range everyDump(t) {
		direct := corestack("triage", "--json", dump).stdout
		saved := fixture.Write(t, []byte(direct+corestack("bt", "--json", dump).stdout), t.TempDir(), "saved")
		if merged := corestack("triage", "--brief", saved).stdout; strings.Contains(merged, "is a saved report") {
			t.Errorf("%s: %s", dump, merged)
		}
	}
}
