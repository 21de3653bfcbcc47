package signature

import (
	"slices"
	"strings"

	"corestack/internal/report"
)

// findPlace gives the signature the place of its first function, and the builds of its nameless ones.
func (b *builder) findPlace() {
	if len(b.taken) == 0 {
		return
	}
	b.Place = b.failure.PlaceOf(b.taken[0])
	if b.isRecursion {
		b.Place = b.placeOfRecursion()
	}
	var builds []string
	for _, i := range b.taken {
		if b.frames[i].Function == "" {
			builds = append(builds, b.failure.BuildOf(i))
		}
	}
	slices.Sort(builds)
	b.Place.Build = strings.Join(slices.Compact(builds), "+")
	if len(builds) > 0 && b.mayBeLibrarysOwn() {
		b.Place.Callers = b.hashCallers()
	}
}

// placeOfRecursion is the same wherever the stack overflowed, even among overloads that call each other.
func (b *builder) placeOfRecursion() report.Place {
	var places []report.Place
	isSeen := map[*report.Frame]bool{}
	// The innermost frame may be an overload that takes no part.
	for _, i := range b.taken[len(b.taken)/2:] {
		frame := b.frames[i]
		if !isSeen[frame] && nameOf(frame) == b.Frames[0] {
			places = append(places, b.failure.PlaceOf(i))
		}
		isSeen[frame] = true
	}
	if len(places) == 0 {
		return report.Place{}
	}
	return slices.MinFunc(places, report.Place.Compare)
}

// mayBeLibrarysOwn reports whether nameless frames may be a library's that was linked in. They are
// the same for every bug that ends in them, as every panic of a stripped Rust program does.
func (b *builder) mayBeLibrarysOwn() bool {
	switch b.crash.Kind {
	case report.StackOverflow, report.StackSmashing:
		return false
	case report.NullDereference, report.BadAccess, report.BadCall, report.Arithmetic:
		inSharedLibrary := func(frame *report.Frame) bool { return b.judge.PartOf(frame).IsCLibrary }
		return !slices.ContainsFunc(b.frames, inSharedLibrary)
	}
	return true
}

// hashCallers stands for the program's frames below those that were taken.
func (b *builder) hashCallers() string {
	frames := b.frames
	first := b.taken[len(b.taken)-1] + 1
	var callers []string
	for i := first; i < min(len(frames), first+searched) && frames[i].Role != report.Trampoline; i++ {
		if frames[i].Trust == report.Guessed {
			b.weaken("nameless frames need their callers, and #%d is a guess", b.failure.NumberOf(i))
			break
		}
		part := b.judge.PartOf(frames[i])
		// How a script was started, as by a test runner, tells no bug.
		if frames[i].IsScript() && part.IsMain {
			break
		}
		isLibraryScript := frames[i].IsScript() && part.IsDependency
		isStable := b.judge.IsSigned(frames[i:]) && !part.IsInterpreter && !isLibraryScript
		if name := nameOf(frames[i]); isStable && !slices.Contains(callers, name) {
			callers = append(callers, name)
		}
	}
	if !b.reachesBottom() {
		b.weaken("nameless frames need their callers, and the stack ends early")
	}
	return shortHash(strings.Join(callers, " | "))
}
