//go:build integration

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/fixture"
)

const cgoFolder = "testdata/cgo"

// cgoSources says where each function's line is marked.
var cgoSources = map[string]string{
	"fault": cgoFolder + "/bounce.c", "bounce": cgoFolder + "/bounce.c", "serve": "testdata/cgohost.c", "main": "testdata/cgohost.c",
	"main.Back": cgoFolder + "/main.go", "main.descend": cgoFolder + "/main.go", "main.main": cgoFolder + "/main.go",
}

// checkCrossing compares the frames in those functions. The first main.Back is the one that fails, and so has another line. A gap is "...".
func (t target) checkCrossing(label string, frames []*report.Frame, stop report.Stop, functions string) {
	t.Helper()
	var want, got []string
	for function := range strings.FieldsSeq(functions) {
		if source := cgoSources[function]; source != "" {
			function = fmt.Sprint(function, ":", fixture.MarkedLine(t, source, function))
		}
		want = append(want, function)
	}
	for i, frame := range frames {
		switch {
		case frame.Trust == report.Guessed:
			t.Errorf("%s: %s is guessed", label, frame.Function)
		case frame.MayFollowGap:
			got = append(got, "...")
		case i > 0 && frames[i-1].Function == "main.fail":
			got = append(got, "fail")
		case cgoSources[frame.Function] != "":
			got = append(got, fmt.Sprint(frame.Function, ":", frame.Line))
		}
	}
	if !slices.Equal(got, want) || stop != report.Outermost {
		t.Errorf("%s ends at %s:\n got %q\nwant %q", label, stop, got, want)
	}
}

// checkCallbacks has a program fail in each way under two nested callbacks. Its stack ends with the functions in bottom.
func (t target) checkCallbacks(program, times, bottom, bottomAfterPanic string) {
	t.Helper()
	const crossings = "fail bounce main.descend main.Back "
	for _, test := range []struct{ how, functions, signature string }{
		{how: "fault", functions: "fault " + crossings + bottom, signature: "null-dereference | fault | _cgo_Cfunc_fault | main._Cfunc_fault"},
		{how: "fatal", functions: crossings + bottom, signature: "panic | main.fail | main.Back"},
		// The runtime prints a panic on the memory of the C frames.
		{how: "panic", functions: "fail ... main.descend main.Back " + bottomAfterPanic, signature: "panic | main.fail | main.Back"},
	} {
		core, _ := t.crashGo(program, times, test.how)
		r := t.wholeReport(core)
		t.check(os.Remove(core))
		t.checkCrossing(test.how, r.Threads[0].Frames, r.Threads[0].Stop, test.functions)
		if r.Signature.Text != test.signature || r.Signature.Quality != report.Strong {
			t.Errorf("%s: the signature is %+v", test.how, r.Signature)
		}
	}

	core, _ := t.crashGo(program, times, "park")
	goroutines := t.wholeReport(core).Goroutines
	i := slices.IndexFunc(goroutines, func(g report.Goroutine) bool { return g.State == "select (no cases)" })
	if i < 0 {
		t.Fatalf("none of %d goroutines is parked in the callback", len(goroutines))
	}
	t.checkCrossing("park", goroutines[i].Frames, goroutines[i].Stop, crossings+bottom)
}

func (t target) checkGoCallsC(root string) {
	t.Helper()
	program := t.goBuild(root, cgoFolder, "build", "-ldflags=-extldflags=-static")
	t.checkCallbacks(program, "2", "bounce main.descend main.main", "... main.descend main.main")
}

func TestCgoOnEachCPU(t *testing.T) {
	forEachGoCPU(t, func(t target) {
		if t.cpu.MayHaveDescriptors {
			t.Skip("Go has no cgo for ELFv1")
		}
		t.checkGoCallsC(t.goRoot())
	})
}

func TestReleasesOfCgo(t *testing.T) {
	forEachGoRelease(t, func(host target, root string) { host.checkGoCallsC(root) })
}

func TestGoAsALibraryOfC(t *testing.T) {
	host := onHost(t)
	for mode, name := range map[string]string{"c-shared": "libback.so", "c-archive": "libback.a"} {
		built := host.goBuild(host.goRoot(), cgoFolder, "build", "-buildmode="+mode)
		library := filepath.Join(filepath.Dir(built), name)
		host.check(os.Rename(built, library))
		host.tool("gcc", "-g", "-O0", "-pthread", "-o", built, cgoSources["main"], library)
		host.checkCallbacks(built, "1", "serve main", "serve main")
	}
}

func TestCThatIsStuckUnderGo(t *testing.T) {
	host := onHost(t)
	program := host.goBuild(host.goRoot(), cgoFolder, "build")
	for _, function := range []string{"spin", "block"} {
		core, _ := host.crashGo("timeout", "--foreground", "-s", "ABRT", "0.5", program, "1", function)
		signature := fmt.Sprintf("hang | %s | _cgo_Cfunc_%[1]s | main._Cfunc_%[1]s", function)
		host.checkStuck(core, analysis.Options{Hang: true}, signature, function)
	}
}
