package debuginfod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"corestack/internal/report"
)

// maxRedirects is the limit that elfutils gives to curl.
const maxRedirects = 6

// download is the request for one file from one server.
type download struct {
	client   *Client
	server   *server
	key      fileKey
	progress report.Progress
	// begun says that the server has started to send the file.
	begun bool
}

// run puts the file in the cache, or returns why it did not.
func (d *download) run(ctx context.Context) *failure {
	settings := d.client.settings
	if settings.maxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, settings.maxTime)
		defer cancel()
	}
	failed := d.attempt(ctx)
	for range settings.retryLimit {
		if failed == nil || !failed.retry || ctx.Err() != nil {
			break
		}
		failed = d.attempt(ctx)
	}
	return failed
}

func (d *download) attempt(ctx context.Context) *failure {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	timeout := d.client.settings.timeout
	watchdog := startWatchdog(timeout, func() { abort(tooSlow(timeout)) })
	defer watchdog.stop()

	response, err := d.get(ctx)
	if err != nil {
		return d.explain(ctx, err)
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	if failed := d.checkHeader(response); failed != nil {
		return failed
	}
	d.begun = true

	label := fmt.Sprintf("fetching the %s %.8s", d.key.kind, d.key.id)
	watched, done := d.progress.Watch(label, response.Body, announcedSize(response))
	defer done()
	body := &limitedBody{ctx: ctx, source: watched, maxSize: d.maxSize(), watchdog: watchdog}
	failed := d.client.cache.store(d.key, body)
	if body.err != nil {
		return d.explain(ctx, body.err)
	}
	return failed
}

// defaultMaxSize keeps a server that never stops from filling the disk. The largest debug files have a few GiB.
const defaultMaxSize = 32 << 30

func (d *download) maxSize() int64 {
	limit := cmp.Or(d.client.settings.maxSize, defaultMaxSize)
	if d.key.kind == source {
		return min(limit, maxSourceSize)
	}
	return limit
}

func (d *download) get(ctx context.Context) (*http.Response, error) {
	address := d.server.address.JoinPath(d.key.urlPath()...)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, badAddress
	}
	request.Header = d.client.settings.headers.Clone()
	if address.Scheme == "file" {
		return d.client.local.Do(request)
	}
	return d.client.web.Do(request)
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return tooManyRedirects
	}
	// It would show the next server a token in the first one's path or query.
	next.Header.Del("Referer")
	return nil
}

// checkHeader returns nil if the body is worth reading.
func (d *download) checkHeader(response *http.Response) *failure {
	switch {
	case response.StatusCode == http.StatusNotFound:
		return noSuchFile
	case d.client.settings.maxSize > 0 && response.StatusCode == http.StatusNotAcceptable: // the answer to X-Debuginfod-Maxsize
		return tooLarge
	case response.StatusCode != http.StatusOK:
		return refusal(response.StatusCode)
	case announcedSize(response) > d.maxSize():
		return tooLarge
	}
	return nil
}

// announcedSize returns the size of the file, or -1 if the server does not say.
func announcedSize(response *http.Response) int64 {
	if response.ContentLength >= 0 {
		return response.ContentLength
	}
	// An answer that is compressed on its way has only this header.
	if size := parseNumber(response.Header.Get("X-Debuginfod-Size"), 0); size > 0 {
		return size
	}
	return -1
}

// explain prefers the reason for which we ended a transfer to the error that ending it caused.
func (d *download) explain(ctx context.Context, err error) *failure {
	cause := context.Cause(ctx)
	if cause == nil {
		return networkFailure(err)
	}
	if !errors.Is(cause, context.DeadlineExceeded) {
		return networkFailure(cause)
	}
	if d.begun {
		return outOfTime(overLimit, d.client.settings.maxTime)
	}
	return outOfTime(noAnswer, d.client.settings.maxTime)
}
