package signature

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"corestack/internal/report"
	"corestack/internal/role"
	"corestack/internal/target"
)

// stuckStack is the signature that one suspect would have alone.
type stuckStack struct {
	*report.Signature
	rank  int
	names string
}

// ofHang signs a hang or a deadlock by the distinct stacks of all its suspects, in an order that no run changes.
func ofHang(failure *target.Failure, judge role.Judge, explain bool) *report.Signature {
	const mostSpelled = 4
	stacks := stuckStacks(failure, judge, explain)
	signed := &report.Signature{Quality: report.Strong}
	var texts, builds, callers wordSet
	for _, stack := range stacks {
		if stack.Quality != report.Strong {
			signed.Quality = report.Weak
		}
		builds.add(stack.Place.Build)
		callers.add(stack.Place.Callers)
		isNew := texts.add(stack.names)
		if isNew && len(texts.words) <= mostSpelled {
			signed.Frames = append(signed.Frames, stack.Frames...)
		}
		signed.Explanation = append(signed.Explanation, stack.Explanation...)
	}
	spelled := texts.words
	if len(spelled) > mostSpelled {
		rest := spelled[mostSpelled:]
		summary := fmt.Sprintf("%d more (%s)", len(rest), shortHash(strings.Join(rest, " & ")))
		spelled = append(spelled[:mostSpelled], summary)
	}
	signed.Text = string(failure.Crash.Kind)
	if len(spelled) > 0 {
		signed.Text += " | " + strings.Join(spelled, " & ")
	}
	signed.ID = idOf(signed.Text)
	signed.Place = stacks[0].Place
	signed.Place.Build = strings.Join(builds.words, "+")
	if len(callers.words) > 0 {
		signed.Place.Callers = shortHash(strings.Join(callers.words, " & "))
	}
	return signed
}

// stuckStacks leaves out those that are like an earlier one.
func stuckStacks(failure *target.Failure, judge role.Judge, explain bool) []stuckStack {
	type key struct {
		rank    int
		names   string
		place   report.Place
		quality report.Quality
	}
	isSeen := map[key]bool{}
	var stacks []stuckStack
	for _, suspect := range failure.Suspects {
		alone := &target.Failure{
			Crash: &report.Crash{Kind: failure.Crash.Kind, Frame: suspect.Frame}, Thread: suspect.Thread,
			Doubt: cmp.Or(failure.Doubt, suspect.Doubt), PlaceOf: suspect.PlaceOf, BuildOf: suspect.BuildOf, IsGenerated: suspect.IsGenerated,
		}
		if suspect.Thread.ID == failure.Thread.ID {
			alone.Numbers = failure.Numbers
		}
		b := newBuilder(alone, judge, explain)
		b.signsRoot = suspect.SignsRoot
		stack := stuckStack{Signature: b.build(), rank: suspect.Rank}
		stack.names = strings.Join(stack.Frames, " | ")
		for i, reason := range stack.Explanation {
			stack.Explanation[i] = fmt.Sprintf("thread %s: %s", suspect.Thread.ID, reason)
		}
		k := key{rank: stack.rank, names: stack.names, place: stack.Place, quality: stack.Quality}
		if !isSeen[k] {
			isSeen[k] = true
			stacks = append(stacks, stack)
		}
	}
	slices.SortStableFunc(stacks, func(a, b stuckStack) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), strings.Compare(a.names, b.names), a.Place.Compare(b.Place))
	})
	return stacks
}

// wordSet keeps the order in which its words came.
type wordSet struct {
	words []string
	has   map[string]bool
}

// add reports whether the word is new. An empty one is left out.
func (s *wordSet) add(word string) bool {
	if word == "" || s.has[word] {
		return false
	}
	if s.has == nil {
		s.has = map[string]bool{}
	}
	s.has[word] = true
	s.words = append(s.words, word)
	return true
}
