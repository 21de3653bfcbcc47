package debuginfod

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"corestack/tools/fixture"
)

// shortWait keeps the tests quick. The variables take only whole seconds.
const shortWait = 100 * time.Millisecond

func resetConnection(w http.ResponseWriter, _ *http.Request) {
	connection, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(err)
	}
	_ = connection.(*net.TCPConn).SetLinger(0)
	_ = connection.Close()
}

func resetHalfway(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Length", "100")
	sendNow(w, []byte("half"))
	resetConnection(w, r)
}

func endEarly(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "100")
	sendNow(w, []byte("half"))
}

func trickle(w http.ResponseWriter, r *http.Request) {
	for r.Context().Err() == nil {
		sendNow(w, []byte("x"))
		time.Sleep(time.Millisecond)
	}
}

func TestBrokenConnectionIsRetried(t *testing.T) {
	for _, test := range []struct {
		name, limit  string
		breakage     http.HandlerFunc
		breaks       int32
		wantRequests int
		wantFound    bool
	}{
		{name: "reset", breakage: resetConnection, breaks: 2, wantRequests: 3, wantFound: true},
		{name: "reset halfway", breakage: resetHalfway, breaks: 2, wantRequests: 3, wantFound: true},
		{name: "ended early", breakage: endEarly, breaks: 1, wantRequests: 2, wantFound: true},
		{name: "past the default", breakage: resetConnection, breaks: 3, wantRequests: 3},
		{name: "higher limit", limit: "4", breakage: resetConnection, breaks: 4, wantRequests: 5, wantFound: true},
		{name: "no retries", limit: "0", breakage: resetHalfway, breaks: 1, wantRequests: 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			cache := newCache(t)
			t.Setenv("DEBUGINFOD_RETRY_LIMIT", test.limit)
			var seen atomic.Int32
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if seen.Add(1) <= test.breaks {
					test.breakage(w, r)
				} else {
					healthy(t)(w, r)
				}
			})
			client := newClient(t, server.URL)
			if test.wantFound {
				expectFound(t, client, wantedID)
				expectFiles(t, cache, "ab12cd34/debuginfo")
			} else {
				expectWarning(t, client, wantedID, "the connection broke")
				expectFiles(t, cache)
			}
			server.expectRequests(t, test.wantRequests)
		})
	}
}

func TestSlowServerTimesOutAndIsDropped(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{"silent": silent, "trickle": trickle} {
		t.Run(name, func(t *testing.T) {
			cache := newCache(t)
			client := newClient(t, serve(t, handler).URL)
			client.settings.timeout = shortWait
			for n := range 3 {
				// A request may time out before a busy server has counted it, so the client is asked.
				if dropped := client.servers[0].whyDropped() != nil; dropped != (n == 2) {
					t.Errorf("after %d timeouts, dropped is %t", n, dropped)
				}
				expectWarning(t, client, numberedID(n), "less than 100 KiB in 100ms", "DEBUGINFOD_TIMEOUT")
			}
			expectFiles(t, cache)
		})
	}
}

func TestLeastRate(t *testing.T) {
	for _, test := range []struct {
		name           string
		timeout        time.Duration
		bytesPerSecond int
		wantAborted    bool
	}{
		{name: "just too slow", timeout: 10500 * time.Millisecond, bytesPerSecond: 10<<10 - 1, wantAborted: true},
		{name: "just fast enough", timeout: 10500 * time.Millisecond, bytesPerSecond: 10 << 10},
		{name: "no timeout", timeout: 0, bytesPerSecond: 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var aborted atomic.Bool
				watchdog := startWatchdog(test.timeout, func() { aborted.Store(true) })
				defer watchdog.stop()
				chunk := strings.Repeat("x", test.bytesPerSecond)
				for range 200 {
					time.Sleep(time.Second)
					body := &limitedBody{ctx: t.Context(), maxSize: defaultMaxSize, source: strings.NewReader(chunk), watchdog: watchdog}
					if _, err := io.Copy(io.Discard, body); err != nil {
						t.Fatal(err)
					}
				}
				if aborted.Load() != test.wantAborted {
					t.Errorf("aborted is %t", aborted.Load())
				}
			})
		})
	}
}

