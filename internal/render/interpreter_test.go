package render_test

import (
	"strings"
	"testing"

	"corestack/internal/render"
	"corestack/internal/report"
)

func TestScriptsStandForTheInterpretersFrames(t *testing.T) {
	script := func(function string, line int) *report.Frame {
		f := frame(0x500, function, line)
		f.Language, f.QualifiedName, f.File, f.Inlined = report.Python, "Shop."+function, "shop.py", true
		return f
	}
	fault, evaluator := frame(0x100, "list_sort", 3), frame(0x500, "evaluate", 5)
	fault.Interpreter, fault.Method, evaluator.Interpreter = true, report.ByContext, true
	descend := script("descend", 7)
	unplaced := script("main", 9)
	unplaced.PC, unplaced.Method, unplaced.MayFollowGap = nil, report.ByInterpreter, true

	r := sample()
	r.Crash.Frame = new(2)
	r.Threads = r.Threads[:1]
	r.Threads[0].Frames = []*report.Frame{fault, evaluator, script("rank", 2), evaluator, frame(0x200, "relay", 4)}
	for range 5 {
		r.Threads[0].Frames = append(r.Threads[0].Frames, descend, evaluator)
	}
	r.Threads[0].Frames = append(r.Threads[0].Frames, unplaced)
	const want = `
#0    0x100 in list_sort at src/parse.c:3
#2    Shop.rank at shop.py:2 (python)
#4    0x200 in relay at src/parse.c:4
#5    Shop.descend at shop.py:7 (python)
#7-14 8 more frames of recursion: descend
      (the native frames that run these Python frames were not found)
#15   Shop.main at shop.py:9 (python)
      (and 3 frames of the interpreter, which --raw shows)
`
	if got := text(t, r, render.TextOptions{}); !strings.Contains(got, want) {
		t.Errorf("got\n%s", got)
	}
	if got := text(t, r, render.TextOptions{Raw: true}); strings.Count(got, "in evaluate") != 7 {
		t.Errorf("with --raw, got\n%s", got)
	}
	r.Threads[0].Frames = []*report.Frame{fault, evaluator}
	if got := text(t, r, render.TextOptions{}); !strings.Contains(got, "in evaluate") {
		t.Errorf("with no script, got\n%s", got)
	}
}
