package signature

import (
	"path"
	"slices"

	"corestack/internal/lang"
	"corestack/internal/report"
	"corestack/internal/role"
)

// takeCallers takes the first few functions of the program's own, from the frame to blame on.
func (b *builder) takeCallers(first int) {
	wanted := wantedNames
	if b.crash.Kind == report.StackSmashing {
		wanted = 1 // the return address is what was overwritten
	}
	if first > 0 {
		b.note("#0-%d: left out, as they lie above the frame to blame", b.failure.NumberOf(first)-1)
	}
	for i := first; len(b.Frames) < wanted; i++ {
		if i >= min(len(b.frames), first+searched) {
			if !b.reachesBottom() || i < len(b.frames) {
				b.weaken("the stack ends early")
			}
			break
		}
		if !b.consider(i) {
			break
		}
	}
	b.requireScript(first, searched)
	if len(b.Frames) > 0 {
		return
	}
	b.weaken("no frame is the program's own")
	if first < len(b.frames) && b.frames[first].Trust != report.Guessed && b.frames[first].Module != "" {
		b.Frames = []string{nameOf(b.frames[first])}
	}
}

// consider takes the i'th frame if it helps, and reports whether those after it may.
func (b *builder) consider(i int) bool {
	frame := b.frames[i]
	if len(b.Frames) > 0 && b.failure.IsGenerated != nil && b.failure.IsGenerated(i) {
		b.note("#%d: left out with those below it, since a JIT's frames vary from run to run", b.failure.NumberOf(i))
		return false
	}
	if frame.MayFollowGap && frame.Trust != report.Guessed {
		b.weaken("frames may be missing before #%d", b.failure.NumberOf(i))
	}
	name := nameOf(frame)
	part := b.judge.PartOf(frame)
	blamed := b.blamedPart()
	switch {
	case frame.Trust == report.Guessed:
		b.weaken("#%d and those below it are guesses", b.failure.NumberOf(i))
		return false
	case frame.Role == report.Startup:
		return false
	case frame.Role == report.Trampoline && len(b.Frames) > 0:
		b.note("#%d: left out with those below it, since a signal can arrive anywhere", b.failure.NumberOf(i))
		return false
	case part.EndsSignature && len(b.Frames) > 0:
		b.note("#%d %s: left out with those below it, which not every dump holds", b.failure.NumberOf(i), name)
		return false
	case part.IsInterpreter && part.RunsOtherCode && blamed.IsInterpreter:
		b.note("#%d %s: left out with those below it, as it runs the script that led here", b.failure.NumberOf(i), name)
		return false
	case part.IsInterpreter && !blamed.IsInterpreter:
		b.note("#%d %s: left out, as an interpreter's frames vary from run to run", b.failure.NumberOf(i), name)
	case frame.IsScript() && part.IsDependency && !blamed.IsDependency:
		b.note("#%d %s: left out, as it would change with each release of that library", b.failure.NumberOf(i), name)
	case part.IsDependency && frame.Function == "" && !blamed.IsDependency:
		b.note("#%d %s: left out, as it would change with each build of that library", b.failure.NumberOf(i), name)
	case !b.judge.IsSigned(b.frames[i:]):
		b.note("#%d %s: left out, as it is not the program's own", b.failure.NumberOf(i), frame.Function)
	case slices.Contains(b.Frames, name):
		b.note("#%d %s: left out, as it recurs", b.failure.NumberOf(i), name)
	case len(b.Frames) > 0 && b.isRoot(i) && (part.IsMain || !b.signsRoot):
		b.note("#%d %s: left out, as it only says which thread this is", b.failure.NumberOf(i), name)
		return false
	default:
		b.take(i, name)
	}
	return true
}

func (b *builder) blamedPart() lang.Part {
	if b.crash.Frame == nil {
		return lang.Part{}
	}
	return b.judge.PartOf(b.frames[*b.crash.Frame])
}

func (b *builder) take(i int, name string) {
	frame := b.frames[i]
	if !b.isReliable(i) {
		b.weaken("#%d has no name that can be relied on", b.failure.NumberOf(i))
	}
	if len(b.taken) == 0 && mayBeAnother(frame) {
		b.weaken("#%d shares its code with other functions, and nothing tells which was called", b.failure.NumberOf(i))
	}
	// Every program has a main, so its file must say which.
	if b.judge.PartOf(frame).IsMain && frame.File != "" && !frame.Mismatch {
		name += " in " + path.Base(frame.File)
	}
	b.note("#%d %s: taken", b.failure.NumberOf(i), name)
	b.Frames = append(b.Frames, name)
	b.taken = append(b.taken, i)
}

// isRoot reports whether the i'th frame is main, or the function that its thread was started with.
func (b *builder) isRoot(i int) bool {
	const mostBelow = 64
	if b.frames[i].IsScript() {
		return b.judge.PartOf(b.frames[i]).IsMain
	}
	if role.IsEntry(b.frames[i]) {
		return true
	}
	if !b.reachesBottom() || len(b.frames)-i > mostBelow {
		return false
	}
	for below := i + 1; below < len(b.frames); below++ {
		if b.judge.IsSigned(b.frames[below:]) {
			return false
		}
	}
	return true
}
