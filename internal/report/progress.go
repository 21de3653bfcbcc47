package report

import "io"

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
