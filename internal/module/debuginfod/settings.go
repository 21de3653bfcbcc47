package debuginfod

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// These defaults are those of elfutils, as debuginfod-client.c has them.
const (
	defaultTimeoutSeconds = 90
	defaultRetryLimit     = 2
)

// settings are the variables of debuginfod-client-config(7) that govern a download.
// A timeout or maxTime of zero is no limit, and a maxSize of zero is the default.
type settings struct {
	// timeout is how long a server may take over each bytesPerTimeout.
	timeout time.Duration
	// maxTime is how long a server may take over one file.
	maxTime    time.Duration
	maxSize    int64
	retryLimit int64
	headers    http.Header
}

func readSettings() settings {
	s := settings{
		timeout:    parseSeconds(os.Getenv("DEBUGINFOD_TIMEOUT"), defaultTimeoutSeconds),
		maxTime:    parseSeconds(os.Getenv("DEBUGINFOD_MAXTIME"), 0),
		maxSize:    parseNumber(os.Getenv("DEBUGINFOD_MAXSIZE"), 0),
		retryLimit: parseNumber(os.Getenv("DEBUGINFOD_RETRY_LIMIT"), defaultRetryLimit),
		headers:    readHeaders(os.Getenv("DEBUGINFOD_HEADERS_FILE")),
	}
	if s.headers.Get("User-Agent") == "" {
		s.headers.Set("User-Agent", "corestack")
	}
	if s.maxSize > 0 {
		// The server can then refuse a large file without sending it.
		s.headers.Set("X-Debuginfod-Maxsize", strconv.FormatInt(s.maxSize, 10))
	}
	return s
}

// parseNumber reads the whole number at the start of text. A negative one counts as zero.
func parseNumber(text string, otherwise int64) int64 {
	var number int64
	if _, err := fmt.Sscanf(text, "%d", &number); err != nil {
		return otherwise
	}
	return max(number, 0)
}

func parseSeconds(text string, otherwise int64) time.Duration {
	const longest = math.MaxInt32 // which keeps a Duration from overflowing
	return time.Duration(min(parseNumber(text, otherwise), longest)) * time.Second
}

// readSetting returns the first MiB of a file that is optional.
func readSetting(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 1<<20)) // what can be read must do
	return string(text)
}

// readHeaders reads lines of the form "Name: value". It skips any other, which would make every request fail.
func readHeaders(path string) http.Header {
	headers := http.Header{}
	for line := range strings.Lines(readSetting(path)) {
		name, value, _ := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		value = strings.TrimSpace(value)
		if isHeaderName(name) && isHeaderValue(value) {
			headers.Add(name, value)
		}
	}
	return headers
}

// isHeaderName reports whether name is a token, as section 5.6.2 of RFC 9110 defines it.
func isHeaderName(name string) bool {
	const delimiters = `"(),/:;<=>?@[\]{}`
	isInvisible := func(r rune) bool { return r <= ' ' || r > '~' }
	return name != "" && !strings.ContainsAny(name, delimiters) && !strings.ContainsFunc(name, isInvisible)
}

func isHeaderValue(value string) bool {
	isForbidden := func(r rune) bool { return unicode.IsControl(r) && r != '\t' }
	return value != "" && !strings.ContainsFunc(value, isForbidden)
}
