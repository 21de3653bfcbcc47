package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// useDebuginfod points the environment at a new server, with a password, and at an empty cache.
// It returns a function that tells how often each path was asked for.
func useDebuginfod(t *testing.T, handler http.HandlerFunc) (requests func() map[string]int) {
	var mutex sync.Mutex
	counts := map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		counts[r.URL.Path]++
		mutex.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("DEBUGINFOD_URLS", "user:SECRET@"+server.Listener.Addr().String())
	t.Setenv("DEBUGINFOD_CACHE_PATH", t.TempDir())
	return func() map[string]int {
		server.Close() // which waits for the handlers
		return counts
	}
}

// triageWithoutPrograms reads several copies of the cores of two programs, and returns the report of each group.
func triageWithoutPrograms(t *testing.T) []*report.Report {
	t.Helper()
	dir := t.TempDir()
	for i := range 4 {
		copyOf(t, "m68k", "orders.core", dir, fmt.Sprintf("orders-%d.core", i))
		copyOf(t, "m68k", "hook.core", dir, fmt.Sprintf("hook-%d.core", i))
	}
	got := corestack("triage", "--json", dir)
	if strings.Contains(got.stdout+got.stderr, "SECRET") {
		t.Errorf("the password is in:\n%s%s", got.stdout, got.stderr)
	}
	var batch report.Triage
	if err := json.Unmarshal([]byte(got.stdout), &batch); err != nil || len(batch.Groups) != 2 {
		t.Fatalf("want two groups (%v) in:\n%s%s", err, got.stdout, got.stderr)
	}
	return []*report.Report{batch.Groups[0].Report, batch.Groups[1].Report}
}

func expectEachAskedOnce(t *testing.T, requests map[string]int) {
	t.Helper()
	if len(requests) < 2 {
		t.Errorf("the requests are %v, want some for each program", requests)
	}
	for path, count := range requests {
		expect(t, "the number of requests for "+path, count, 1)
	}
}

func TestBatchFetchesEachFileOnce(t *testing.T) {
	programs := map[string][]byte{}
	for _, name := range []string{"orders", "hook"} {
		program := fixture.Read(t, fixture.Path("m68k", name))
		const idAt = 16 // after the note's header and its owner, GNU
		note := section(t, program, ".note.gnu.build-id")
		programs[fmt.Sprintf("/buildid/%x/executable", program[note.Offset+idAt:note.Offset+note.Size])] = program
	}
	requests := useDebuginfod(t, func(w http.ResponseWriter, r *http.Request) {
		if program, ok := programs[r.URL.Path]; ok {
			_, _ = w.Write(program)
		} else {
			http.NotFound(w, r)
		}
	})
	for _, r := range triageWithoutPrograms(t) {
		expect(t, "the status", r.Status, report.Complete)
		expect(t, "the warning", warning(r, report.DebuginfodFailed), "")
	}
	expectEachAskedOnce(t, requests())
}

func TestBatchWarnsOfAFailedServerInEachReport(t *testing.T) {
	requests := useDebuginfod(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	for _, r := range triageWithoutPrograms(t) {
		expectText(t, warning(r, report.DebuginfodFailed), "http://127.0.0.1:", "503")
	}
	expectEachAskedOnce(t, requests())
}

func TestLoginPageDoesNotSpoilTheNextRun(t *testing.T) {
	core := copyOf(t, "m68k", "orders.core", t.TempDir(), "core")
	cache := filepath.Join(t.TempDir(), "cache")

	useDebuginfod(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>log in</html>")) })
	t.Setenv("DEBUGINFOD_CACHE_PATH", cache)
	expectText(t, warning(backtrace(t, core), report.DebuginfodFailed), "not an ELF file")

	useDebuginfod(t, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, fixture.Path("m68k", "orders")) })
	t.Setenv("DEBUGINFOD_CACHE_PATH", cache)
	expect(t, "the innermost function", functions(backtrace(t, core).Threads[0])[0], "discount_of")
}
