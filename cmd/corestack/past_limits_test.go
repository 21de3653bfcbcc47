package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"corestack/internal/core/load"
	"corestack/internal/report"
	"corestack/internal/target/ceedump"
	"corestack/tools/fixture"
)

// colouredFailure has no sign that a mere search would be sure of.
const colouredFailure = "\x1b[31mCEE3204S\x1b[0m The system detected a protection exception (System Completion Code=0C4).\n"

// afterHole writes a sparse file, whose text starts at an offset.
func afterHole(t *testing.T, start string, offset int64, text string) string {
	path := textFile(t, start)
	file := must(os.OpenFile(path, os.O_WRONLY, 0))
	defer file.Close()
	must(file.WriteAt([]byte(text), offset))
	return path
}

// requestedDump is a whole CEEDUMP in which nothing failed.
const requestedDump = "Traceback:\n DSA Entry E  Offset Statement Load Mod Program Unit Service Status\n 1 report +00000010 Call\n 2 EDCZMINV +00000010 Call\n"

func TestAFailurePastALimitIsNeverTakenForNone(t *testing.T) {
	prose := strings.Repeat("a line of the log\n", 20)
	core := fixture.Read(t, fixture.Path("m68k", "hook.core"))
	nested := core
	for range 9 {
		nested = fixture.Gzip(t, nested)
	}
	shard := corestack("triage", "--json", fixture.Path("m68k", "hook.core")).stdout
	longLog := textFile(t, requestedDump+strings.Repeat(".\n", 4_000_000)+colouredFailure)
	inputs := map[string][]string{
		"--max-size":                 {textFile(t, string(fixture.Gzip(t, core))), "--max-size", "1K"},
		"nested containers":          {textFile(t, string(nested))},
		"a large log":                {afterHole(t, "binary output", ceedump.MaxSize, prose+colouredFailure)},
		"a packed log after a hole":  {textFile(t, string(slices.Concat(zstdZeros(2*ceedump.MaxSize), compress(t, "zstd", []byte(colouredFailure)))))},
		"a large saved report":       {afterHole(t, shard, load.MaxSavedSize, "\n")},
		"many lines after a CEEDUMP": {longLog},
	}
	for name, args := range inputs {
		// Each is read once. Its shard then stands for it.
		got := corestack(append([]string{"triage", "--json", "--fail-on", "new"}, args...)...)
		expect(t, name+": the exit status", got.status, exitGate)
		saved := textFile(t, got.stdout)
		known := textFile(t, "")
		failed := triaged(t, saved, "--known", known, "--write-known").Failed
		expect(t, name+": failing at a limit", len(failed) == 1 && failed[0].Error.Code == report.OverLimit, true)
		for format, want := range map[string]string{
			"text": "1 failure that may hide", "markdown": "1 failure that may hide", "html": "1 failure that may hide",
			"json": `"code": "limit"`, "junit": `errors="1"`, "sarif": `"ruleId": "hidden-crash"`,
		} {
			for failOn, status := range map[string]exitStatus{"never": exitReport, "new": exitGate, "any": exitGate} {
				got := corestack("triage", saved, "--known", known, "--format", format, "--fail-on", failOn)
				expect(t, name+": the exit status with --fail-on "+failOn, got.status, status)
				expectText(t, got.stdout, want)
				expect(t, name+": that nothing had failed, in "+format, strings.Contains(got.stdout, "nothing had failed"), false)
			}
		}
	}
	expectText(t, corestack("bt", textFile(t, requestedDump)).stdout, "nothing had failed")
	got := corestack("bt", "--strict", longLog)
	expect(t, "the exit status of bt --strict", got.status, exitPartial)
	expectText(t, got.stdout, "Past a limit", "(weak)")
}
