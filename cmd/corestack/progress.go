package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"corestack/internal/report"
)

// progressOn shows a bar on a terminal, for work that takes long enough to be noticed. Elsewhere it is nil.
func progressOn(w io.Writer) report.Progress {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	return func(label string, src io.Reader, total int64) (io.Reader, func()) {
		m := &meter{terminal: w, label: label, total: total, started: time.Now()}
		return io.TeeReader(src, m), m.finish
	}
}

// meter counts bytes, and makes its bar only once the wait is long.
type meter struct {
	terminal    io.Writer
	label       string
	done, total int64
	started     time.Time
	bar         *progressbar.ProgressBar
}

func (m *meter) Write(p []byte) (int, error) {
	const patience, redraw = 500 * time.Millisecond, 100 * time.Millisecond
	if m.done += int64(len(p)); m.bar == nil && time.Since(m.started) > patience {
		m.bar = progressbar.NewOptions64(m.total, progressbar.OptionSetWriter(m.terminal), progressbar.OptionSetDescription(m.label),
			progressbar.OptionShowBytes(true), progressbar.OptionThrottle(redraw), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(20))
	}
	if m.bar != nil {
		_ = m.bar.Set64(m.done) // a bar that cannot be drawn must not stop the work
	}
	return len(p), nil
}

func (m *meter) finish() {
	if m.bar != nil {
		_, _ = m.bar.Finish(), m.bar.Clear()
	}
}
