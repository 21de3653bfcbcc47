// Package debuginfod fetches files by build ID. It follows elfutils' client in
// its environment variables and its cache, so that the two share downloads.
package debuginfod

import (
	"errors"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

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

// Client is not safe for concurrent use. A nil one finds nothing.
type Client struct {
	warnings []report.Warning
	servers  []string
	cache    string
	// stall is how long a server may send nothing, and deadline how long one download may take.
	stall, deadline time.Duration
	maxSize         int64
	progress        report.Progress
	// failed says that a server is left out, so that the others' "no" is not worth remembering.
	failed bool
}

// FromEnvironment returns nil unless DEBUGINFOD_URLS names a server.
func FromEnvironment(progress report.Progress) *Client {
	// Fedora's list also has words such as ima:enforcing.
	servers := slices.DeleteFunc(strings.Fields(os.Getenv("DEBUGINFOD_URLS")), func(word string) bool { return strings.HasPrefix(word, "ima:") })
	if len(servers) == 0 {
		return nil
	}
	const never = math.MaxInt32
	return &Client{
		servers: servers, cache: cacheDir(), progress: progress,
		stall:    time.Duration(positive(os.Getenv("DEBUGINFOD_TIMEOUT"), 90)) * time.Second,
		deadline: time.Duration(positive(os.Getenv("DEBUGINFOD_MAXTIME"), never)) * time.Second,
		maxSize:  positive(os.Getenv("DEBUGINFOD_MAXSIZE"), math.MaxInt64),
	}
}

func positive(text string, otherwise int64) int64 {
	if number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); err == nil && number > 0 {
		return number
	}
	return otherwise
}

func cacheDir() string {
	if dir := os.Getenv("DEBUGINFOD_CACHE_PATH"); dir != "" {
		return dir
	}
	home, _ := os.UserHomeDir() // without one, the cache lies under the working directory
	old := filepath.Join(home, ".debuginfod_client_cache")
	if _, err := os.Stat(old); err == nil {
		return old
	}
	if dir := os.Getenv("XDG_CACHE_HOME"); dir != "" {
		return filepath.Join(dir, "debuginfod_client")
	}
	return filepath.Join(home, ".cache", "debuginfod_client")
}

var (
	errNotFound = errors.New("no such file")
	errTooLarge = errors.New("it is larger than DEBUGINFOD_MAXSIZE")
)

// Find returns the path of a file in the cache, fetching it if need be; or none.
func (c *Client) Find(id elfraw.BuildID, kind Kind) []string {
	if c == nil || id == "" {
		return nil
	}
	path := filepath.Join(c.cache, string(id), string(kind))
	// An empty file records that no server had it.
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return []string{path}
	} else if err == nil && time.Since(info.ModTime()) < c.missLifetime() {
		return nil
	}
	for _, server := range slices.Clone(c.servers) {
		switch err := c.fetch(server, id, kind, path); {
		case err == nil:
			return []string{path}
		case errors.Is(err, errNotFound):
		case errors.Is(err, errTooLarge):
			c.warn("the %s with build ID %s was not fetched: %v", kind, id, err)
			return nil
		default:
			c.servers, c.failed = slices.DeleteFunc(c.servers, func(other string) bool { return other == server }), true
			c.warn("nothing more is fetched from %s: %v; check DEBUGINFOD_URLS, DEBUGINFOD_TIMEOUT and the room in %s", redacted(server), err, c.cache)
		}
	}
	if !c.failed {
		_ = keep(path, strings.NewReader("")) // it only saves asking again
	}
	return nil
}

// Stop leaves only the cache to look in.
func (c *Client) Stop() {
	if c != nil {
		c.servers, c.failed = nil, true
	}
}

// Warnings tell of servers that failed, and of files that could not be kept.
func (c *Client) Warnings() []report.Warning {
	if c == nil {
		return nil
	}
	return c.warnings
}

func (c *Client) warn(format string, args ...any) {
	c.warnings = append(c.warnings, report.DebuginfodFailed.Warn(format, args...))
}

// redacted keeps a password out of the report.
func redacted(server string) string {
	if address, err := url.Parse(server); err == nil {
		return address.Redacted()
	}
	return "a server whose address is malformed"
}

func (c *Client) missLifetime() time.Duration {
	setting, _ := os.ReadFile(filepath.Join(c.cache, "cache_miss_s")) // optional
	if strings.TrimSpace(string(setting)) == "0" {
		return 0
	}
	return time.Duration(positive(string(setting), 600)) * time.Second
}
