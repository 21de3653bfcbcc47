//go:build integration

package integration

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/crash"
	"corestack/internal/disk"
	"corestack/internal/inspect"
	"corestack/internal/inspect/address"
	"corestack/internal/module"
	"corestack/internal/render"
	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

const namesDir = "testdata/names/"

// build runs a compiler on the sources in namesDir, and returns the program.
func (t target) build(dir, name, command string) string {
	t.Helper()
	words := strings.Fields(command)
	program := filepath.Join(dir, name)
	_, err := guest.Command(namesDir, words[0], append(words[1:], "-O2", "-Wl,--build-id", "-o", program)...)
	t.check(err)
	return program
}

func (t target) gcc() string { return t.Triplet() + "-gcc " + strings.Join(t.Flags, " ") }

func (t target) crashEmulated(arguments ...string) string {
	t.Helper()
	core, err := t.Emulate(t.TempDir(), arguments...)
	t.check(err)
	return core
}

// expectStack compares a stack down to main with want. Each of its words is a function, and the mark
// of its line if that is not its name. A leading ^ says that it is a tail call. No frame may have alternatives.
func (t target) expectStack(what string, r *report.Report, want string) {
	t.Helper()
	var got []string
	for i, word := range strings.Fields(want) {
		frame := r.Threads[0].Frames[min(i, len(r.Threads[0].Frames)-1)]
		name, mark, hasMark := strings.Cut(word, "@")
		if !hasMark {
			mark = strings.TrimPrefix(name, "^")
		}
		spelled := frame.Function
		if frame.TailCall {
			spelled = "^" + spelled
		}
		isRight := spelled == name && frame.Folding == nil && frame.File != ""
		if isRight && frame.Line == fixture.MarkedLine(t, namesDir+filepath.Base(frame.File), mark) {
			got = append(got, word)
		} else {
			got = append(got, fmt.Sprintf("%s:%d%v", spelled, frame.Line, frame.Folding))
		}
	}
	if joined := strings.Join(got, " "); joined != want {
		t.Errorf("%s:\n got %s\nwant %s", what, joined, want)
	}
}

const throughPointer = "leaf main@three"

var tailCases = []string{
	"leaf ^passing ^middle ^outer main@one",
	"leaf ^joined ^before main@two",
	throughPointer,
	"leaf ^ping main@four",
}

func (t target) expectTailCalls(what string, r *report.Report, want string) {
	t.Helper()
	t.expectStack(what, r, want)
	if r.Signature.Text != "null-dereference | leaf" {
		t.Errorf("%s is signed %s", what, r.Signature.Text)
	}
}

func TestTailCallsOnEachCPU(t *testing.T) {
	forEachABI(t, func(t target) {
		root := t.TempDir()
		program := t.build(root, "tails", t.gcc()+" -g -static tails.c")
		var links []string
		for i := range tailCases {
			links = append(links, fmt.Sprint("/tails", i+1))
			t.check(os.Link(program, root+links[i]))
		}
		for i, core := range t.crashInGuest(root, links...) {
			// There gcc makes no tail call through a pointer.
			if tailCases[i] == throughPointer && (t.CPU == "sparc64" || t.isPOWER64()) {
				continue
			}
			t.expectTailCalls(links[i], t.backtrace(core, module.Options{Exe: program}), tailCases[i])
		}
	})
}

func TestTailCallsInEachFormOfDWARF(t *testing.T) {
	x := onHost(t)
	for _, compiler := range []string{"gcc -gdwarf-4", "gcc -g -gsplit-dwarf", "gcc -g -flto -fno-ipa-cp", "clang -gdwarf-4", "clang -gdwarf-5"} {
		program := x.build(t.TempDir(), "tails", compiler+" -static tails.c")
		for i, want := range tailCases[:3] {
			x.expectTailCalls(compiler, x.backtrace(x.crashEmulated(program, fmt.Sprint(i+1)), module.Options{}), want)
		}
	}
}

func TestCallsIntoALibrary(t *testing.T) {
	forEach(t, bigAndLittle(), func(t target) {
		dir := t.TempDir()
		library := t.build(dir, "libimports.so", t.gcc()+" -g -shared -fPIC -DLIBRARY imports.c")
		program := t.build(dir, "imports", t.gcc()+" -g imports.c "+library)
		sysroot := filepath.Dir(filepath.Dir(t.loader()))
		if t.Arch == "x86-64" {
			sysroot = "/"
		}
		files := module.Options{Exe: program, Sysroot: disk.Root(sysroot), Search: []string{dir}}
		t.expectStack("a jump to a stub", t.backtrace(t.crashEmulated("-L", sysroot, program, "1"), files), "hidden ^exported ^wrapper main@one")

		core := t.crashEmulated("-L", sysroot, program, "2")
		t.expectStack("a call of a stub", t.backtrace(core, files), "hidden ^exported main@two")
		t.tool("strip", library)
		frames := t.backtrace(core, files).Threads[0].Frames
		if frames[0].Function != "" || frames[0].CalledAs != "exported" || frames[1].Function != "main" || frames[1].CalledAs != "" {
			t.Errorf("stripped, the frames are %+v and %+v", frames[0], frames[1])
		}
	})
}

