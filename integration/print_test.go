//go:build integration

package integration

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/crash"
	"corestack/internal/disk"
	"corestack/internal/inspect"
	"corestack/internal/module"
	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

// A program in testdata/printed states what it holds, in lines of these forms:
//
//	want: EXPRESSION => VALUE
//	want in FUNCTION: EXPRESSION => !PART OF THE REASON WHY IT IS UNAVAILABLE
//
// Without a function, the expression is for the blamed frame. ADDRESS stands for any but zero, and ? for a value that may not be set yet.
var wantLine = regexp.MustCompile(`(?m) want(?: in (\w+))?: (.*) => (.*)$`)

const printed = "testdata/printed/"

type wantedValue struct{ expression, value string }

func (w wantedValue) isMetBy(got report.Evaluated) bool {
	if reason, isWithheld := strings.CutPrefix(w.value, "!"); isWithheld {
		return got.Value == "" && strings.Contains(got.Unavailable, reason)
	}
	if got.MayBeUnset {
		return w.value == "?"
	}
	return regexp.MustCompile(`0x[1-9a-f][0-9a-f]*`).ReplaceAllString(got.Value, "ADDRESS") == w.value
}

// checkPrinted lets at most mayLack values be unavailable, as they are in optimized code. None may be wrong.
func (t target) checkPrinted(label, source, core string, files module.Options, mayLack int) {
	t.Helper()
	byFunction := map[string][]wantedValue{}
	for _, line := range wantLine.FindAllStringSubmatch(string(fixture.Read(t, printed+source)), -1) {
		byFunction[line[1]] = append(byFunction[line[1]], wantedValue{expression: line[2], value: line[3]})
	}
	if len(byFunction) == 0 {
		t.Fatalf("%s wants nothing", source)
	}
	var lacking []string
	for _, function := range slices.Sorted(maps.Keys(byFunction)) {
		wants := byFunction[function]
		for i, got := range t.printIn(function, core, files, wants) {
			switch want := wants[i]; {
			case want.isMetBy(got):
			case t.Arch == "mips" && want.expression == "(int)packet->ratio" && got.Value == "0":
				// There a long double is a double, which can be cast.
			case got.Value == "":
				lacking = append(lacking, want.expression+": "+got.Unavailable)
			default:
				t.Errorf("%s: %s is %s, want %s", label, want.expression, got.Value, want.value)
			}
		}
	}
	if len(lacking) > mayLack {
		t.Errorf("%s: at most %d may be unavailable:\n%s", label, mayLack, strings.Join(lacking, "\n"))
	}
}

func (t target) printIn(function, core string, files module.Options, wants []wantedValue) []report.Evaluated {
	t.Helper()
	options := analysis.Options{Files: files}
	var question inspect.Question
	for _, want := range wants {
		question.Expressions = append(question.Expressions, want.expression)
	}
	r, err := crash.Analyze(core, options)
	t.check(err)
	for _, thread := range r.Threads {
		isFunction := func(frame *report.Frame) bool { return function != "" && frame.Function == function }
		if i := slices.IndexFunc(thread.Frames, isFunction); i >= 0 {
			options.Thread = thread.ID
			question.Frame = &i
		}
	}
	values, err := inspect.Print(core, question, options)
	t.check(err)
	return values.Values
}

// buildPrintedC puts program.c and its libraries into dir.
func (t target) buildPrintedC(dir string, flags ...string) string {
	library := func(name, source string, flags ...string) {
		t.tool("gcc", append(flags, "-g", "-shared", "-fPIC", "-Wl,-soname,"+name, printed+source, "-o", filepath.Join(dir, name))...)
	}
	library("libquota.so", "library.c")
	library("liblate.so", "late.c")
	library("libfixed.so", "late.c", "-DFIXED")
	exe := filepath.Join(dir, "program")
	// Only a program that is not position-independent copies a library's variables on every CPU.
	t.tool("gcc", append(flags, "-g", "-fno-pie", "-no-pie", printed+"program.c", printed+"other.c", "-L"+dir, "-lquota", "-o", exe)...)
	return exe
}

func TestPrintOfC(t *testing.T) {
	forEach(t, homeABIs(), func(t target) {
		root := t.TempDir()
		t.check(os.MkdirAll(filepath.Join(root, "srv/app"), 0o755))
		t.buildPrintedC(filepath.Join(root, "srv/app"))
		core := t.crashAll(root, []string{"/srv/app/program"})[0]
		t.checkPrinted("C", "program.c", core, module.Options{Sysroot: disk.Root(root)}, 0)
	})
}

