package hang

// Frame is a physical frame of a thread, as far as it matters for where the thread is stuck.
type Frame struct {
	// IsOwn says that it runs the program's own code.
	IsOwn bool
	// Repeats reports whether it lies in a loop of its function, or is the outermost call of a recursion.
	Repeats func() bool
	// CallsIndirectly says that it reached the frame before it through a pointer.
	CallsIndirectly bool
}

// StuckFrame returns the index of the frame that a busy thread is stuck in, or -1 if none is the program's. A function
// that is in no loop will return, so it is only where the thread happened to be caught.
func StuckFrame(frames []Frame) int {
	// A library may have the loop, and then the frame that called it is the best there is.
	libraryCaller := -1
	hasPassedLibrary := false
	for i, frame := range frames {
		if !frame.IsOwn {
			hasPassedLibrary = true
			continue
		}
		if !frame.Repeats() {
			if libraryCaller < 0 || !frames[i-1].IsOwn {
				libraryCaller = i
			}
			continue
		}
		// Such a loop may be a harness's, which calls each test in turn.
		mayRunTests := frame.CallsIndirectly && libraryCaller >= 0
		if mayRunTests && hasPassedLibrary {
			return libraryCaller
		}
		return i
	}
	return libraryCaller
}