// functionsAt returns all that the innermost function may be.
func functionsAt(r *report.Report) string {
	frames := r.Threads[0].Frames
	frame := frames[slices.IndexFunc(frames, func(f *report.Frame) bool { return !f.Inlined })]
	names := []string{frame.Function}
	if frame.Folding != nil {
		names = append(names, frame.Alternatives...)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestFunctionsThatTheLinkerFolded(t *testing.T) {
	const allThree = "apple_weight pear_weight plum_weight"
	x := onHost(t)
	const lto = "gcc -fno-ipa-icf -flto -fno-ipa-sra -fno-ipa-cp"
	for _, compiler := range []string{"gcc -fno-ipa-icf", "clang", lto} {
		for _, linker := range []string{"gold", "lld", "mold"} {
			if compiler == lto && linker == "lld" {
				continue // it cannot read gcc's objects
			}
			what := compiler + " -fuse-ld=" + linker
			program := x.build(t.TempDir(), "folded", what+" -g -ffunction-sections -Wl,--icf=all folded.c folded_other.c")
			run := func(argument string) string { return x.crashEmulated(program, argument) }
			x.expectStack(what, x.backtrace(run("1"), module.Options{}), "apple_mass apple_weight apples main@one")
			x.expectStack(what, x.backtrace(run("2"), module.Options{}), "pear_mass pear_weight pears main@two")
			x.expectStack(what, x.backtrace(run("3"), module.Options{}), "plum_mass plum_weight plums main@three")
			x.expectStack(what, x.backtrace(run("5"), module.Options{}), "count main@five")
			x.expectStack(what, x.backtrace(run("6"), module.Options{}), "stock main@six")
			x.expectStack(what, x.backtrace(run("7"), module.Options{}), "stock@other ^other_stock main@seven")

			r := x.backtrace(run("4"), module.Options{})
			function := r.Threads[0].Frames[1]
			hasOwnLine := function.Line == fixture.MarkedLine(t, namesDir+filepath.Base(function.File), function.Function)
			if functionsAt(r) != allThree || !hasOwnLine || r.Signature.Quality != report.Weak {
				t.Errorf("%s: through a pointer, got %+v of %s, and a %s signature", what, function, functionsAt(r), r.Signature.Quality)
			}

			var full analysis.Options
			full.Details.Values = true
			r, err := crash.Analyze(run("3"), full)
			x.check(err)
			if arguments := r.Threads[0].Frames[1].Arguments; len(arguments) > 0 && arguments[0].Name != "plum" {
				t.Errorf("%s: plum_weight has the arguments %+v", what, arguments)
			}

			if compiler == lto && linker == "gold" {
				continue // the symbols have become local, and gold drops those
			}
			r, err = crash.Analyze(run("2"), analysis.Options{NoLines: true})
			x.check(err)
			if functionsAt(r) != allThree || r.Signature.Quality != report.Weak {
				t.Errorf("%s: by symbols, got %s, and a %s signature", what, functionsAt(r), r.Signature.Quality)
			}
		}
	}
}

func TestFunctionsThatGCCFolded(t *testing.T) {
	x := onHost(t)
	program := x.build(t.TempDir(), "merged", "g++ -g merged.cc")
	x.expectStack("the one that was kept", x.backtrace(x.crashEmulated(program, "1"), module.Options{}), "apple_total main@one")
	x.expectStack("a constructor", x.backtrace(x.crashEmulated(program, "3"), module.Options{}), "Node::Node main@three")
	frame := x.backtrace(x.crashEmulated(program, "2"), module.Options{}).Threads[0].Frames[0]
	if frame.Function != "pear_total" || frame.File != "merged.cc" || frame.Line != 0 || frame.Folding != nil {
		t.Errorf("the one that was dropped is %+v", frame)
	}
	// Only one of them is called there, so the caller's name tells the bugs apart.
	r := x.backtrace(x.crashEmulated(program, "4"), module.Options{})
	if functionsAt(r) != "apple_weight pear_weight" || r.Signature.Quality != report.Strong {
		t.Errorf("a clone may be %s, and has a %s signature", functionsAt(r), r.Signature.Quality)
	}
}

func (t target) symbolize(path string, addrs []uint64) []report.NamedAddress {
	t.Helper()
	return t.placesOf(path, addrs, analysis.Options{NoLines: true}).Addresses
}

func (t target) placesOf(path string, addrs []uint64, options analysis.Options) (places *report.Places) {
	t.Helper()
	var text bytes.Buffer
	t.check(inspect.Symbolize(path, options, func(symbolizer *inspect.Symbolizer) error {
		for _, addr := range addrs {
			t.check(symbolizer.Add(address.Address{Offset: addr}))
		}
		answers := render.PlacesJSON(&text)
		warnings, err := symbolizer.Flush(answers)
		return errors.Join(err, answers.EndBatch(warnings), answers.End(nil))
	}))
	t.check(json.Unmarshal(text.Bytes(), &places))
	return places
}

func TestStubsAreNamedAsObjdumpDoes(t *testing.T) {
	stub := regexp.MustCompile(`(?m)^([0-9a-f]+) <(?:\w+\.plt_call\.([a-z]\w+)@.*|([a-z]\w+)@plt)>:$`)
	forEach(t, everyABI(), func(t target) {
		var names tally
		for _, flags := range []string{"-fPIE -pie", "-fno-PIE -no-pie"} {
			// On MIPS objdump names only the stubs of a PLT, which gcc makes on request.
			if t.isMIPS() {
				flags = strings.Replace(flags, "-no-pie", "-no-pie -mplt -msym32 -Wl,-Ttext-segment=0x10000000", 1)
			}
			program := t.build(t.TempDir(), "stubs", t.gcc()+" "+flags+" stubs.c")
			var addrs []uint64
			var want []string
			for _, match := range stub.FindAllStringSubmatch(t.tool("objdump", "-d", program), -1) {
				// Under that name objdump lists POWER's branches to the resolver, which no call goes to.
				if t.isPOWER64() && match[3] != "" {
					continue
				}
				const inside = 6
				addrs = append(addrs, t.hex(match[1]), t.hex(match[1])+inside)
				want = append(want, match[2]+match[3]+"@plt", match[2]+match[3]+"@plt")
			}
			t.tool("strip", program)
			for i, got := range t.symbolize(program, addrs) {
				frame := got.Frames[0]
				isRight := frame.Function == want[i] && uint64(*frame.Entry) == addrs[i-i%2]
				names.compare(t, isRight, "%s: got %q at %v, want %s", flags, frame.Function, got.Address, want[i])
			}
		}
		names.require(t, "addresses in stubs", 8, 0)
	})
}

func TestHiddenVersionsNameNoFunction(t *testing.T) {
	x := target{ABI: bigAndLittle()[0], T: t}
	libm := x.library("libm.so.6")
	byAddress := map[uint64][]string{}
	var addrs []uint64
	for _, match := range regexp.MustCompile(`(?m)^([0-9a-f]+) [TW] (\w+)@@`).FindAllStringSubmatch(x.tool("nm", "-D", libm), -1) {
		addrs = append(addrs, x.hex(match[1]))
		byAddress[x.hex(match[1])] = append(byAddress[x.hex(match[1])], match[2])
	}
	var names tally
	for i, got := range x.symbolize(libm, addrs) {
		frame := got.Frames[0]
		names.compare(x, slices.Contains(byAddress[addrs[i]], frame.Function) && frame.Folding == nil, "got %+v, want one of %q", frame, byAddress[addrs[i]])
	}
	names.require(x, "functions", 500, 0)
}

func TestClangsAbsolutePathIsKept(t *testing.T) {
	x := onHost(t)
	source, err := filepath.Abs(namesDir + "tails.c")
	x.check(err)
	program := x.build(t.TempDir(), "tails", "clang -gdwarf-5 -fdebug-compilation-dir=/build "+source)
	if frame := x.backtrace(x.crashEmulated(program, "3"), module.Options{}).Threads[0].Frames[0]; frame.File != source {
		t.Errorf("got %s in %s", frame.File, frame.Directory)
	}
}

func TestFortranHasItsSourceNamesAndKeepsItsSignature(t *testing.T) {
	x := onHost(t)
	dir := t.TempDir()
	program := x.build(dir, "solver", "gfortran -g -fno-inline -fno-backtrace -fno-optimize-sibling-calls -fno-ipa-cp -fno-ipa-sra -fno-ipa-pure-const -fno-ipa-modref solver.f90")
	r := x.backtrace(x.crashEmulated(program), module.Options{})
	x.expectStack("Fortran", r, "relax solver")
	if r.Signature.Text != "null-dereference | relax_ | MAIN__" {
		t.Errorf("it is signed %s", r.Signature.Text)
	}
}
