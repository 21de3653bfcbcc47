// Package debuginfod fetches files by build ID. It follows elfutils' client in
// its environment variables and its cache, so that the two share downloads.
//
// A Client serves a whole batch of dumps: it fetches each file once, and knows
// which servers keep failing. Each dump asks through a Finder of its own, which
// collects the warnings for that dump's report.
package debuginfod

import (
	"context"
	"net/http"
	"os"
	"slices"
	"sync"

	"corestack/internal/format/elfraw"
	"corestack/internal/report"
)

// Kind is what is asked for.
type Kind string

// The values of Kind.
const (
	Executable Kind = "executable"
	DebugInfo  Kind = "debuginfo"
)

// fileKey names a file, both on a server and in the cache.
type fileKey struct {
	id   elfraw.BuildID
	kind Kind
	// sourcePath is absolute. Only a source file has one.
	sourcePath string
}

// Client is safe for concurrent use. A nil one finds nothing.
type Client struct {
	servers  []*server
	settings settings
	cache    diskCache
	// web and local read the http(s) and file addresses. They are apart so that no server can redirect to a local file.
	web, local *http.Client

	mutex   sync.Mutex
	lookups map[fileKey]*lookup
}

// lookup is what the batch knows of one file.
type lookup struct {
	// cached is what the cache held before this batch fetched the file.
	cached func() cacheState

	fetchOnce sync.Once
	fetched   result
}

// result is a file's path in the cache, or else the warnings that say why there is none.
// It has neither if no server has the file.
type result struct {
	path     string
	warnings []report.Warning
}

// FromEnvironment returns nil unless DEBUGINFOD_URLS names a server.
func FromEnvironment() *Client {
	servers := parseServers(os.Getenv("DEBUGINFOD_URLS"))
	if len(servers) == 0 {
		return nil
	}
	return &Client{
		servers:  servers,
		settings: readSettings(),
		cache:    findCache(),
		// The default transport has timeouts of its own, which would override DEBUGINFOD_TIMEOUT.
		web:     &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment}, CheckRedirect: checkRedirect},
		local:   &http.Client{Transport: http.NewFileTransport(http.Dir("/"))},
		lookups: map[fileKey]*lookup{},
	}
}

// Close ends the connections that were kept open for further requests.
func (c *Client) Close() {
	if c != nil {
		c.web.CloseIdleConnections()
	}
}

// findCached returns a file only if it was in the cache before the batch began.
// Otherwise one dump's report would show what another happened to fetch first.
func (c *Client) findCached(key fileKey) result {
	if c.lookupOf(key).cached() == cacheHit {
		return result{path: c.cache.path(key)}
	}
	return result{}
}

// find fetches a file unless the cache has the answer. All who ask for one file wait for the same download.
func (c *Client) find(key fileKey, progress report.Progress) result {
	file := c.lookupOf(key)
	if file.cached() != cacheUnknown {
		return c.findCached(key)
	}
	file.fetchOnce.Do(func() { file.fetched = c.fetch(key, progress) })
	return file.fetched
}

func (c *Client) lookupOf(key fileKey) *lookup {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.lookups[key] == nil {
		c.lookups[key] = &lookup{cached: sync.OnceValue(func() cacheState { return c.cache.check(key) })}
	}
	return c.lookups[key]
}

// fetch asks the servers for a file, and records what their answers teach.
func (c *Client) fetch(key fileKey, progress report.Progress) result {
	failures := c.askAll(key, progress)
	if slices.Contains(failures, nil) {
		// The others' failures cost nothing, and which of them came in time is chance, so they do not count.
		return result{path: c.cache.path(key)}
	}
	var warnings []report.Warning
	for i, failed := range failures {
		c.servers[i].noteFailure(failed)
		if failed.kind != notFound {
			warnings = append(warnings, failed.warning(c.servers[i].name, key))
		}
	}
	if len(warnings) == 0 {
		c.cache.rememberMiss(key)
	}
	return result{warnings: warnings}
}

// askAll asks the servers together, until one of them has put the file in the cache.
// It returns each server's failure, which is nil for one that gave the file.
func (c *Client) askAll(key fileKey, progress report.Progress) []*failure {
	ctx, stopOthers := context.WithCancel(context.Background())
	defer stopOthers()
	progress = progress.OneAtATime()

	failures := make([]*failure, len(c.servers))
	var downloads sync.WaitGroup
	for i, server := range c.servers {
		failures[i] = server.whyDropped()
		if failures[i] != nil {
			continue
		}
		downloads.Go(func() {
			d := download{client: c, server: server, key: key, progress: progress}
			failures[i] = d.run(ctx)
			if failures[i] == nil {
				server.noteSuccess()
				stopOthers()
			}
		})
	}
	downloads.Wait()
	return failures
}
