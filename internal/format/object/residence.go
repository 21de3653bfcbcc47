package object

import "os"

// residence keeps a section that is read from front to back from filling the process's memory.
// One touch of a mapped file can bring in 2 MiB, which would stay until the file is closed.
type residence struct {
	// mapped is the whole file; nil if that is in ordinary memory.
	mapped []byte
	// start is where the section is in the file, and released how much of it has been given up.
	start, released uint64
}

// reached gives up the pages before an offset in the section. They come back if they are read again.
func (r *residence) reached(offset uint64) {
	const step = 1 << 20
	if offset < r.released+step || r.start+offset > uint64(len(r.mapped)) {
		return
	}
	wholePages := ^uint64(os.Getpagesize() - 1)
	releasePages(r.mapped[(r.start+r.released)&wholePages : (r.start+offset)&wholePages])
	r.released = offset
}
