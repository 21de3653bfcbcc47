// Package signature gives one bug one name, whichever CPU, thread or run a dump is from.
// Users store signatures: any change to what they come out as needs a new version.
package signature

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"corestack/internal/report"
	"corestack/internal/role"
	"corestack/internal/target"
)

const (
	version = "v1"
	// wantedNames is how many functions tell a bug, and searched how many frames are looked at for them.
	wantedNames = 3
	searched    = 4096
)

// builder collects the parts of a signature, and on request the reasons.
type builder struct {
	report.Signature
	failure *target.Failure
	crash   *report.Crash
	frames  []*report.Frame
	judge   role.Judge
	explain bool
	// signsRoot is as in target.Suspect.
	signsRoot bool

	// taken has the index of each frame whose name is in the signature.
	taken       []int
	isRecursion bool
}

// Of returns the signature of a failure. With explain, it says what became of each frame.
func Of(failure *target.Failure, judge role.Judge, explain bool) *report.Signature {
	if len(failure.Suspects) > 0 {
		return ofHang(failure, judge, explain)
	}
	return newBuilder(failure, judge, explain).build()
}

func newBuilder(failure *target.Failure, judge role.Judge, explain bool) *builder {
	crash := cmp.Or(failure.Crash, &report.Crash{Kind: "no-crash"})
	return &builder{Signature: report.Signature{Quality: report.Strong}, failure: failure, crash: crash, frames: failure.Thread.Frames, judge: judge, explain: explain}
}

func (b *builder) build() *report.Signature {
	failure, crash := b.failure, b.crash
	if failure.Doubt != "" {
		b.weaken("%s", failure.Doubt)
	}
	_, first := crash.First()
	if crash.Frame != nil {
		first = *crash.Frame
	}
	b.isRecursion = crash.Kind == report.StackOverflow && b.takeRecursion(first)
	if !b.isRecursion {
		b.takeCallers(first)
	}
	b.findPlace()
	b.Text = strings.Join(append([]string{b.head()}, b.Frames...), " | ")
	b.ID = idOf(b.Text)
	return &b.Signature
}

func idOf(text string) report.SignatureID { return report.SignatureID(version + ":" + shortHash(text)) }

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:6])
}

// head is the kind, with what tells two of it in one function apart and is the same in every run.
func (b *builder) head() string {
	const longest = 200
	crash := b.crash
	fault, _ := crash.First()
	var detail string
	switch crash.Kind {
	case report.Assert:
		detail = cmp.Or(b.failure.Assertion, b.blamedLine())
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
	oneLine := strings.Join(strings.Fields(strings.ToValidUTF8(detail, "?")), " ")
	return fmt.Sprintf("%s(%.*s)", crash.Kind, longest, oneLine)
}

func (b *builder) blamedLine() string {
	if b.crash.Frame == nil || b.frames[*b.crash.Frame].Line == 0 {
		return ""
	}
	return fmt.Sprint("line ", b.frames[*b.crash.Frame].Line)
}

func (b *builder) reachesBottom() bool { return b.failure.Thread.Stop == report.Outermost }

// isReliable reports whether the i'th frame has a name, or an offset in a known build, that says which code it is.
func (b *builder) isReliable(i int) bool {
	frame := b.frames[i]
	if frame.Mismatch || frame.Unproved {
		return false
	}
	return frame.Function != "" || b.failure.BuildOf(i) != ""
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
