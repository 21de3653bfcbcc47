package unpack

import (
	"math/bits"

	"corestack/internal/report"
)

// A decoder's window is the part of its output that the input can refer back to, and so is what it must keep in memory.
const (
	// anyWindow is granted to any file. `xz -9` needs 64 MiB, and `zstd --long` 128.
	anyWindow Size = 256 << 20
	// windowPerByte lets a larger file have a larger one. A core that is not nearly all zeros shrinks far less.
	windowPerByte = 200
	// longestWindow is that of `zstd --long=31`.
	longestWindow Size = 2 << 30
)

// maxWindow returns the most memory that a decoder may take for the file. It is a power of two.
func (f *File) maxWindow() Size {
	wanted := min(max(anyWindow, windowPerByte*f.StoredSize, f.options.MaxSize), longestWindow)
	return 1 << bits.Len64(uint64(wanted-1))
}

func windowTooLarge(compressor string, limit Size) error {
	if limit == longestWindow {
		return report.OverLimit.Fail("needs more than %v of memory for its %s window, which is the limit; unpack it first", limit, compressor)
	}
	return report.OverLimit.Fail("needs more than %v of memory for its %s window, the limit for so small a file; if it is a real dump, give --max-size %v, or unpack it first",
		limit, compressor, DefaultMaxSize)
}
