package debuginfod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"corestack/internal/disk"
	"corestack/internal/format/elfraw"
)

func (c *Client) fetch(server string, id elfraw.BuildID, kind Kind, path string) error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	stalled := time.AfterFunc(c.stall, func() { cancel(fmt.Errorf("it sent nothing for %v", c.stall)) })
	defer stalled.Stop()
	defer time.AfterFunc(c.deadline, func() { cancel(fmt.Errorf("it took more than DEBUGINFOD_MAXTIME, %v", c.deadline)) }).Stop()

	response, err := get(ctx, server, id, kind)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	switch {
	case response.StatusCode == http.StatusNotFound:
		return errNotFound
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("it answered %s", response.Status)
	case response.ContentLength > c.maxSize:
		return errTooLarge
	}
	body, done := c.progress.Watch(fmt.Sprintf("fetching the %s %.8s", kind, id), response.Body, response.ContentLength)
	defer done()
	download := &download{body: body, left: c.maxSize, onData: func() { stalled.Reset(c.stall) }}
	if err := keep(path, download); download.left < 0 {
		return errTooLarge
	} else if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func get(ctx context.Context, server string, id elfraw.BuildID, kind Kind) (*http.Response, error) {
	if !strings.Contains(server, "://") {
		server = "http://" + server
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("%s/buildid/%s/%s", strings.TrimRight(server, "/"), id, kind), nil)
	if err != nil {
		return nil, errors.Unwrap(err) // which leaves out the address
	}
	request.Header.Set("User-Agent", "corestack")
	headers, _ := os.ReadFile(os.Getenv("DEBUGINFOD_HEADERS_FILE")) // optional
	for line := range strings.Lines(string(headers)) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			request.Header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
	client := http.DefaultClient
	if request.URL.Scheme == "file" { // only here, so that no server can redirect to a local file
		client = &http.Client{Transport: http.NewFileTransport(http.Dir("/"))}
	}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err
	}
	return response, err
}

// keep writes a file whole or not at all.
func keep(path string, contents io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return disk.ReplaceWith(path, contents)
}

// download ends at a size, and tells of each read.
type download struct {
	body   io.Reader
	left   int64
	onData func()
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.body.Read(p)
	if d.left -= int64(n); d.left < 0 {
		return 0, errTooLarge
	}
	d.onData()
	return n, err
}
