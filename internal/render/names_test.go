package render_test

import (
	"strings"
	"testing"

	"corestack/internal/render"
	"corestack/internal/report"
)

func TestTextMarksWhatIsKnownOfAName(t *testing.T) {
	r := sample()
	nameless, jumped, folded := frame(0x10, "", 0), frame(0x20, "copy", 5), frame(0x30, "apple", 9)
	nameless.File, nameless.CalledAs = "", "memcpy"
	jumped.TailCall = true
	folded.Folding = &report.Folding{Alternatives: []string{"pear", "plum\x1b"}}
	r.Threads[0].Frames = []*report.Frame{nameless, jumped, folded}
	got := text(t, r, render.TextOptions{})
	for _, want := range []string{
		"in ?? from app (called as memcpy)\n",
		"in copy at src/parse.c:5 (tail call)\n",
		`in apple at src/parse.c:9 (or pear, plum\x1b, with the same code)` + "\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}
