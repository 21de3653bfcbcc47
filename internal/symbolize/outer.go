package symbolize

import "slices"

// Outer returns the stack without its first few physical frames.
func (s *Stack) Outer(skipped int) *Stack {
	outer := *s
	first := s.starts[skipped]
	outer.Frames = s.Frames[first:]
	outer.Physical.Frames = s.Physical.Frames[skipped:]
	outer.Physical.Activations = s.Physical.Activations[min(skipped, len(s.Physical.Activations)):]
	outer.starts = slices.Clone(s.starts[skipped:])
	for i := range outer.starts {
		outer.starts[i] -= first
	}
	return &outer
}
