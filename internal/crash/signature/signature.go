// Package signature gives one bug one name, whichever CPU, thread or run a dump is from.
// Users store signatures: any change to what they come out as needs a new version.
package signature

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"corestack/internal/crash/role"
	"corestack/internal/report"
)

const (
	version = "v1"
	// names is how many functions tell a bug, and searched how many frames are looked at for them.
	names    = 3
	searched = 4096
)

// Subject is the failure to be signed.
type Subject struct {
	// Crash is nil if nothing failed.
	Crash  *report.Crash
	Thread *report.Thread
	// PlaceOf returns the place of the thread's i'th frame, and BuildOf the build of its file if that is verified.
	PlaceOf func(i int) report.Place
	BuildOf func(i int) string
	// Doubt, if set, says why no signature of this failure can be strong.
	Doubt   string
	Explain bool
}

// builder collects the parts of a signature, and on request the reasons.
type builder struct {
	report.Signature
	Subject
	// taken has the index of each frame whose name is in the signature.
	taken       []int
	isRecursion bool
}

// Of returns the signature of a failure.
func Of(subject Subject) *report.Signature {
	subject.Crash = cmp.Or(subject.Crash, &report.Crash{Kind: "no-crash"})
	b := builder{Signature: report.Signature{Quality: report.Strong}, Subject: subject}
	if b.Doubt != "" {
		b.weaken("%s", b.Doubt)
	}
	crash := b.Crash
	_, first := crash.First()
	if crash.Frame != nil {
		first = *crash.Frame
	}
	b.isRecursion = crash.Kind == report.StackOverflow && b.takeRecursion(first)
	if !b.isRecursion {
		b.takeCallers(crash.Kind, first)
	}
	b.findPlace()
	b.Text = strings.Join(append([]string{head(crash, b.Thread.Frames)}, b.Frames...), " | ")
	sum := sha256.Sum256([]byte(b.Text))
	b.ID = report.SignatureID(fmt.Sprintf("%s:%x", version, sum[:6]))
	return &b.Signature
}

// head is the kind, with what tells two of it in one function apart and is the same in every run.
func head(crash *report.Crash, frames []*report.Frame) string {
	const longest = 200
	fault, _ := crash.First()
	detail := ""
	switch crash.Kind {
	case report.Assert:
		if detail = crash.Message; detail == "" && crash.Frame != nil && frames[*crash.Frame].Line != 0 {
			detail = fmt.Sprint("line ", frames[*crash.Frame].Line)
		}
	case report.Exception:
		detail = plainName(crash.Exception)
	case report.OtherSignal:
		detail = string(fault.Signal)
	case report.OtherAbend:
		detail = cmp.Or(fault.Code, crash.Condition)
	}
	if detail == "" {
		return string(crash.Kind)
	}
	return fmt.Sprintf("%s(%.*s)", crash.Kind, longest, strings.Join(strings.Fields(strings.ToValidUTF8(detail, "?")), " "))
}

func (b *builder) note(format string, args ...any) {
	const most = 64
	if b.Explain && len(b.Explanation) < most {
		b.Explanation = append(b.Explanation, fmt.Sprintf(format, args...))
	}
}

func (b *builder) weaken(format string, args ...any) {
	b.Quality = report.Weak
	b.note("weak: "+format, args...)
}

// takeCallers takes the first few functions of the program's own, from the frame to blame on.
func (b *builder) takeCallers(kind report.Kind, first int) {
	frames, wanted := b.Thread.Frames, names
	if kind == report.StackSmashing {
		wanted = 1 // the return address is what was overwritten
	}
	if first > 0 {
		b.note("#0-%d: left out, as they lie above the frame to blame", first-1)
	}
	for i := first; len(b.Frames) < wanted; i++ {
		if i >= min(len(frames), first+searched) {
			if b.Thread.Stop != report.Outermost || i < len(frames) {
				b.weaken("the stack ends early")
			}
			break
		}
		if !b.consider(i) {
			break
		}
	}
	if len(b.Frames) == 0 {
		b.weaken("no frame is the program's own")
		if first < len(frames) && frames[first].Trust != report.Guessed && frames[first].Module != "" {
			b.Frames = []string{nameOf(frames[first])}
		}
	}
}

