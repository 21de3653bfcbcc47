//go:build integration

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

func TestGoPanics(t *testing.T) {
	const source = "testdata/panics/main.go"
	goNames := map[string]string{"x86-64": "amd64", "s390x": "s390x", "aarch64": "arm64", "ppc64le": "ppc64le"}
	forEach(t, slices.DeleteFunc(slices.Clone(guest.ABIs), func(abi guest.ABI) bool { return goNames[abi.Arch] == "" }), func(t target) {
		for _, flags := range [][]string{{"-ldflags=-s -w"}, {"-ldflags=-s -w", "-buildmode=pie"}, nil} {
			if len(flags) != 1 && t.Arch != "x86-64" {
				continue
			}
			exe := filepath.Join(t.TempDir(), "panics")
			build := exec.Command("go", slices.Concat([]string{"build", "-o", exe}, flags, []string{source})...)
			build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOARCH="+goNames[t.Arch])
			t.check(build.Run())

			core, err := t.Emulate(t.TempDir(), exe, "nil")
			t.check(err)
			r := t.backtrace(core, module.Options{})
			t.expectMarked("a nil pointer", r, source, "*main.(*ledger).balance", "main.audit", "main.main")
			t.checkCause("a nil pointer", failure{
				kind: report.NullDereference, original: arch.SIGSEGV, message: "runtime error: invalid memory address or nil pointer dereference",
			}, r)
			t.checkBlame("a nil pointer", "main.(*ledger).balance", source, r)

			core, err = t.Emulate(t.TempDir(), exe, "ledger is closed")
			t.check(err)
			r = t.backtrace(core, module.Options{})
			t.checkCause("a panic", failure{kind: report.Panic, message: "cannot audit: ledger is closed"}, r)
			t.checkBlame("a panic", "main.refuse", source, r)

			// This one is raised on the thread's own stack.
			core, err = t.Emulate(t.TempDir(), exe, "overflow")
			t.check(err)
			r = t.backtrace(core, module.Options{})
			t.checkCause("an overflow", failure{kind: report.StackOverflow, message: "stack overflow"}, r)
			names := slices.Compact(functionsOf(r))
			if want := []string{"runtime.newstack", "runtime.morestack", "main.recurse", "main.main", "runtime.main", "runtime.goexit"}; !slices.Equal(names[max(0, len(names)-len(want)):], want) {
				t.Errorf("an overflow gives %q", names)
			}
		}
	})
}

func TestRustPanics(t *testing.T) {
	const source = "testdata/ledger.rs"
	x := target{ABI: bigAndLittle()[1], T: t}
	for scheme, flags := range map[string][]string{"legacy": nil, "v0": {"-C", "symbol-mangling-version=v0"}} {
		dir := t.TempDir()
		_, err := guest.Command("", "rustc", append(flags, "-g", "-O", "-C", "panic=abort", "-o", filepath.Join(dir, "ledger"), source)...)
		x.check(err)
		core, err := x.Emulate(dir, "./ledger")
		x.check(err)
		r := x.backtrace(core, module.Options{})
		x.checkCause(scheme, failure{kind: report.Panic, message: "no entry 7"}, r)
		x.checkBlame(scheme, "ledger::books::missing", source, r)
		frames := r.Threads[0].Frames
		for _, want := range []string{"ledger::books::missing", "ledger::books::Ledger::entry", "ledger::_audit", "ledger::main"} {
			line := fixture.MarkedLine(t, source, want[strings.LastIndex(want, ":")+1:])
			// v0 puts a method's type in angle brackets.
			for len(frames) > 0 && (strings.NewReplacer("<", "", ">", "").Replace(frames[0].Function) != want || frames[0].Line != line) {
				frames = frames[1:]
			}
			if len(frames) == 0 {
				t.Fatalf("%s: %s at line %d is missing, or out of order", scheme, want, line)
			}
		}
	}
}
