package elf

import (
	"hash/maphash"
	"slices"

	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
)

// parkedStacks are those that a runtime has put aside, and that no thread is on.
type parkedStacks struct {
	// walker is not the threads'. That one has its own limits, and makes a bundle keep the memory around each frame, which here is the heap.
	walker *walk.Walker
	seed   maphash.Seed
	byHash map[uint64]parkedStack
}

// parkedStack keeps the whole walk, which naming may cut.
type parkedStack struct {
	walked walk.Stack
	named  *symbolize.Stack
}

// parkedStack is lang.Process.ParkedStack.
func (a *analysis) parkedStack(saved *core.Thread) (*symbolize.Stack, int) {
	parked := &a.parked
	if parked.walker == nil {
		parked.walker = walk.New(a.Dump, program{Set: a.Modules, runtimes: a.judge.Runtimes})
		parked.walker.FindSavedContext = a.judge.FindSavedContext
		parked.seed = maphash.MakeSeed()
		parked.byHash = map[uint64]parkedStack{}
	}
	walked := parked.walker.Walk(saved, walk.Request{})
	key := hashOf(walked.Frames, parked.seed)
	known, isKnown := parked.byHash[key]
	if isKnown && known.walked.Detail == walked.Detail && slices.Equal(known.walked.Frames, walked.Frames) {
		return known.named, len(walked.Frames)
	}
	a.names.Add(walked)
	named := a.names.Stack(walked, lang.MaxGoroutineFrames)
	const aborted = false
	a.giveRoles(named, aborted)
	parked.byHash[key] = parkedStack{walked: walked, named: named}
	return named, len(walked.Frames)
}

func hashOf(frames []*walk.Frame, seed maphash.Seed) uint64 {
	var hash maphash.Hash
	hash.SetSeed(seed)
	for _, frame := range frames {
		maphash.WriteComparable(&hash, frame)
	}
	return hash.Sum64()
}

// goroutines lists them only where all threads are shown.
func (a *analysis) goroutines() (report.Goroutines, []report.Warning) {
	if a.options.Brief || a.options.Thread != "" {
		return nil, nil
	}
	found, warnings := a.judge.Goroutines()
	var list report.Goroutines
	list = slices.Grow(list, len(found))
	for i := range found {
		list = append(list, found[i].Goroutine)
	}
	return list, warnings
}
