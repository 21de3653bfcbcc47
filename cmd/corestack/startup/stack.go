// Package startup grows the main goroutine's stack once, while it is shallow. It imports nothing, so it is
// among the first to be initialised. Each later growth would look up every function on the stack, and so
// bring in pages from all over the binary.
package startup

func init() { reserve(0) }

//go:noinline
func reserve(index int) byte {
	var room [40 << 10]byte
	return room[index]
}
