package symbolize

import (
	"slices"

	"corestack/internal/format/debuginfo"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// Stack is a thread's named frames, each of which belongs to one physical frame. A physical
// frame has a named one for each inlined call, one for its own function, and any that were spliced in.
type Stack struct {
	Physical walk.Stack
	// Frames come innermost first. Alike frames are one pointer, so one is changed only through SetRole or Own.
	Frames []*report.Frame
	// Beyond has a script's frames that belong to no physical one. They are shown last, and are neither blamed nor signed.
	Beyond []*report.Frame

	names *Names
	// starts has the index in Frames at which each physical frame begins, and then the number of Frames.
	starts []int32
}

// Stack lists the named frames of a walk, all of whose frames have been named. Once it has
// limit of them, it cuts the walk short.
func (n *Names) Stack(physical walk.Stack, limit int) *Stack {
	count := len(physical.Frames)
	s := &Stack{Physical: physical, names: n, Frames: make([]*report.Frame, 0, count), starts: make([]int32, 1, count+1)}
	folded := n.chooseAmongFolded(physical.Frames)
	var named *naming
	for i, frame := range physical.Frames {
		if len(s.Frames) >= limit {
			s.Physical.Cut(i)
			break
		}
		isRepeat := i > 0 && frame == physical.Frames[i-1]
		if folded != nil {
			named = folded[i]
		} else if !isRepeat {
			named = n.namings[frame]
		}
		s.Frames = append(s.Frames, n.withCalledAs(named, physical.Frames[i+1:]).frames...)
		s.starts = append(s.starts, int32(len(s.Frames)))
	}
	return s
}

// PhysicalIndex returns which physical frame the i'th named frame belongs to.
func (s *Stack) PhysicalIndex(i int) int {
	next, _ := slices.BinarySearch(s.starts, int32(i+1))
	return next - 1
}

// Span returns the indexes of the named frames of one physical frame, from first up to limit. The last is its own function.
func (s *Stack) Span(physical int) (first, limit int) {
	return int(s.starts[physical]), int(s.starts[physical+1])
}

// Call returns what DWARF says of the i'th named frame, which may be nothing.
func (s *Stack) Call(i int) debuginfo.Call { return s.names.origins[s.Frames[i]].call }

// IsSpliced reports whether the i'th named frame was put in by Splice, and so is no call in the machine code.
func (s *Stack) IsSpliced(i int) bool {
	_, isNative := s.names.origins[s.Frames[i]]
	return !isNative
}

// Insertion is frames that go before a named one, as part of its physical frame.
type Insertion struct {
	Before int
	Frames []*report.Frame
}

// Splice is for the calls that leave no frame of their own, such as an interpreter's. The insertions must be in order.
func (s *Stack) Splice(insertions ...Insertion) {
	var frames []*report.Frame
	copied := 0
	for physical := range len(s.starts) - 1 {
		limit := int(s.starts[physical+1])
		for ; len(insertions) > 0 && insertions[0].Before < limit; insertions = insertions[1:] {
			frames = append(frames, s.Frames[copied:insertions[0].Before]...)
			frames = append(frames, insertions[0].Frames...)
			copied = insertions[0].Before
		}
		s.starts[physical+1] = int32(len(frames) + limit - copied)
	}
	s.Frames = append(frames, s.Frames[copied:]...)
}

// SetRole gives a role to the named frames from first up to limit, and to no others that are like them.
func (s *Stack) SetRole(first, limit int, role report.Role) {
	for i := first; i < limit; i++ {
		s.Frames[i] = s.names.inRole(s.Frames[i], role)
	}
}

// inRole returns the copy of a frame that has a role.
func (n *Names) inRole(frame *report.Frame, role report.Role) *report.Frame {
	key := roleKey{frame: frame, role: role}
	if n.withRole[key] == nil {
		n.withRole[key] = n.clone(frame)
		n.withRole[key].Role = role
	}
	return n.withRole[key]
}

// Own makes the i'th named frame a copy that no other shares, and returns it.
func (s *Stack) Own(i int) *report.Frame {
	s.Frames[i] = s.names.clone(s.Frames[i])
	return s.Frames[i]
}
