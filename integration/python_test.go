//go:build integration

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"corestack/internal/crash"
	"corestack/internal/disk"
	"corestack/internal/lang/python"
	"corestack/internal/module"
	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

// interpreter is an installed CPython.
type interpreter struct {
	target
	// prefix holds bin and lib. sysroot is set for one of another CPU.
	prefix, sysroot string
	minor           int
	isFreeThreaded  bool
}

func (t target) interpreterIn(prefix, sysroot string) interpreter {
	t.Helper()
	libraries, _ := filepath.Glob(filepath.Join(prefix, "lib/python3.*/os.py")) // the pattern is well formed
	if len(libraries) == 0 {
		t.Fatalf("%s holds no Python", prefix)
	}
	// conda-forge also has a link by the name of python3.1.
	version := strings.TrimPrefix(filepath.Base(filepath.Dir(libraries[len(libraries)-1])), "python3.")
	version, isFreeThreaded := strings.CutSuffix(version, "t")
	minor, err := strconv.Atoi(version)
	t.check(err)
	return interpreter{target: t, prefix: prefix, sysroot: sysroot, minor: minor, isFreeThreaded: isFreeThreaded}
}

// forEachPython runs a test with this machine's Python, or else with those under RELEASES, of every CPU.
func forEachPython(t *testing.T, test func(interpreter)) {
	forEachRelease(t, "*python-*", "/usr", func(t *testing.T, root string) {
		cpu, isForeign := strings.CutPrefix(filepath.Base(root), "foreign-python-")
		if !isForeign {
			test(onHost(t).interpreterIn(root, ""))
			return
		}
		cpu, _, _ = strings.Cut(cpu, "-")
		abis := everyABI()
		isNamed := func(abi guest.ABI) bool { return abi.Arch == strings.TrimSuffix(cpu, "hf") }
		foreign := target{ABI: abis[slices.IndexFunc(abis, isNamed)], T: t}
		test(foreign.interpreterIn(filepath.Join(root, "usr"), root))
	})
}

// crash runs the interpreter until it leaves a core.
func (in interpreter) crash(arguments ...string) (core string) {
	in.Helper()
	command := slices.Concat([]string{filepath.Join(in.prefix, "bin/python3"), "-B", "-X", "utf8"}, arguments)
	if in.sysroot == "" {
		return in.crashHere(command...)
	}
	core, err := in.Emulate(in.TempDir(), slices.Concat([]string{"-L", in.sysroot}, command)...)
	in.check(err)
	return core
}

func (in interpreter) options() analysis.Options {
	if in.sysroot == "" {
		return analysis.Options{}
	}
	return analysis.Options{Files: module.Options{Sysroot: disk.Root(in.sysroot), Exe: filepath.Join(in.prefix, "bin/python3")}}
}

func (in interpreter) analyze(dump string, options analysis.Options) *report.Report {
	in.Helper()
	r, err := crash.Analyze(dump, options)
	in.check(err)
	for _, warning := range r.Warnings {
		if warning.Code == report.BadPythonState || warning.Code == report.UnknownLayout {
			in.Errorf("got the warning %q", warning.Message)
		}
	}
	return r
}

func (t target) pythonFile(name string) string {
	path, err := filepath.Abs(filepath.Join("testdata/python", name))
	t.check(err)
	return path
}

// asFaulthandler spells each thread's Python frames as faulthandler does, and sorts the threads.
func asFaulthandler(r *report.Report) (stacks []string) {
	for _, thread := range r.Threads {
		var stack strings.Builder
		for _, frame := range thread.Frames {
			if frame.IsScript() {
				fmt.Fprintf(&stack, "  File \"%s\", line %d in %s\n", escaped(frame.File), frame.Line, escaped(frame.Function))
			}
		}
		stacks = append(stacks, stack.String())
	}
	slices.Sort(stacks)
	return stacks
}

