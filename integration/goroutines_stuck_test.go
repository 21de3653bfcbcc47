//go:build integration

package integration

import (
	"os"
	"strings"
	"testing"

	"corestack/internal/crash"
	"corestack/internal/report"
	analysis "corestack/internal/target"
)

const stuckFolder = "testdata/stuck"

func (t target) checkStuck(core string, options analysis.Options, signature, blamed string) {
	t.Helper()
	options.Brief = true
	r, err := crash.Analyze(core, options)
	t.check(err)
	t.check(os.Remove(core))
	// Every test has this caller.
	text := strings.ReplaceAll(r.Signature.Text, " | testing.tRunner", "")
	if text != signature || r.Signature.Quality != report.Strong {
		t.Fatalf("got %+v, want %q", r.Signature, signature)
	}
	if got := r.Threads[0].Frames[*r.Crash.Frame].Function; got != blamed || r.Goroutines != nil {
		t.Errorf("%s: %s is blamed, want %s; and a brief report has %d goroutines", signature, got, blamed, len(r.Goroutines))
	}
}

func TestReleasesOfGoThatHang(t *testing.T) {
	forEachGoRelease(t, func(host target, root string) {
		program := host.goBuild(root, stuckFolder, "build", "-ldflags=-s -w")
		for _, work := range []string{"post", "receive"} {
			core, _ := host.crashGo(program, work)
			host.checkStuck(core, analysis.Options{}, "deadlock | main."+work, "main."+work)
		}
		for work, signature := range map[string]string{"post": "hang | main.post & main.tick", "poll": "hang | main.poll", "churn": "hang | main.churn"} {
			core, _ := host.crashGo("timeout", "--foreground", "-s", "ABRT", "0.5", program, work, "with a timer")
			host.checkStuck(core, analysis.Options{Hang: true}, signature, "main."+work)
		}
	})
}

func TestReleasesOfGoTestsThatTimeOut(t *testing.T) {
	forEachGoRelease(t, func(host target, root string) {
		program := host.goBuild(root, stuckFolder, "test", "-c", "-vet=off")
		for _, test := range []struct{ run, signature, blamed string }{
			{run: "Afterwards|Helper", signature: "hang | app.TestHelper & app.receive | app.TestHelper", blamed: "app.TestHelper"},
			{run: "Busy", signature: "hang | app.TestBusy", blamed: "app.TestBusy"},
			{run: "Closure", signature: "hang | app.TestClosure.{lambda} & app.TestClosure & app.receive | app.TestClosure.{lambda}", blamed: "app.TestClosure.func2"},
			{run: "Function", signature: "hang | app.TestFunction & app.check & app.receive | app.check", blamed: "app.TestFunction"},
			{run: "Parallel", signature: "hang | app.TestParallel.{lambda} & app.tick | app.TestParallel.{lambda}", blamed: "app.TestParallel.func1"},
		} {
			core, _ := host.crashGo(program, "-test.timeout", "500ms", "-test.run", test.run)
			host.checkStuck(core, analysis.Options{}, test.signature, test.blamed)
		}
	})
}
