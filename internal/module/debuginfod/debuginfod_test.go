package debuginfod_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"corestack/internal/module/debuginfod"
	"corestack/tools/fixture"
)

// serve starts a server, points the environment at it, and returns the cache and a count of requests.
func serve(t *testing.T, handler http.HandlerFunc) (cache string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	cache = t.TempDir()
	t.Setenv("DEBUGINFOD_URLS", strings.Replace(server.URL, "//", "//user:secret@", 1)+"/")
	t.Setenv("DEBUGINFOD_CACHE_PATH", cache)
	return cache, requests
}

func TestNothingIsAskedWithoutAServer(t *testing.T) {
	t.Setenv("DEBUGINFOD_URLS", " ")
	if client := debuginfod.FromEnvironment(nil); client != nil || client.Find("ab12", debuginfod.DebugInfo) != nil {
		t.Error("there is a client")
	}
}

func TestFilesAndMissesAreCached(t *testing.T) {
	cache, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/buildid/ab12/debuginfo" || r.Header.Get("X-Token") != "t" {
			http.NotFound(w, r)
		} else {
			_, _ = io.WriteString(w, "contents")
		}
	})
	t.Setenv("DEBUGINFOD_HEADERS_FILE", fixture.Write(t, []byte("X-Token: t\n"), t.TempDir(), "headers"))
	for range 2 {
		client := debuginfod.FromEnvironment(nil)
		found := client.Find("ab12", debuginfod.DebugInfo)
		if len(found) != 1 || found[0] != filepath.Join(cache, "ab12", "debuginfo") || string(fixture.Read(t, found[0])) != "contents" {
			t.Errorf("found %q", found)
		}
		if found := client.Find("ab12", debuginfod.Executable); found != nil || client.Warnings() != nil {
			t.Errorf("found %q, %v", found, client.Warnings())
		}
	}
	if requests.Load() != 2 {
		t.Errorf("%d requests, want 2", requests.Load())
	}
}

func TestFailuresWarnOnceAndLeaveNothing(t *testing.T) {
	begin := func(w http.ResponseWriter) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "half")
		_ = http.NewResponseController(w).Flush()
	}
	for want, handler := range map[string]http.HandlerFunc{
		"unexpected EOF":      func(w http.ResponseWriter, _ *http.Request) { begin(w) },
		"sent nothing for 1s": func(w http.ResponseWriter, r *http.Request) { begin(w); <-r.Context().Done() },
		"answered 503":        func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
	} {
		cache, requests := serve(t, handler)
		t.Setenv("DEBUGINFOD_TIMEOUT", "1")
		client := debuginfod.FromEnvironment(nil)
		found := append(client.Find("ab12", debuginfod.DebugInfo), client.Find("cd34", debuginfod.DebugInfo)...)
		left, _ := os.ReadDir(filepath.Join(cache, "ab12"))
		warnings := client.Warnings()
		if len(found)+len(left) > 0 || requests.Load() != 1 || len(warnings) != 1 ||
			!strings.Contains(warnings[0].Message, want) || strings.Contains(warnings[0].Message, "secret") {
			t.Errorf("%s: found %q and left %v after %d requests: %v", want, found, left, requests.Load(), warnings)
		}
	}
}

func TestLimitOnSize(t *testing.T) {
	serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 100_000)) })
	t.Setenv("DEBUGINFOD_MAXSIZE", "99999")
	if client := debuginfod.FromEnvironment(nil); client.Find("ab12", debuginfod.DebugInfo) != nil || !strings.Contains(client.Warnings()[0].Message, "MAXSIZE") {
		t.Errorf("got %v", client.Warnings())
	}
}
