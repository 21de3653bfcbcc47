//go:build integration

package integration

import (
	"fmt"
	"path/filepath"
	"testing"

	"corestack/internal/crash"
	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/fixture"
)

// Each frame's depth is known only from its caller's, so asking afresh for each would cost the square of the depth.
func TestEntryValuesInARecursionAreFoundOnce(t *testing.T) {
	const source = `static int *volatile nothing;
		__attribute__((noipa)) int descend(long depth) { return depth > 1 ? descend(depth - 1) + 1 : *nothing; }
		int main(void) { return descend(DEPTH) + 1; }`
	x := target{ABI: abisNamed("s390x")[0], T: t}
	allocationsFor := func(depth int) float64 {
		dir := t.TempDir()
		x.tool("gcc", "-g", "-O2", "-fno-optimize-sibling-calls", "-static", fmt.Sprint("-DDEPTH=", depth),
			"-o", filepath.Join(dir, "app"), fixture.Write(t, []byte(source), dir, "app.c"))
		core, err := x.Emulate(dir, "./app")
		x.check(err)
		var r *report.Report
		allocations := testing.AllocsPerRun(1, func() { r, err = crash.Analyze(core, analysis.Options{Details: analysis.Details{Values: true}}) })
		x.check(err)
		for i, frame := range r.Threads[0].Frames[:depth] {
			if got, want := frame.Arguments[0].Value, fmt.Sprint(i+1); got != want {
				t.Errorf("the depth in frame %d is %+v, want %s", i, frame.Arguments[0], want)
			}
		}
		return allocations
	}
	const shallow, deep, most = 10, 200, 100
	perFrame := (allocationsFor(deep) - allocationsFor(shallow)) / (deep - shallow)
	t.Logf("each further frame takes %.0f allocations", perFrame)
	if perFrame > most {
		t.Errorf("want at most %d", most)
	}
}
