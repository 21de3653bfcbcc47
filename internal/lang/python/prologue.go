package python

// Up to 3.12, an evaluator makes its C frame the thread's newest before it has filled it in. A stack overflow often
// strikes just then. But every call of the evaluator has its C frame at the same offset, so the native stack shows the one before.

// withoutPrologue reads a thread state again from its second C frame, if the evaluator was stopped and the first does not lead there.
func (s *splicer) withoutPrologue(state *threadState) *threadState {
	if len(state.cFrames) == 0 {
		return state
	}
	newest := state.cFrames[0]
	if !s.isHeld(newest) || !s.isStopped(s.holders[newest]) {
		return state
	}
	previous, isFound := s.cFrameBelow(newest)
	leadsThere := len(state.cFrames) > 1 && state.cFrames[1] == previous
	if !isFound || leadsThere && len(state.runs) > 0 {
		return state
	}
	older := s.reader.threadState(state.addr, previous)
	if older.err != nil {
		return state
	}
	state.err = nil // nothing is missing
	s.findStates(indexAnchors(older))
	return older
}

// cFrameBelow returns where the next native frame of the same size would have the C frame that a stopped one has at newest.
func (s *splicer) cFrameBelow(newest uint64) (addr uint64, isFound bool) {
	holder := s.holders[newest]
	own := s.memory[holder]
	for physical := holder + 1; physical < len(s.memory); physical++ {
		other := s.memory[physical]
		if other.End-other.Start == own.End-own.Start && s.isOwn(physical) {
			return other.Start + newest - own.Start, true
		}
	}
	return 0, false
}
