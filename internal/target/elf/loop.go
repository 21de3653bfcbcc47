package elf

import (
	"corestack/internal/core"
	"corestack/internal/target"
)

type loopFinder struct{ *analysis }

func newLoopFinder(a *analysis, _ core.Mark) *loopFinder { return &loopFinder{a} }

func (f *loopFinder) stuckPlace(s *subject) target.Suspect {
	place := f.signable(s.Stack)
	place.Frame = f.judge.Blame(s.Stack.Frames, s.start)
	return place
}
