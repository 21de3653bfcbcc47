package symbolize

import (
	"slices"
	"strings"
	"testing"

	"corestack/internal/format/debuginfo"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// stackOf has a physical frame for each word, whose letters are its calls. Equal words are one frame.
func stackOf(words string, limit int) *Stack {
	names := NewNames(nil, false)
	physical := walk.Stack{Stop: report.Outermost}
	frames := map[string]*walk.Frame{}
	for word := range strings.FieldsSeq(words) {
		if frames[word] == nil {
			frames[word] = &walk.Frame{}
			named := &naming{physical: frames[word]}
			names.namings[frames[word]] = named
			for _, letter := range word {
				names.append(named, &report.Frame{Function: string(letter)}, debuginfo.Call{Name: string(letter)})
			}
		}
		physical.Frames = append(physical.Frames, frames[word])
		physical.Activations = append(physical.Activations, walk.Activation{})
	}
	return names.Stack(physical, limit)
}

// spelled is the words again, and checks that each named frame knows its physical one.
func spelled(t *testing.T, s *Stack) string {
	words := make([]string, len(s.Physical.Frames))
	for physical := range words {
		first, limit := s.Span(physical)
		for i := first; i < limit; i++ {
			words[physical] += s.Frames[i].Function
			if got := s.PhysicalIndex(i); got != physical {
				t.Errorf("frame %d belongs to %d, want %d", i, got, physical)
			}
		}
	}
	return strings.Join(words, " ")
}

func TestSplicedFramesJoinAPhysicalOne(t *testing.T) {
	s := stackOf("ab c c de", 100)
	s.Splice(
		Insertion{Before: 1, Frames: []*report.Frame{{Function: "Z"}}},
		Insertion{Before: 3, Frames: []*report.Frame{{Function: "X"}}},
		Insertion{Before: 3, Frames: []*report.Frame{{Function: "Y"}}})
	if got := spelled(t, s); got != "aZb c XYc de" || !s.IsSpliced(4) || s.IsSpliced(6) || s.Call(6).Name != "c" {
		t.Errorf("got %s", got)
	}
}

func TestChangingAFrameLeavesItsLikes(t *testing.T) {
	s := stackOf("a a a a", 100)
	s.SetRole(0, 2, report.Runtime)
	s.Own(3).Line = 7
	f := s.Frames
	if f[0] != f[1] || f[1].Role != report.Runtime || f[2].Role != "" || f[2].Line != 0 || f[3].Line != 7 {
		t.Errorf("got %+v %+v %+v %+v", f[0], f[1], f[2], f[3])
	}
	if slices.ContainsFunc([]int{0, 3}, s.IsSpliced) || s.Call(0).Name != "a" {
		t.Error("a copy has lost its call")
	}
}

func TestInlinedCallsCountTowardsTheLimit(t *testing.T) {
	s := stackOf("abc abc abc d", 5)
	if got := spelled(t, s); got != "abc abc" || len(s.Physical.Activations) != 2 || s.Physical.Stop != report.Limit {
		t.Errorf("got %s, and the stop %s", got, s.Physical.Stop)
	}
}
