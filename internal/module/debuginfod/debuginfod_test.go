package debuginfod

import (
	"net/http"
	"strconv"
	"sync"
	"testing"
)

func TestNothingIsAskedWithoutAServer(t *testing.T) {
	for _, urls := range []string{"", " ", "ima:enforcing"} {
		client := newClient(t, urls)
		if client != nil {
			t.Errorf("there is a client for %q", urls)
		}
		expectAbsent(t, client, wantedID)
	}
}

func TestFirstGoodAnswerIsTaken(t *testing.T) {
	for _, test := range []struct {
		name  string
		first http.HandlerFunc
		// hangs says that the first server waits until the client gives it up.
		hangs bool
	}{
		{name: "login page", first: sending([]byte(loginPage))},
		{name: "refusal", first: answering(http.StatusServiceUnavailable)},
		{name: "not found", first: http.NotFound},
		{name: "silent", first: func(http.ResponseWriter, *http.Request) {}, hangs: true},
		{name: "stuck halfway", first: func(w http.ResponseWriter, _ *http.Request) { sendNow(w, []byte("\x7fELF")) }, hangs: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			cache := newCache(t)
			t.Setenv("DEBUGINFOD_TIMEOUT", "0")
			firstHasAnswered := make(chan struct{})
			first := serve(t, func(w http.ResponseWriter, r *http.Request) {
				test.first(w, r)
				close(firstHasAnswered)
				if test.hangs {
					silent(w, r)
				}
			})
			second := serve(t, func(w http.ResponseWriter, r *http.Request) {
				<-firstHasAnswered
				healthy(t)(w, r)
			})
			expectFound(t, newClient(t, first.URL, second.URL), wantedID)
			expectFiles(t, cache, "ab12cd34/debuginfo")
		})
	}
}

func TestRefusalIsOneFilesMiss(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusServiceUnavailable} {
		t.Run(strconv.Itoa(status), func(t *testing.T) {
			cache := newCache(t)
			refusing := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if requestedID(r) == wantedID {
					healthy(t)(w, r)
				} else {
					w.WriteHeader(status)
				}
			})
			client := newClient(t, refusing.URL, serve(t, http.NotFound).URL)
			expectWarning(t, client, numberedID(1), refusing.URL, strconv.Itoa(status))
			expectFound(t, client, wantedID)
			expectFiles(t, cache, "ab12cd34/debuginfo")
			refusing.expectRequests(t, 2)
		})
	}
}

func TestServerThatKeepsRefusingIsDropped(t *testing.T) {
	cache := newCache(t)
	server := serve(t, answering(http.StatusServiceUnavailable))
	client := newClient(t, server.URL)
	first := expectWarning(t, client, wantedID, "503")
	for n := range 20 {
		if got := expectWarning(t, client, numberedID(n)); got != first {
			t.Errorf("dump %d is warned %q, and the first %q", n, got, first)
		}
	}
	server.expectRequests(t, 8)
	expectFiles(t, cache)
}

func TestProperAnswerEndsARunOfFailures(t *testing.T) {
	newCache(t)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch requestedID(r) {
		case numberedID(7):
			http.NotFound(w, r)
		case numberedID(15), wantedID:
			healthy(t)(w, r)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	})
	client := newClient(t, server.URL)
	finder := client.NewFinder(nil)
	for n := range 23 {
		finder.Find(numberedID(n), DebugInfo)
	}
	if len(finder.Warnings()) != 1 {
		t.Errorf("the warnings are %v, want one", finder.Warnings())
	}
	expectFound(t, client, wantedID)
}

// Some stores answer 403 for whatever they lack.
func TestRefusingWhatAnotherServerHasDoesNotCount(t *testing.T) {
	newCache(t)
	private := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requestedID(r) == wantedID {
			healthy(t)(w, r)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	})
	public := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requestedID(r) == wantedID {
			http.NotFound(w, r)
		} else {
			healthy(t)(w, r)
		}
	})
	client := newClient(t, private.URL, public.URL)
	for n := range 2 * maxFailures {
		expectFound(t, client, numberedID(n))
	}
	expectFound(t, client, wantedID)
}

func TestDumpsReadTogetherShareOneRequestForAFile(t *testing.T) {
	newCache(t)
	const refusedID = "99999999"
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requestedID(r) == refusedID {
			w.WriteHeader(http.StatusForbidden)
		} else {
			healthy(t)(w, r)
		}
	})
	client := newClient(t, server.URL)
	var dumps sync.WaitGroup
	for range 16 {
		dumps.Go(func() {
			expectFound(t, client, wantedID)
			finder := client.NewFinder(nil)
			if found := finder.Find(refusedID, DebugInfo); found != nil || len(finder.Warnings()) != 1 {
				t.Errorf("found %q with warnings %v", found, finder.Warnings())
			}
		})
	}
	dumps.Wait()
	server.expectRequests(t, 2)
}

func TestStopConcernsOneDump(t *testing.T) {
	newCache(t)
	server := serve(t, healthy(t))
	cached, own, others, nobodys := numberedID(1), numberedID(2), numberedID(3), numberedID(4)
	expectFound(t, newClient(t, server.URL), cached)

	client := newClient(t, server.URL)
	stopped := client.NewFinder(nil)
	stopped.Find(own, DebugInfo)
	stopped.Stop()
	expectFound(t, client, others)

	if stopped.Find(cached, DebugInfo) == nil || stopped.Find(own, DebugInfo) == nil {
		t.Error("a file that was cached before, or that the dump fetched, is not found")
	}
	if stopped.Find(others, DebugInfo) != nil {
		t.Error("what is found depends on the dumps that were read before")
	}
	if stopped.Find(nobodys, DebugInfo) != nil {
		t.Error("a file is fetched after Stop")
	}
	server.expectRequests(t, 3)
	expectFound(t, client, nobodys)
}
