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
	var texts, builds, callers []string
	for _, stack := range stacks {
		if stack.Quality != report.Strong {
			signed.Quality = report.Weak
		}
		builds = appendNew(builds, stack.Place.Build)
		callers = appendNew(callers, stack.Place.Callers)
		count := len(texts)
		texts = appendNew(texts, stack.names)
		if len(texts) > count && count < mostSpelled {
			signed.Frames = append(signed.Frames, stack.Frames...)
		}
		signed.Explanation = append(signed.Explanation, stack.Explanation...)
	}
	if len(texts) > mostSpelled {
		rest := texts[mostSpelled:]
		texts = append(texts[:mostSpelled], fmt.Sprintf("%d more (%s)", len(rest), shortHash(strings.Join(rest, " & "))))
	}
	signed.Text = strings.TrimSuffix(string(failure.Crash.Kind)+" | "+strings.Join(texts, " & "), " | ")
	signed.ID = idOf(signed.Text)
	signed.Place = stacks[0].Place
	signed.Place.Build = strings.Join(builds, "+")
	if len(callers) > 0 {
		signed.Place.Callers = shortHash(strings.Join(callers, " & "))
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
			Doubt: cmp.Or(failure.Doubt, suspect.Doubt), PlaceOf: suspect.PlaceOf, BuildOf: suspect.BuildOf,
		}
		stack := stuckStack{Signature: Of(alone, judge, explain), rank: suspect.Rank}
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

// appendNew appends a word unless it is empty, or is in the list.
func appendNew(list []string, word string) []string {
	if word == "" || slices.Contains(list, word) {
		return list
	}
	return append(list, word)
}
