package main

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"corestack/internal/render"
	"corestack/internal/report"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progressOn shows a bar of bytes on a terminal. Elsewhere it is nil.
func progressOn(w io.Writer) report.Progress {
	if !isTerminal(w) {
		return nil
	}
	// The wait counts from the first piece of work, since many short ones make a long one.
	started := sync.OnceValue(time.Now)
	return func(label string, src io.Reader, total int64) (io.Reader, func()) {
		bar := lateBar{terminal: w, label: render.Printable(label), unit: progressbar.OptionShowBytes(true), started: started()}
		m := &meter{src: src, total: total, bar: bar}
		return m, m.bar.finish
	}
}

// countOn is progressOn for files.
func countOn(w io.Writer) func(done, total int) {
	if !isTerminal(w) {
		return nil
	}
	bar := lateBar{terminal: w, label: "reading dumps", unit: progressbar.OptionShowCount()}
	return func(done, total int) {
		if done == 1 {
			bar.started = time.Now()
		}
		if bar.set(int64(done), int64(total)); done == total {
			bar.finish()
		}
	}
}

type meter struct {
	src         io.Reader
	done, total int64
	bar         lateBar
}

func (m *meter) Read(p []byte) (int, error) {
	if m.total > 0 {
		p = p[:min(int64(len(p)), m.total/100+1)] // one buffer of packed zeros can be the whole job
	}
	n, err := m.src.Read(p)
	m.done += int64(n)
	m.bar.set(m.done, m.total)
	return n, err
}

// lateBar shows only once the wait is long enough to be noticed.
type lateBar struct {
	terminal io.Writer
	label    string
	unit     progressbar.Option
	started  time.Time
	shown    *progressbar.ProgressBar
}

func (b *lateBar) set(done, total int64) {
	const patience, redraw = 500 * time.Millisecond, 100 * time.Millisecond
	if b.shown == nil && time.Since(b.started) > patience {
		b.shown = progressbar.NewOptions64(total, progressbar.OptionSetWriter(b.terminal), progressbar.OptionSetDescription(b.label),
			b.unit, progressbar.OptionThrottle(redraw), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(20))
	}
	if b.shown != nil {
		_ = b.shown.Set64(done) // a bar that cannot be drawn must not stop the work
	}
}

func (b *lateBar) finish() {
	if b.shown != nil {
		_, _ = b.shown.Finish(), b.shown.Clear()
	}
}
