package triage

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"corestack/internal/core/load"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/tools/fixture"
)

// allocatedBy counts the bytes that work allocates, whether or not they stay in use.
func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func expectAtMost(t *testing.T, what string, got, most uint64) {
	t.Helper()
	if got > most {
		t.Errorf("%s: got %d, want at most %d", what, got, most)
	}
}

// recursion returns a stack in which one frame repeats. Its name is as long as a template's.
func recursion(depth int) (frames []*report.Frame) {
	frame := &report.Frame{PC: new(report.Address(0x1000)), Function: strings.Repeat("f", 500)}
	for range depth {
		frames = append(frames, frame)
	}
	return frames
}

func TestRepeatedFramesTakeLittleMemory(t *testing.T) {
	const depth, stacks = 40, 250
	tests := map[string]func(*report.Report){
		"one deep stack": func(r *report.Report) { r.Threads[0].Frames = recursion(depth * stacks) },
		"many threads": func(r *report.Report) {
			for range stacks {
				r.Threads = append(r.Threads, report.Thread{Frames: recursion(depth)})
			}
		},
		"many goroutines": func(r *report.Report) {
			frames := recursion(depth)
			for range stacks {
				r.Goroutines = append(r.Goroutines, report.Goroutine{Frames: frames})
			}
		},
	}
	for name, edit := range tests {
		r := dump{}.report()
		edit(r)
		single := jsonOf(t, r)
		b := newBatch(Options{})
		addTo(b, "file", r)
		direct := jsonOf(t, b.conclude())
		for _, text := range []string{single, direct} {
			writeTree(t, map[string]string{"file": text})
			var result *report.Triage
			allocated := allocatedBy(func() { result = triaged(t, Options{}, "file") })
			expectAtMost(t, name+": the bytes allocated", allocated, uint64(len(single)/3))
			expect(t, name+": the merge is the direct result", jsonOf(t, result) == direct, true)
		}
	}
}

func TestOtherJSONIsSkippedWithoutBeingHeld(t *testing.T) {
	const size = 24 << 20
	event := `{"level":"info","message":"` + strings.Repeat("m", 100) + `"}`
	events := strings.Repeat(event+",", size/len(event)) + event
	for name, text := range map[string]string{
		"a long list":       `{"schema_version":1,"events":[` + events + `]}`,
		"a list of threads": `{"threads":[` + events + `],"schema_version":"2.0"}`,
		"a long string":     `{"schema_version":1,"log":"` + strings.Repeat("l", size) + `"}`,
		"lines":             strings.ReplaceAll(events, "},", "}\n"),
	} {
		writeTree(t, map[string]string{"log.json": text})
		err := target.WithFile("log.json", &target.Options{}, func(file *load.File) error {
			var isSaved bool
			allocated := allocatedBy(func() { isSaved = new(finding).readSaved(file, nil) })
			expectAtMost(t, name+": the bytes allocated", allocated, size)
			expect(t, name+": taken for a report", isSaved, false)
			return nil
		})
		check(t, err)
	}
}

func TestTheResultsOfOtherToolsAreSkipped(t *testing.T) {
	writeTree(t, map[string]string{
		"tests.json":  `{"groups": ["unit"], "failed": 1, "skipped": 2, "warnings": []}`,
		"build.log":   `{"digest": "sha256:00"}` + "\n" + `{"status": "failed"} {"status": "skipped"} {"warnings": []}`,
		"schema.json": `{"properties": {"schema_version": {}, "groups": {}, "skipped": {}, "failed": {}}}`,
	})
	expectAll(t, "the skipped", skippedOf(triaged(t, Options{}, ".")), []string{"build.log", "schema.json", "tests.json"})
}

func TestALongReportThatIsCutBeforeItsMarksFails(t *testing.T) {
	sorted := `{"crash":{},"dump":{},"goroutines":[` + strings.Repeat(`{"frames":[],"id":"1"},`, 100_000)
	writeTree(t, map[string]string{"report.json": sorted})
	expectAll(t, "the failures", failuresOf(triaged(t, Options{}, ".").Failed), []string{"report.json: damaged"})
}

