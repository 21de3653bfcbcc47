// Package langenv knows Language Environment (LE), the runtime that C, C++, COBOL and PL/I share on z/OS.
// Its control blocks and linkages are part of the ABI, and so lie below, in format/le and walk/dsa.
package langenv

import (
	"slices"

	"corestack/internal/format/le"
	"corestack/internal/lang"
	"corestack/internal/report"
)

// New returns LE, which needs nothing of the process.
func New(*lang.Process) lang.Runtime {
	return lang.Runtime{PartOf: func(frame *report.Frame) lang.Part { return lang.Part{IsLibrary: Owns(frame)} }}
}

// threadRoots are the routines that LE starts a thread's stack with, and enclaveRoots those that it starts a program's with.
var (
	threadRoots  = []string{"CELQPCMM", "CEEOPCMM"}
	enclaveRoots = []string{"CELQINIT", "CEEBBEXT", "CEECRINI"}
)

// IsRoot reports whether a routine is one that LE starts a stack with.
func IsRoot(name string) bool {
	return slices.Contains(threadRoots, name) || slices.Contains(enclaveRoots, name)
}

// MainProgram returns the frame that LE started the enclave for, or nil.
func MainProgram(frames []*report.Frame, stop report.Stop) *report.Frame {
	isOldest := stop == report.Outermost
	for _, frame := range slices.Backward(frames) {
		if slices.Contains(threadRoots, frame.Symbol) {
			return nil
		}
		if frame.Symbol == "main" {
			return frame
		}
		isUnknown := frame.Symbol == "" && frame.Entry == nil
		if isUnknown || Owns(frame) {
			continue
		}
		// C's constructors run before main, so in C only the name counts.
		isOtherLanguage := frame.Member != 0 && le.Member(frame.Member) != le.MemberC
		if isOldest && frame.Symbol != "" && isOtherLanguage {
			return frame
		}
		isOldest = false
	}
	return nil
}

// KindOf returns the kind of failure that one of LE's own abends or conditions stands for, or nothing.
func KindOf(abend, condition string) report.Kind {
	const (
		heapCheckFailed = "U4042"
		heapDamaged     = "CEE0802C"
		abortRaised     = "CEE5207E"
	)
	switch {
	case abend == heapCheckFailed, condition == heapDamaged:
		return report.HeapCorruption
	case condition == abortRaised:
		return report.Abort
	}
	return ""
}
