package triage

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"corestack/tools/fixture"
)

// Several copies of each core are read at once, so that their workers share a program in the cache. There are more
// programs than the cache keeps idle, so it also closes some meanwhile. `make race` watches that.
func TestManyDumpsAreReadInParallel(t *testing.T) {
	const copies, workers = 3, 8
	// The signatures follow from the programs' sources.
	signatures := map[string]string{
		"orders":    "null-dereference | discount_of | net_price | price_order",
		"hook":      "bad-call | run_hook | save_document",
		"recursion": "stack-overflow | parse_item | parse_list",
	}
	cores, err := filepath.Glob(fixture.Path("*", "*.core"))
	check(t, err)
	dir := t.TempDir()
	var paths []string
	wantTexts := map[string]string{}
	for _, core := range cores {
		cpu := filepath.Base(filepath.Dir(core))
		name := filepath.Base(core)
		data := fixture.Read(t, core)
		for i := range copies {
			path := fixture.Write(t, data, dir, cpu, fmt.Sprint(i, "-", name))
			paths = append(paths, path)
			wantTexts[path] = signatures[strings.TrimSuffix(name, ".core")]
		}
	}
	if len(paths) < 200 {
		t.Fatalf("there are only %d dumps to read", len(paths))
	}

	var options Options
	options.Crash.Files.Search = []string{fixture.Path()}
	var progress, wantProgress []int
	options.Progress = func(done, total int) {
		expect(t, "the total", total, len(paths))
		progress = append(progress, done)
	}
	for i := range paths {
		wantProgress = append(wantProgress, i+1)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(workers))
	inParallel := triaged(t, options, dir)
	expectAll(t, "the progress", progress, wantProgress)
	expectAll(t, "the failures", failuresOf(inParallel.Failed), nil)

	var read []string
	for _, g := range inParallel.Groups {
		read = append(read, g.Dumps...)
		for _, path := range g.Dumps {
			if want := wantTexts[path]; want != "" {
				expect(t, path, g.Signature.Text, want)
			}
		}
	}
	expectAll(t, "the dumps", slices.Sorted(slices.Values(read)), slices.Sorted(slices.Values(paths)))

	runtime.GOMAXPROCS(1)
	slices.Reverse(paths)
	inTurn := triaged(t, options, paths...)
	if jsonOf(t, inTurn) != jsonOf(t, inParallel) {
		t.Error("the result differs when the dumps are read one at a time, from the last to the first")
	}
}