func TestReportsInARowAreHandedOverOneByOne(t *testing.T) {
	writeTree(t, map[string]string{"file": strings.Repeat(jsonOf(t, dump{}.report()), 3)})
	var counts []int
	found := examine("file", target.Options{}, func(part *report.Triage) { counts = append(counts, len(part.Groups)) })
	expectAll(t, "the bugs in each part", counts, []int{1, 1, 1, 0})
	expect(t, "the bugs held to the end", len(found.Groups), 0)
}

func TestTheDecodersLimits(t *testing.T) {
	limits := savedLimits{longestValue: 1 << 20, memory: 2 << 20}
	var distinct strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&distinct, `{"line":%d},`, i)
	}
	inFrames := func(frames string) string { return `{"threads":[{"frames":[` + frames + `{}]}]}` }
	const tooLong, tooLarge = "has a string or a frame of over 1 MiB", "would take over 2 MiB of memory"
	for _, test := range []struct{ name, text, want string }{
		{name: "repeated frames", text: inFrames(strings.Repeat(`{"function":"`+strings.Repeat("f", 100)+`"},`, 100_000)), want: "<nil>"},
		{name: "too many of them", text: inFrames(strings.Repeat(`{},`, 300_000)), want: tooLarge},
		{name: "distinct frames", text: inFrames(distinct.String()), want: tooLarge},
		{name: "a frame's locals", text: inFrames(`{"locals":[` + strings.Repeat(`{},`, 100_000) + `{}]},`), want: tooLarge},
		{name: "empty dumps", text: `{"groups":[{"members":[` + strings.Repeat(`{},`, 100_000) + `{}]}]}`, want: tooLarge},
		{name: "many strings", text: `{"run":{"command":[` + strings.Repeat(`"`+strings.Repeat("a", 1000)+`",`, 3000) + `""]}}`, want: tooLarge},
		{name: "one string", text: `{"digest":"` + strings.Repeat("d", 4<<20) + `"}`, want: tooLong},
		{name: "a wrong kind of value", text: `{"digest":12}`, want: "a value near byte 12 is of the wrong kind"},
	} {
		err := newSavedDecoder(strings.NewReader(test.text), limits).next(new(saved))
		expect(t, test.name, fmt.Sprint(err), test.want)
	}
}

func TestEachReportInAFileHasItsOwnLimit(t *testing.T) {
	text := strings.Repeat(`{"digest":"`+strings.Repeat("d", 1000)+`"}`, 100)
	decoder := newSavedDecoder(strings.NewReader(text), savedLimits{longestValue: 10_000, memory: 10_000})
	for range 100 {
		check(t, decoder.next(new(saved)))
	}
	expect(t, "the end", decoder.next(new(saved)), io.EOF)
}

func TestASavedReportPastALimitFails(t *testing.T) {
	writeTree(t, map[string]string{
		"long": editedReport(t, func(r *report.Report) {
			r.Threads[0].StopDetail = strings.Repeat("d", 2*int(reportLimits.longestValue))
		}),
		"large": shardOf(t, dump{path: "core"}),
	})
	check(t, os.Truncate("large", load.MaxSavedSize+1))
	result := triaged(t, Options{FailOn: report.FailOnNew, Known: knownList(t, string(idA))}, ".")
	expectAll(t, "the failures", failuresOf(result.Failed), []string{"large: limit", "long: limit"})
	expect(t, "passing", result.Gate.Passed, false)
}

func TestDamagedGoroutinesAreRefused(t *testing.T) {
	whole := jsonOf(t, dump{}.report())
	for _, list := range []string{`{}`, `[{"id":"1"}]`, `[{"frames":[null]}]`, `[{"frames":[{"module_address":"0x1"}]}]`} {
		t.Chdir(t.TempDir())
		fixture.Write(t, []byte(`{"goroutines":`+list+","+whole[1:]), "file")
		expectAll(t, list, failuresOf(triaged(t, Options{}, ".").Failed), []string{"file: damaged"})
	}
}
