package signature

import (
	"slices"

	"corestack/internal/report"
)

// fewestRounds make a recursion. A scan guesses where such a run of frames starts, but it cannot make one up.
const fewestRounds = 16

// takeRecursion takes the functions that fill the stack, in an order that does not depend
// on where it overflowed. It reports whether there is such a recursion.
func (b *builder) takeRecursion(first int) bool {
	const rarestShare, most = 20, 8
	first = min(first, len(b.frames))
	names := b.ownNames(first)
	counts := map[string]int{}
	rounds := 0
	for _, name := range names {
		if name != "" {
			counts[name]++
			rounds = max(rounds, counts[name])
		}
	}
	if rounds < fewestRounds {
		return false
	}
	for name, count := range counts {
		if count >= max(fewestRounds/2, rounds/rarestShare) {
			b.Frames = append(b.Frames, name)
		}
	}
	slices.Sort(b.Frames)
	b.Frames = b.Frames[:min(len(b.Frames), most)]
	b.note("the functions of the recursion are taken, in alphabetical order")

	isReliable := true
	for offset, name := range names {
		i := first + offset
		if slices.Contains(b.Frames, name) {
			b.taken = append(b.taken, i)
			isReliable = isReliable && b.isReliable(i)
		}
		isUnconfirmed := b.frames[i].Trust == report.Guessed && !b.reachesBottom()
		if b.frames[i].Mismatch || isUnconfirmed {
			isReliable = false
		}
	}
	if !isReliable {
		b.weaken("their names cannot be relied on")
	}
	const longestRound = 64
	b.requireScript(first, longestRound)
	if b.frames[0].Trust == report.Guessed {
		b.weaken("nothing shows that the recursion was still running")
	}
	return true
}

// ownNames returns the names of the frames that are searched, from first on. That of a frame which is not the program's own is empty.
func (b *builder) ownNames(first int) (names []string) {
	scriptRecurs := b.scriptRecurs(first)
	// Each function is judged once, where it first appears.
	byFunction := map[string]string{}
	for i := first; i < min(len(b.frames), first+searched); i++ {
		function := b.frames[i].Function
		if function == "" {
			function = nameOf(b.frames[i])
		}
		name, isJudged := byFunction[function]
		standsForScript := scriptRecurs && b.judge.PartOf(b.frames[i]).IsInterpreter
		if !isJudged && !standsForScript && b.judge.IsSigned(b.frames[i:]) {
			name = nameOf(b.frames[i])
		}
		byFunction[function] = name
		names = append(names, name)
	}
	return names
}
