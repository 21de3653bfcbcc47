package signature

import (
	"slices"

	"corestack/internal/report"
)

// mayBeAnother reports whether a frame may be any of several functions that share its code, and its
// caller's name does not stand for one of them. A bug in each would then have the same signature.
func mayBeAnother(frame *report.Frame) bool {
	if frame.Folding == nil || frame.FollowsFromCaller {
		return false
	}
	own := plainName(frame.Function)
	return slices.ContainsFunc(frame.Alternatives, func(name string) bool { return plainName(name) != own })
}
