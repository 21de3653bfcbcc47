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
		m := &meter{src: src, terminal: w, label: label, total: total, started: time.Now()}
		return m, m.finish
	}
}

// meter counts bytes, and makes its bar only once the wait is long.
type meter struct {
	src         io.Reader
	terminal    io.Writer
	label       string
	done, total int64
	started     time.Time
	bar         *progressbar.ProgressBar
}

func (m *meter) Read(p []byte) (int, error) {
	const patience, redraw = 500 * time.Millisecond, 100 * time.Millisecond
	if m.total > 0 {
		p = p[:min(int64(len(p)), m.total/100+1)] // one buffer of packed zeros can be the whole job
	}
	n, err := m.src.Read(p)
	if m.done += int64(n); m.bar == nil && time.Since(m.started) > patience {
		m.bar = progressbar.NewOptions64(m.total, progressbar.OptionSetWriter(m.terminal), progressbar.OptionSetDescription(m.label),
			progressbar.OptionShowBytes(true), progressbar.OptionThrottle(redraw), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(20))
	}
	if m.bar != nil {
		_ = m.bar.Set64(m.done) // a bar that cannot be drawn must not stop the work
	}
	return n, err
}

func (m *meter) finish() {
	if m.bar != nil {
		_, _ = m.bar.Finish(), m.bar.Clear()
	}
}
