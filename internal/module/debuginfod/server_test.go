package debuginfod

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func redirectTo(location string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", location)
		w.WriteHeader(http.StatusFound)
	}
}

func TestEnforcingServersAreNotAsked(t *testing.T) {
	cache := newCache(t)
	enforced := serve(t, healthy(t))
	before, after := serve(t, http.NotFound), serve(t, http.NotFound)
	client := newClient(t, before.URL, "ima:enforcing", "ima:unknown", enforced.URL, "ima:ignore", after.URL)
	expectWarning(t, client, wantedID, enforced.URL, "ima:enforcing", "signatures")
	before.expectRequests(t, 1)
	after.expectRequests(t, 1)
	// A recorded miss would keep debuginfod-find from fetching it.
	expectFiles(t, cache)

	expectFound(t, newClient(t, "ima:enforcing", enforced.URL, "ima:ignore", serve(t, healthy(t)).URL), wantedID)
	expectFound(t, newClient(t, "ima:enforcing", enforced.URL), wantedID) // from the cache
	enforced.expectRequests(t, 0)
}

func TestRepeatedServerIsAskedOnce(t *testing.T) {
	newCache(t)
	server := serve(t, http.NotFound)
	expectAbsent(t, newClient(t, server.URL, server.URL+"/"), wantedID)
	server.expectRequests(t, 1)
}

func TestSecretsReachOnlyTheirServer(t *testing.T) {
	newCache(t)
	store := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if got := fmt.Sprint(r.Header); strings.Contains(got, "SECRET") {
			t.Errorf("after the redirect, the headers are %s", got)
		}
		healthy(t)(w, r)
	})
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		if got := user + " " + password + " " + r.RequestURI; got != "user p/w /base/buildid/ab12cd34/debuginfo?token=SECRET" {
			t.Errorf("the request is %s", got)
		}
		redirectTo(store.URL+r.URL.Path)(w, r)
	})
	expectFound(t, newClient(t, "user:p%2Fw@"+server.Listener.Addr().String()+"/base/?token=SECRET"), wantedID)
}

func TestSecretsStayOutOfWarnings(t *testing.T) {
	const byPosition = "server 1 of DEBUGINFOD_URLS"
	raw := func(answer string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			connection, _, _ := http.NewResponseController(w).Hijack()
			_, _ = connection.Write([]byte(answer))
			_ = connection.Close()
		}
	}
	for _, test := range []struct {
		// HOST in url and wantName stands for the server's host and port.
		name, url, wantName string
		// handler answers 500 if it is nil.
		handler http.HandlerFunc
	}{
		{name: "password", url: "http://user:SECRET@HOST", wantName: "http://HOST"},
		{name: "no scheme", url: "user:SECRET@HOST/", wantName: "http://HOST"},
		{name: "token as the user", url: "http://SECRET@HOST", wantName: "http://HOST"},
		{name: "token as the user, with no scheme", url: "SECRET:@HOST", wantName: "http://HOST"},
		{name: "token in the query", url: "http://HOST/?token=SECRET", wantName: "http://HOST"},
		{name: "address in the query", url: "HOST?back=http://SECRET", wantName: "http://HOST"},
		{name: "token in the path", url: "http://HOST/SECRET", wantName: "http://HOST"},
		{name: "at sign in the password", url: "http://user:SECRET@SECRET@HOST", wantName: "http://HOST"},
		{name: "bad escape", url: "http://user:SECRET%zz@HOST", wantName: byPosition},
		{name: "slash in the password", url: "http://user:SECRET/SECRET@HOST", wantName: byPosition},
		{name: "hash in the password", url: "user:SECRET#SECRET@HOST", wantName: byPosition},
		{name: "password that passes for a port", url: "http://HOST/SECRET@HOST", wantName: byPosition},
		{name: "bad port", url: "http://user:SECRET@HOST:x", wantName: byPosition},
		{name: "unknown scheme", url: "SECRET://user:SECRET@HOST", wantName: byPosition},
		{name: "malformed redirect", url: "HOST", wantName: "http://HOST", handler: redirectTo("http://user:SECRET%zz@127.0.0.1/")},
		{name: "redirect to an unknown scheme", url: "HOST", wantName: "http://HOST", handler: redirectTo("SECRET:x")},
		{name: "endless redirect", url: "user:SECRET@HOST", wantName: "http://HOST", handler: redirectTo("/?token=SECRET")},
		{name: "echo in the status", url: "HOST", wantName: "http://HOST", handler: raw("HTTP/1.1 401 bad token SECRET\r\n\r\n")},
		{name: "echo that is not HTTP", url: "HOST", wantName: "http://HOST", handler: raw("SECRET\r\n\r\n")},
	} {
		t.Run(test.name, func(t *testing.T) {
			newCache(t)
			handler := test.handler
			if handler == nil {
				handler = answering(http.StatusInternalServerError)
			}
			withHost := strings.NewReplacer("HOST", serve(t, handler).Listener.Addr().String()).Replace
			message := expectWarning(t, newClient(t, withHost(test.url)), wantedID, "from "+withHost(test.wantName)+": ")
			if strings.Contains(strings.ToUpper(message), "SECRET") {
				t.Errorf("the warning is: %s", message)
			}
		})
	}
}
