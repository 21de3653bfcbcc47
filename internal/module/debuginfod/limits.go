package debuginfod

import (
	"context"
	"errors"
	"io"
	"time"
)

// bytesPerTimeout is the least that a server must send within DEBUGINFOD_TIMEOUT, as debuginfod-client-config(7) says.
const bytesPerTimeout = 100 << 10

// watchdog ends a transfer that is silent or only trickles. A nil one never does.
type watchdog struct {
	timeout time.Duration
	timer   *time.Timer
	// received counts the bytes since the timer was last set.
	received int
}

// startWatchdog returns nil if timeout is zero.
func startWatchdog(timeout time.Duration, abort func()) *watchdog {
	if timeout == 0 {
		return nil
	}
	return &watchdog{timeout: timeout, timer: time.AfterFunc(timeout, abort)}
}

func (w *watchdog) noteBytes(count int) {
	if w == nil {
		return
	}
	w.received += count
	if w.received >= bytesPerTimeout {
		w.received = 0
		w.timer.Reset(w.timeout)
	}
}

func (w *watchdog) stop() {
	if w != nil {
		w.timer.Stop()
	}
}

// limitedBody reads an answer within the limits on its size and its speed.
type limitedBody struct {
	ctx      context.Context
	source   io.Reader
	maxSize  int64
	watchdog *watchdog

	size int64
	// err is why the reading failed. It tells a fault of the transfer from one of the disk.
	err error
}

func (b *limitedBody) Read(p []byte) (int, error) {
	// The body of a file address would go on after the context ends.
	if err := b.ctx.Err(); err != nil {
		b.err = err
		return 0, err
	}
	n, err := b.source.Read(p)
	b.watchdog.noteBytes(n)
	b.size += int64(n)
	if b.size > b.maxSize {
		err = tooLarge
	}
	if !errors.Is(err, io.EOF) {
		b.err = err
	}
	return n, err
}
