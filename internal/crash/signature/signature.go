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

// builder collects the parts of a signature, and on request the reasons.
type builder struct {
	report.Signature
	thread  *report.Thread
	explain bool
}

// Of returns the signature of a report whose first thread is thread. crash may be nil.
func Of(crash *report.Crash, thread *report.Thread, explain bool) *report.Signature {
	b := builder{Signature: report.Signature{Quality: report.Strong}, thread: thread, explain: explain}
	crash = cmp.Or(crash, &report.Crash{Kind: "no-crash"})
	_, first := crash.First()
	if crash.Frame != nil {
		first = *crash.Frame
	}
	if crash.Kind != report.StackOverflow || !b.takeRecursion(first) {
		b.takeCallers(crash.Kind, first)
	}
	b.Text = strings.Join(append([]string{head(crash, thread.Frames)}, b.Frames...), " | ")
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
	if b.explain && len(b.Explanation) < most {
		b.Explanation = append(b.Explanation, fmt.Sprintf(format, args...))
	}
}

func (b *builder) weaken(format string, args ...any) {
	b.Quality = report.Weak
	b.note("weak: "+format, args...)
}

// takeCallers takes the first few functions of the program's own, from the frame to blame on.
func (b *builder) takeCallers(kind report.Kind, first int) {
	frames, wanted := b.thread.Frames, names
	if kind == report.StackSmashing {
		wanted = 1 // the return address is what was overwritten
	}
	if first > 0 {
		b.note("#0-%d: left out, as they lie above the frame to blame", first-1)
	}
	for i := first; len(b.Frames) < wanted; i++ {
		if i >= min(len(frames), first+searched) {
			if b.thread.Stop != report.Outermost || i < len(frames) {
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
	frame := b.thread.Frames[i]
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
	case !role.IsOwn(b.thread.Frames[i:]):
		b.note("#%d %s: left out, as it is not the program's own", i, frame.Function)
	case slices.Contains(b.Frames, name):
		b.note("#%d %s: left out, as it recurs", i, name)
	case len(b.Frames) > 0 && b.isRoot(i):
		b.note("#%d %s: left out, as it only says which thread this is", i, name)
		return false
	default:
		if frame.Function == "" || frame.Mismatch {
			b.weaken("#%d has no name that can be relied on", i)
		} else if (name == "main" || name == "main.main") && frame.File != "" {
			name += " in " + path.Base(frame.File) // every program has one
		}
		b.note("#%d %s: taken", i, name)
		b.Frames = append(b.Frames, name)
	}
	return true
}

// isRoot reports whether the i'th frame is main, or the function that its thread was started with.
func (b *builder) isRoot(i int) bool {
	const mostBelow = 64
	frames := b.thread.Frames
	if frames[i].Function == "main" {
		return true
	}
	if b.thread.Stop != report.Outermost || len(frames)-i > mostBelow {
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
	frames := b.thread.Frames[min(first, len(b.thread.Frames)):]
	counts, spelled, top := map[string]int{}, map[string]string{}, 0
	for i, frame := range frames[:min(len(frames), searched)] {
		key := frame.Function
		if key == "" {
			key = nameOf(frame)
		}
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
	if slices.ContainsFunc(frames[:min(len(frames), searched)], func(f *report.Frame) bool {
		return f.Mismatch || f.Function == "" && slices.Contains(b.Frames, nameOf(f)) || f.Trust == report.Guessed && b.thread.Stop != report.Outermost
	}) {
		b.weaken("their names cannot be relied on")
	}
	return true
}