// consider takes the i'th frame if it helps, and reports whether those after it may.
func (b *builder) consider(i int) bool {
	frame := b.Thread.Frames[i]
	if frame.MayFollowGap && frame.Trust != report.Guessed {
		b.weaken("frames may be missing before #%d", i)
	}
	switch name := nameOf(frame); {
	case frame.Trust == report.Guessed:
		b.weaken("#%d and those below it are guesses", i)
		return false
	case frame.Role == report.Startup:
		return false
	case frame.Role == report.Trampoline && len(b.Frames) > 0:
		b.note("#%d: left out with those below it, since a signal can arrive anywhere", i)
		return false
	case !role.IsOwn(b.Thread.Frames[i:]):
		b.note("#%d %s: left out, as it is not the program's own", i, frame.Function)
	case slices.Contains(b.Frames, name):
		b.note("#%d %s: left out, as it recurs", i, name)
	case len(b.Frames) > 0 && b.isRoot(i):
		b.note("#%d %s: left out, as it only says which thread this is", i, name)
		return false
	default:
		if !b.isReliable(i) {
			b.weaken("#%d has no name that can be relied on", i)
		}
		if isMain := name == "main" || name == "main.main"; isMain && frame.File != "" && !frame.Mismatch {
			name += " in " + path.Base(frame.File) // every program has one
		}
		b.note("#%d %s: taken", i, name)
		b.Frames = append(b.Frames, name)
		b.taken = append(b.taken, i)
	}
	return true
}

// isReliable reports whether the i'th frame has a name, or an offset in a known build, that says which code it is.
func (b *builder) isReliable(i int) bool {
	frame := b.Thread.Frames[i]
	if frame.Mismatch || frame.Unproved {
		return false
	}
	return frame.Function != "" || b.BuildOf(i) != ""
}

// isRoot reports whether the i'th frame is main, or the function that its thread was started with.
func (b *builder) isRoot(i int) bool {
	const mostBelow = 64
	frames := b.Thread.Frames
	if frames[i].Function == "main" {
		return true
	}
	if b.Thread.Stop != report.Outermost || len(frames)-i > mostBelow {
		return false
	}
	for below := i + 1; below < len(frames); below++ {
		if role.IsOwn(frames[below:]) {
			return false
		}
	}
	return true
}

// takeRecursion takes the functions that fill the stack, in an order that does not depend on where it overflowed.
func (b *builder) takeRecursion(first int) bool {
	// A scan guesses where such a run of frames starts, but it cannot make one up.
	const fewestRounds, rarestShare, most = 16, 20, 8
	frames := b.Thread.Frames[min(first, len(b.Thread.Frames)):]
	counts, spelled, top := map[string]int{}, map[string]string{}, 0
	for i, frame := range frames[:min(len(frames), searched)] {
		key := keyOf(frame)
		if _, seen := spelled[key]; !seen {
			if spelled[key] = ""; role.IsOwn(frames[i:]) {
				spelled[key] = nameOf(frame)
			}
		}
		if name := spelled[key]; name != "" {
			counts[name]++
			top = max(top, counts[name])
		}
	}
	if top < fewestRounds {
		return false
	}
	for name, count := range counts {
		if count >= max(fewestRounds/2, top/rarestShare) {
			b.Frames = append(b.Frames, name)
		}
	}
	slices.Sort(b.Frames)
	b.Frames = b.Frames[:min(len(b.Frames), most)]
	b.note("the functions of the recursion are taken, in alphabetical order")
	isReliable := true
	for i, frame := range frames[:min(len(frames), searched)] {
		isTaken := slices.Contains(b.Frames, spelled[keyOf(frame)])
		if isTaken {
			b.taken = append(b.taken, first+i)
		}
		isLooseGuess := frame.Trust == report.Guessed && b.Thread.Stop != report.Outermost
		if frame.Mismatch || isLooseGuess || isTaken && !b.isReliable(first+i) {
			isReliable = false
		}
	}
	if !isReliable {
		b.weaken("their names cannot be relied on")
	}
	return true
}

// keyOf tells functions apart without the cost of making their names plain.
func keyOf(frame *report.Frame) string {
	if frame.Function != "" {
		return frame.Function
	}
	return nameOf(frame)
}
