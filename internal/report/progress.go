package report

import (
	"io"
	"sync/atomic"
)

// Progress shows how long work is going: it passes on src, which has total bytes, or -1 if that is not known.
// The work calls done at its end.
type Progress func(label string, src io.Reader, total int64) (watched io.Reader, done func())

// Watch calls p, which may be nil.
func (p Progress) Watch(label string, src io.Reader, total int64) (watched io.Reader, done func()) {
	if p == nil {
		return src, func() {}
	}
	return p(label, src, total)
}

// OneAtATime shows work only if no other is being shown, since their bars would share one line.
func (p Progress) OneAtATime() Progress {
	var showing atomic.Bool
	return func(label string, source io.Reader, total int64) (io.Reader, func()) {
		if !showing.CompareAndSwap(false, true) {
			return source, func() {}
		}
		watched, done := p.Watch(label, source, total)
		return watched, func() {
			done()
			showing.Store(false)
		}
	}
}