func escaped(text string) string {
	quoted := strconv.QuoteToASCII(text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\u00`, `\x`)
}

func printedByFaulthandler(log string) []string {
	stacks := regexp.MustCompile(`(?m)(^  File .*\n)+`).FindAllString(log, -1)
	slices.Sort(stacks)
	return stacks
}

func TestReleasesOfPythonAgreeWithFaulthandler(t *testing.T) {
	const threads = 7
	// pytest would send faulthandler's report to its own standard error.
	const run = `
import faulthandler, runpy, sys
log, runner, folder, *arguments = sys.argv[1:]
faulthandler.enable(open(log, "w"))
sys.path.insert(0, folder)
sys.argv = [runner, *arguments]
runpy.run_module(runner, run_name="__main__")`
	forEachPython(t, func(in interpreter) {
		runners := map[string][]string{"unittest": {"test_threads"}}
		if _, err := os.Stat(filepath.Join(in.prefix, "conda-meta")); err == nil {
			runners["pytest"] = []string{"-p", "no:faulthandler", "-p", "no:cacheprovider", in.pythonFile("test_threads.py")}
		}
		for runner, arguments := range runners {
			log := filepath.Join(in.TempDir(), "log")
			command := slices.Concat([]string{"-c", run, log, runner, in.pythonFile("")}, arguments)
			if in.isFreeThreaded {
				command = slices.Insert(command, 0, "-X", "gil=1") // or faulthandler shows one thread
			}
			core := in.crash(command...)
			want := printedByFaulthandler(string(fixture.Read(in, log)))
			r := in.analyze(core, in.options())
			if got := asFaulthandler(r); len(want) != threads || !slices.Equal(got, want) {
				in.Errorf("%s: got\n%s\nwant\n%s", runner, strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
			if r.Signature.Text != "null-dereference | read | test_crash" || r.Signature.Quality != report.Strong {
				in.Errorf("%s: got %+v", runner, r.Signature)
			}
			bundled := in.analyze(in.bundle(core, in.options()), analysis.Options{})
			if got := asFaulthandler(bundled); !slices.Equal(got, want) {
				in.Errorf("%s: the bundle gives\n%s", runner, strings.Join(got, "\n"))
			}
			in.check(os.Remove(core))
		}
	})
}

// pythonBug is a function of bugs.py. frames has the crashed thread's that are the user's own, with a star before each native one.
type pythonBug struct{ name, signature, frames string }

var pythonBugs = []pythonBug{
	{name: "callback", signature: "null-dereference | peek | weigh | rank", frames: `\*peek weigh rank \*relay callback <module>`},
	{name: "all_native", signature: "null-dereference | inner | middle | outer", frames: `\*inner \*middle \*outer all_native <module>`},
	{name: "comprehension", signature: "null-dereference | comprehension", frames: "(<listcomp> )?comprehension <module>"},
	{name: "warm_constructor", signature: "null-dereference | __init__ | warm_constructor", frames: "__init__ warm_constructor <module>"},
	{name: "abort", signature: "abort | abort", frames: "abort <module>"},
	{name: "overflow", signature: "stack-overflow | descend", frames: "descend( descend){100,}"},
	{name: "finalization", signature: "null-dereference | __del__", frames: "__del__"},
	{name: "forked", signature: "null-dereference | fork", frames: "fork"},
	{name: "subinterpreter", signature: "abort | nested", frames: "nested <module> subinterpreter <module>"},
}

// canHave leaves out the overflow, which 3.14 always refuses.
func (in interpreter) canHave(bug pythonBug) bool {
	switch bug.name {
	case "overflow":
		return in.minor < 14 && in.sysroot == ""
	case "subinterpreter":
		found, _ := filepath.Glob(filepath.Join(in.prefix, "lib/python3.*/lib-dynload/_testcapi.*")) // the pattern is well formed
		return len(found) > 0
	}
	return true
}

func usersFrames(frames []*report.Frame) string {
	var names []string
	for _, frame := range frames {
		switch filepath.Base(frame.File) {
		case "native.c":
			names = append(names, "*"+frame.Function)
		case "bugs.py", "<string>", "__init__":
			names = append(names, frame.Function)
		}
	}
	return strings.Join(names, " ")
}

func TestReleasesOfPythonSignEachBugAlike(t *testing.T) {
	forEachPython(t, func(in interpreter) {
		dir := in.TempDir()
		library := filepath.Join(dir, "libnative.so")
		in.tool("gcc", "-g", "-O1", "-fno-inline", "-shared", "-fPIC", "-funwind-tables", "-Wl,--build-id", "-o", library, in.pythonFile("native.c"))
		options := in.options()
		options.Brief = true
		options.Files.Search = []string{dir}
		for _, want := range pythonBugs {
			if !in.canHave(want) {
				continue
			}
			core := in.crash(in.pythonFile("bugs.py"), library, want.name)
			r := in.analyze(core, options)
			in.check(os.Remove(core))
			got := usersFrames(r.Threads[0].Frames)
			if !regexp.MustCompile("^" + want.frames + "$").MatchString(got) {
				in.Errorf("%s: got the frames %.200s", want.name, got)
			}
			if r.Signature.Text != want.signature || r.Signature.Quality != report.Strong {
				in.Errorf("%s: got %+v", want.name, r.Signature)
			}
		}
	})
}

// otherCPUs lets the headers of a build for x86-64 describe any CPU.
const otherCPUs = `
#define Py_BUILD_CORE
#include "pyconfig.h"
#undef SIZEOF_LONG
#undef SIZEOF_SIZE_T
#undef SIZEOF_VOID_P
#undef HAVE_GCC_UINT128_T
#undef HAVE_GCC_ASM_FOR_X64
#undef HAVE_GCC_ASM_FOR_X87
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_SIZE_T __SIZEOF_SIZE_T__
#define SIZEOF_VOID_P __SIZEOF_POINTER__
#include <stddef.h>
#include "Python.h"
#include "frameobject.h"
#include "internal/pycore_runtime.h"
#include "internal/pycore_interp.h"
#if PY_MINOR_VERSION > 10
#include "internal/pycore_frame.h"
#endif
`

func TestReleasesOfPythonHaveTheLayoutsOfTheirHeaders(t *testing.T) {
	if os.Getenv("RELEASES") == "" {
		t.Skip("Debian's headers are those of one CPU")
	}
	forEachRelease(t, "python-*", "", func(t *testing.T, root string) {
		forEach(t, everyABI(), func(t target) {
			in := t.interpreterIn(root, "")
			source := otherCPUs
			for _, member := range python.Members(python.Final(in.minor), t.cpu) {
				measure := "sizeof(" + member.Name + ")"
				if record, name, isMember := strings.Cut(member.Name, "."); isMember {
					measure = fmt.Sprintf("offsetof(%s, %s)", record, name)
				}
				source += fmt.Sprintf("_Static_assert(%s == %d, %q);\n", measure, member.Offset, member.Name)
			}
			includes, _ := filepath.Glob(filepath.Join(root, "include/python3.*")) // the pattern is well formed
			t.tool("gcc", "-fsyntax-only", "-w", "-I", includes[0], fixture.Write(t, []byte(source), t.TempDir(), "layout.c"))
		})
	})
}

func TestWhereAPythonFileIsRead(t *testing.T) {
	in := onHost(t).interpreterIn("/usr", "")
	const source = "import os\nos.abort()\n"
	project, checkout := t.TempDir(), t.TempDir()
	script := fixture.Write(t, []byte(source), project, "shop.py")
	fixture.Write(t, []byte(source), checkout, "shop.py")
	elsewhere := in.crash("-S", script)
	beside := fixture.Write(t, fixture.Read(t, elsewhere), project, "core")
	bundle := fixture.Write(t, fixture.Read(t, in.bundle(beside, analysis.Options{})), project, "crash.zip")

	searching := analysis.Options{Files: module.Options{Search: []string{checkout}}}
	for _, test := range []struct {
		name, dump string
		options    analysis.Options
		isShown    bool
	}{
		{name: "beside the core", dump: beside, isShown: true},
		{name: "elsewhere", dump: elsewhere},
		{name: "searched for", dump: elsewhere, options: searching, isShown: true},
		{name: "beside a bundle", dump: bundle, options: searching},
		{name: "mapped", dump: bundle, options: analysis.Options{SourceMaps: []analysis.SourceMap{{Old: project, New: checkout}}}, isShown: true},
	} {
		got := in.analyze(test.dump, test.options).Crash.Source
		if test.isShown != (got != nil) || got != nil && (got.Lines[1] != "os.abort()" || got.Newer) {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
	later := time.Now().Add(time.Hour)
	in.check(os.Chtimes(script, later, later))
	if got := in.analyze(beside, analysis.Options{}).Crash.Source; got == nil || !got.Newer {
		t.Errorf("after a change, got %+v", got)
	}
}

func TestAThreadThatIsBusyInPython(t *testing.T) {
	// The signal comes from another process, and is let in where the thread waits for nothing.
	const busy = `
import os, signal
def step():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGABRT])
    os.system(f"kill -ABRT {os.getpid()}")
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGABRT])
def test_totals(): step()
def serve(): step()
`
	in := onHost(t).interpreterIn("/usr", "")
	for call, want := range map[string]report.Signature{
		"test_totals()": {Text: "hang | test_totals", Quality: report.Strong},
		"serve()":       {Text: "hang | step | serve", Quality: report.Weak},
	} {
		got := in.analyze(in.crash("-S", "-c", busy+call), analysis.Options{Hang: true}).Signature
		if got.Text != want.Text || got.Quality != want.Quality {
			t.Errorf("%s: got %+v", call, got)
		}
	}
}