func TestReleasesPrintOfC(t *testing.T) {
	forEachRelease(t, "debian-*", "/", func(t *testing.T, root string) {
		host, dir := onHost(t), t.TempDir()
		exe := host.buildPrintedC(dir, withGlibcOf(root), "-Wl,-rpath,"+dir)
		host.checkPrinted("C", "program.c", host.crashHere(exe), module.Options{}, 0)
	})
}

func TestPrintOfCXX(t *testing.T) {
	forEach(t, homeABIs(), func(t target) {
		root := t.TempDir()
		t.tool("g++", "-g", "-std=c++17", "-static", printed+"containers.cc", "-o", filepath.Join(root, "app"))
		t.checkPrinted("g++", "containers.cc", t.crashInGuest(root, "/app")[0], module.Options{Sysroot: disk.Root(root)}, 0)
	})
}

func TestPrintWithEachFormOfDWARF(t *testing.T) {
	recipes := map[string]struct {
		commands string
		mayLack  int
	}{
		"type units":             {commands: "g++ $flags -gdwarf-5 -fdebug-types-section"},
		"type units of DWARF 4":  {commands: "g++ $flags -gdwarf-4 -fdebug-types-section"},
		"split type units":       {commands: "g++ $flags -gdwarf-5 -fdebug-types-section -gsplit-dwarf"},
		"packaged type units":    {commands: "clang++ $flags -gdwarf-4 -fdebug-types-section -gsplit-dwarf -fstandalone-debug && llvm-dwp -e app -o app.dwp && rm *.dwo"},
		"dwz":                    {commands: "g++ $flags && cp app twin && dwz -m shared.debug -M $PWD/shared.debug app twin", mayLack: 1}, // it forgets that a namespace is inline
		"link-time optimization": {commands: "g++ $flags -O2 -flto -rdynamic"},
		"clang":                  {commands: "clang++ $flags"},
	}
	for name, recipe := range recipes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host, dir := onHost(t), t.TempDir()
			source, err := filepath.Abs(printed + "containers.cc")
			host.check(err)
			_, err = guest.Command(dir, "sh", "-c", `flags="-g -std=c++17 -o app $0"; `+recipe.commands, source)
			host.check(err)
			host.checkPrinted(name, "containers.cc", host.crashHere(filepath.Join(dir, "app")), module.Options{}, recipe.mayLack)
		})
	}
}

func TestPrintOfFortranAndRust(t *testing.T) {
	for source, compiler := range map[string]string{"arrays.f90": "gfortran", "enums.rs": "rustc"} {
		host, dir := onHost(t), t.TempDir()
		_, err := guest.Command(dir, compiler, "-g", fixture.Write(t, fixture.Read(t, printed+source), dir, source), "-o", "app")
		host.check(err)
		host.checkPrinted(compiler, source, host.crashHere(filepath.Join(dir, "app")), module.Options{}, 0)
	}
}

func (t target) checkPrintOfGo(root string) {
	modes := []string{"-buildmode=exe"}
	if t.Arch == "x86-64" {
		modes = append(modes, "-buildmode=pie")
	}
	for _, mode := range modes {
		core, _ := t.crashGo(t.goBuild(root, printed+"go", "build", mode, "-gcflags=-N -l"))
		t.checkPrinted(mode, "go/main.go", core, module.Options{}, 0)
	}
}

func TestPrintOfGo(t *testing.T) {
	forEachGoCPU(t, func(t target) { t.checkPrintOfGo(t.goRoot()) })
}

func TestReleasesPrintOfGo(t *testing.T) { forEachGoRelease(t, target.checkPrintOfGo) }

func TestPrintOfEachLongDouble(t *testing.T) {
	builds := map[string][]string{
		"ppc64le": {"-mabi=ieeelongdouble", "-mabi=ibmlongdouble", "-mabi=ieeelongdouble -gno-record-gcc-switches", "-gno-record-gcc-switches"},
		"x86-64":  {"", "-mlong-double-128"},
		"s390x":   {""}, "m68k": {""}, "aarch64": {""}, "i386": {""}, "ppc": {""}, "ppc64": {""}, "mips64el": {""}, "arm": {""},
	}
	abis := slices.DeleteFunc(everyABI(), func(abi guest.ABI) bool { return builds[abi.Arch] == nil })
	forEach(t, abis, func(t target) {
		for _, flags := range builds[t.Arch] {
			dir := t.TempDir()
			exe := filepath.Join(dir, "app")
			t.tool("gcc", append(strings.Fields(flags), "-g", "-static", "-fdata-sections", "-Wl,--gc-sections", "-Wno-psabi", printed+"floats.c", "-o", exe)...)
			core, err := t.Emulate(dir, exe)
			t.check(err)
			t.checkPrinted(flags, "floats.c", core, module.Options{Exe: exe}, 0)
		}
	})
}