func TestTimeoutSetting(t *testing.T) {
	for text, want := range map[string]time.Duration{"": 90 * time.Second, "soon": 90 * time.Second, "5": 5 * time.Second, "0": 0, "-1": 0} {
		t.Setenv("DEBUGINFOD_TIMEOUT", text)
		if got := readSettings().timeout; got != want {
			t.Errorf("%q gives %v, want %v", text, got, want)
		}
	}
}

func TestLimitOnTime(t *testing.T) {
	cache := newCache(t)
	client := newClient(t, serve(t, trickle).URL)
	client.settings.maxTime = shortWait
	expectWarning(t, client, wantedID, "DEBUGINFOD_MAXTIME")
	expectFiles(t, cache)
}

func TestLimitOnSize(t *testing.T) {
	file := elfWithID(t, wantedID)
	limit := strconv.Itoa(len(file) - 1)
	for name, handler := range map[string]http.HandlerFunc{
		"announced":   sending(file),
		"unannounced": func(w http.ResponseWriter, _ *http.Request) { sendNow(w, file) },
		"announced by debuginfod": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Debuginfod-Size", strconv.Itoa(len(file)))
			sendNow(w, nil)
		},
		"refused by the server": func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("X-DEBUGINFOD-MAXSIZE") == limit {
				w.WriteHeader(http.StatusNotAcceptable)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			cache := newCache(t)
			t.Setenv("DEBUGINFOD_MAXSIZE", limit)
			expectWarning(t, newClient(t, serve(t, handler).URL), wantedID, "DEBUGINFOD_MAXSIZE", string(wantedID))
			expectFiles(t, cache)
		})
	}
	newCache(t)
	t.Setenv("DEBUGINFOD_MAXSIZE", strconv.Itoa(len(file)))
	expectFound(t, newClient(t, serve(t, healthy(t)).URL), wantedID)
}

func TestSizeHasALimitByDefault(t *testing.T) {
	newCache(t)
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Debuginfod-Size", strconv.FormatInt(defaultMaxSize+1, 10))
		sendNow(w, nil)
	})
	expectWarning(t, newClient(t, server.URL), wantedID, "32 GiB by default")
}

func TestHeadersFile(t *testing.T) {
	newCache(t)
	headers := "X-Token: a:b\n\nno colon\nbad name: 1\n: 2\nX-Token: c\r\n"
	t.Setenv("DEBUGINFOD_HEADERS_FILE", fixture.Write(t, []byte(headers), t.TempDir(), "headers"))
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if got := strings.Join(r.Header.Values("X-Token"), " "); got != "a:b c" {
			t.Errorf("the tokens are %q", got)
		}
		healthy(t)(w, r)
	})
	expectFound(t, newClient(t, server.URL), wantedID)
}

func TestFileAddress(t *testing.T) {
	newCache(t)
	dir := t.TempDir()
	fixture.Write(t, elfWithID(t, wantedID), dir, "buildid", "ab12cd34", "debuginfo")
	address := "file://" + filepath.ToSlash(dir)

	redirecting := serve(t, redirectTo(address+"/buildid/ab12cd34/debuginfo"))
	expectWarning(t, newClient(t, redirecting.URL), wantedID, "redirected")

	client := newClient(t, address)
	expectFound(t, client, wantedID)
	expectAbsent(t, client, numberedID(1))
}

func TestUntrustedCertificate(t *testing.T) {
	newCache(t)
	server := httptest.NewUnstartedServer(healthy(t))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	expectWarning(t, newClient(t, server.URL), wantedID, "certificate")
}
