package signature

import (
	"slices"

	"corestack/internal/report"
)

// requireScript weakens the signature if an interpreter is blamed, although one of count frames was running a script.
func (b *builder) requireScript(first, count int) {
	runsScript := func(frame *report.Frame) bool {
		part := b.judge.PartOf(frame)
		return part.IsInterpreter && part.RunsOtherCode
	}
	if b.blamedPart().IsInterpreter && slices.ContainsFunc(b.frames[first:min(len(b.frames), first+count)], runsScript) {
		b.weaken("the script that led the interpreter here is not known")
	}
}

// scriptRecurs reports whether a function of a script takes part in a recursion.
func (b *builder) scriptRecurs(first int) bool {
	counts := map[string]int{}
	for _, frame := range b.frames[first:min(len(b.frames), first+searched)] {
		if !frame.IsScript() {
			continue
		}
		counts[frame.Function]++
		if counts[frame.Function] == fewestRounds {
			return true
		}
	}
	return false
}
