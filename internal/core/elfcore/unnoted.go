package elfcore

import "corestack/internal/memory"

// Unnoted returns the same memory, for a search whose reads a bundle is not to keep.
func (s *segments) Unnoted() memory.Reader {
	unnoted := *s
	unnoted.file = s.file.Unnoted()
	return &unnoted
}
