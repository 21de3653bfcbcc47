package unpack

import (
	"bufio"
	"io"
	"runtime/debug"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// oneSparseWindow makes the dumps of a batch take turns, since such a window still takes its whole size in addresses.
var oneSparseWindow sync.Mutex

// unzstdSparse is for a small file that does need its large window. A core with many threads is one, being nearly all zeros.
// Those are kept out of memory, and maxWindow bounds the rest.
func unzstdSparse(dst io.Writer, src *bufio.Reader, maxWindow Size) (int, error) {
	oneSparseWindow.Lock()
	defer oneSparseWindow.Unlock()
	// The runtime would clear all of a window that overlaps memory which was used, and not yet given back.
	debug.FreeOSMemory()
	// The collector would take the window for memory in use, and wait for as much garbage.
	defer debug.FreeOSMemory()
	// Without concurrency, WriteTo hands out parts of the window itself.
	in, err := zstd.NewReader(&zstdFilter{src: src, maxWindow: longestWindow}, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(longestWindow)))
	if err != nil {
		return 0, err
	}
	defer in.Close()
	_, err = in.WriteTo(&sparseWindow{dst: dst, maxResident: maxWindow})
	return 0, err
}

// sparseWindow gives up the memory of the zeros that pass through it, which still read as zeros.
type sparseWindow struct {
	dst                   io.Writer
	resident, maxResident Size
}

func (w *sparseWindow) Write(p []byte) (int, error) {
	n, err := w.dst.Write(p)
	for rest := p; len(rest) > 0; {
		zeros := leadingPages(rest, true)
		releaseZeros(rest[:zeros])
		others := leadingPages(rest[zeros:], false)
		w.resident += Size(others)
		rest = rest[zeros+others:]
	}
	if w.resident > w.maxResident {
		return n, windowTooLarge("zstd", w.maxResident)
	}
	return n, err
}
