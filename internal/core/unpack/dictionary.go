package unpack

import "slices"

// pack is the dictionary of PACK, where an entry is its parent's string and one more byte.
type pack struct {
	parent, last [codeCount]code
	recent       recency
	// unfinished is the entry whose last byte is the first of the next string.
	unfinished code
	path       []code
}

func newPack() *pack {
	const blank = 0x40 + 1
	p := &pack{}
	for c := code(codeCount - 1); c >= firstEntry; c-- {
		p.parent[c], p.last[c] = c-1, blank
		p.recent.addNewest(c)
	}
	p.parent[firstEntry] = blank
	return p
}

func (p *pack) expand(c code, out *terseOutput) error {
	reused := p.recent.oldest()
	p.recent.remove(reused)
	p.recent.addNewest(reused)
	// Parents become newer than their children, so the oldest entry is never a parent.
	first := c
	for p.path = p.path[:0]; first >= firstEntry; first = p.parent[first] {
		if first == reused || len(p.path) == codeCount {
			return errBadCode
		}
		p.recent.remove(first)
		p.recent.addNewest(first)
		p.path = append(p.path, first)
	}
	p.last[p.unfinished] = first
	out.put(first)
	for _, entry := range slices.Backward(p.path) {
		out.put(p.last[entry])
	}
	p.parent[reused], p.unfinished = c, reused
	return out.err
}

// spack is the dictionary of SPACK, where an entry joins two strings.
type spack struct {
	halves [codeCount][2]code
	users  [codeCount]uint16
	// unused holds the entries that are no half of another.
	unused         recency
	next, previous code
	stack          []code
}

func newSpack() *spack { return &spack{next: firstEntry} }

func (s *spack) expand(c code, out *terseOutput) error {
	if c >= s.next {
		return errBadCode
	}
	if s.previous != endOfData {
		entry := s.take()
		if entry == endOfData || entry == c || entry == s.previous {
			return errBadCode
		}
		s.halves[entry] = [2]code{s.previous, c}
		for _, half := range s.halves[entry] {
			if s.users[half]++; half >= firstEntry && s.users[half] == 1 {
				s.unused.remove(half)
			}
		}
		s.unused.addNewest(entry)
	}
	s.previous = c
	// Each entry can double a string's length, so the output may have to end this.
	for s.stack = append(s.stack[:0], c); len(s.stack) > 0 && out.err == nil; {
		c, s.stack = s.stack[len(s.stack)-1], s.stack[:len(s.stack)-1]
		for ; c >= firstEntry; c = s.halves[c][0] {
			s.stack = append(s.stack, s.halves[c][1])
		}
		out.put(c)
	}
	return out.err
}

// take returns a fresh entry, or else frees the oldest that is unused.
func (s *spack) take() code {
	if s.next < codeCount {
		s.next++
		return s.next - 1
	}
	entry := s.unused.oldest()
	if entry == endOfData {
		return entry
	}
	s.unused.remove(entry)
	for _, half := range s.halves[entry] {
		if s.users[half]--; half >= firstEntry && s.users[half] == 0 {
			s.unused.addNewest(half)
		}
	}
	return entry
}
