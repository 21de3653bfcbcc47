//go:build integration

package integration

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/crash"
	"corestack/internal/disk"
	"corestack/internal/module"
	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

// compile builds path from arguments, of which the C files are in testdata/finding.
func (t target) compile(path, arguments string) string {
	t.Helper()
	words := strings.Fields(arguments)
	for i, word := range words {
		if strings.HasSuffix(word, ".c") {
			words[i] = filepath.Join("testdata", "finding", word)
		}
	}
	t.tool("gcc", append([]string{"-O2", "-g", "-fno-optimize-sibling-calls", "-Wl,--build-id", "-o", path}, words...)...)
	return path
}

// ownFrames returns the first thread's frames in testdata/finding, as FUNCTION/MODULE. One that is in doubt gets a question mark.
func ownFrames(r *report.Report) string {
	var frames []string
	for _, frame := range r.Threads[0].Frames {
		if !strings.Contains(frame.File, "testdata/finding/") {
			continue
		}
		text := frame.Function + "/" + frame.Module
		if frame.Trust == report.Guessed {
			text += "?"
		}
		frames = append(frames, text)
	}
	return strings.Join(frames, " ")
}

func chainIn(module string) string {
	return fmt.Sprintf("leaf/%[1]s middle/%[1]s outer/%[1]s", module)
}

// expectOwnFrames checks a core and a bundle of it, and returns the core's report.
func (t target) expectOwnFrames(core string, files module.Options, program, want string) *report.Report {
	t.Helper()
	bundle := t.bundle(core, analysis.Options{Files: files})
	ofCore := t.backtrace(core, files)
	for _, r := range []*report.Report{ofCore, t.backtrace(bundle, module.Options{})} {
		isWhole := r.Threads[0].Stop == report.Outermost && r.Signature.Quality == report.Strong
		if got := ownFrames(r); got != want || !isWhole || filepath.Base(r.Dump.Executable) != program {
			t.Errorf("%s: got %s in %s, with %v; want %s", program, got, r.Dump.Executable, r.Warnings, want)
		}
	}
	return ofCore
}

func TestCodeThatIsNotWhereTheKernelPutIt(t *testing.T) {
	const inFile, allSegments, onePage, undumped = 1, 2, 4, 8 // as in mover.c
	forEach(t, bigAndLittle(), func(t target) {
		root := t.TempDir()
		fixture.Write(t, fixture.Read(t, t.loader()), root, t.Loader)
		fixture.Write(t, fixture.Read(t, t.library("libc.so.6")), root, "srv/app/libc.so.6")
		libraries := filepath.Join(root, "srv/app")
		t.compile(filepath.Join(libraries, "libmover.so"), "-shared -fPIC mover.c")
		t.compile(filepath.Join(libraries, "libchain.so"), "-shared -fPIC chain.c")

		type testCase struct{ started, program, want string }
		var cases []testCase
		add := func(name, arguments, want string) string {
			cases = append(cases, testCase{started: "/" + name, program: name, want: want + " main/" + name})
			return t.compile(filepath.Join(root, name), arguments+" -L"+libraries)
		}
		for _, how := range []int{0, inFile, allSegments, inFile | allSegments, onePage, inFile | undumped} {
			name := fmt.Sprint("moved", how)
			add(name, fmt.Sprintf("-DHOW=%d moved.c chain.c -lmover", how), chainIn(name))
			add(name+"-library", fmt.Sprintf("-DHOW=%d moved.c -lchain -lmover", how), chainIn("libchain.so"))
		}

		// patchelf makes room for the dynamic section in the first page, when the other tables are too large to lie there.
		patched := add("patched", "-no-pie main.c chain.c -rdynamic"+manySymbols(), chainIn("patched"))
		t.shell(root, "patchelf --set-rpath /srv/app "+patched)

		const stride = 1 << 18
		archive := make([]byte, 3*stride)
		unstripped := t.TempDir()
		for name, offset := range map[string]int{"libinner.so": stride, "libouter.so": 2 * stride} {
			library := t.compile(filepath.Join(unstripped, name), "-shared -fPIC -nostdlib -Wl,-Bsymbolic,-e,outer,-soname,"+name+" chain.c")
			stripped := filepath.Join(t.TempDir(), name)
			t.tool("strip", library, "-o", stripped)
			copy(archive[offset:], fixture.Read(t, stripped))
		}
		fixture.Write(t, archive, root, "base.apk")
		add("unzipped", fmt.Sprintf(`-DARCHIVE="/base.apk" -DSTRIDE=%d unzipped.c`, stride),
			chainIn("libinner.so")+" between/unzipped middle/libouter.so outer/libouter.so")

		add("plain", "main.c chain.c", chainIn("plain"))
		t.compile(filepath.Join(root, "launcher"), `-DLOADER="`+t.Loader+`" launcher.c`)
		cases[len(cases)-1].started = "/launcher"

		var started []string
		for _, c := range cases {
			started = append(started, c.started)
		}
		files := module.Options{Sysroot: disk.Root(root), Search: []string{unstripped}}
		for i, core := range t.crashInGuest(root, started...) {
			t.expectOwnFrames(core, files, cases[i].program, cases[i].want)
		}
	})
}

func manySymbols() (flags string) {
	for i := range 400 {
		flags += fmt.Sprintf(" -Wl,--defsym,exported_function_number_%d=outer", i)
	}
	return flags
}

func TestTheLoaderUnderQEMUUser(t *testing.T) {
	forEach(t, abisNamed("s390x", "m68k", "ppc64le", "ppc64"), func(t target) {
		dir := t.TempDir()
		root := "/usr/" + t.Triplet()
		files := module.Options{Search: []string{dir}}

		app := t.compile(filepath.Join(dir, "app"), "main.c chain.c")
		core, err := t.Emulate(t.TempDir(), "-s", "262144", t.loader(), "--library-path", root+"/lib", app)
		t.check(err)
		t.expectOwnFrames(core, files, "app", chainIn("app")+" main/app")

		// The loader calls a library's constructor, before the program's own code has run.
		library := t.compile(filepath.Join(dir, "libearly.so"), "-shared -fPIC constructor.c chain.c")
		core, err = t.Emulate(t.TempDir(), "-s", "262144", "-L", root, t.compile(filepath.Join(dir, "early"), "main.c "+library))
		t.check(err)
		r := t.backtrace(core, files)
		if got := ownFrames(r); got != chainIn("libearly.so")+" construct/libearly.so" || r.Threads[0].Frames[4].Module != filepath.Base(t.Loader) {
			t.Errorf("got %s, called by %+v", got, r.Threads[0].Frames[4])
		}
	})
}

func TestACallThroughAnIfuncRaisesNoDoubt(t *testing.T) {
	forEach(t, abisNamed("s390x", "ppc64le", "ppc64"), func(t target) {
		dir := t.TempDir()
		files := module.Options{Search: []string{dir}}
		const sources = " -Wl,--build-id=none ifunc.c chain.c"
		library := t.compile(filepath.Join(dir, "libmain.so"), "-shared -fPIC"+sources)
		for program, build := range map[string]struct{ arguments, module string }{
			"static":  {arguments: "-static" + sources, module: "static"},
			"dynamic": {arguments: library, module: "libmain.so"},
		} {
			core, err := t.Emulate(t.TempDir(), "-s", "262144", "-L", "/usr/"+t.Triplet(), t.compile(filepath.Join(dir, program), build.arguments))
			t.check(err)
			t.expectOwnFrames(core, files, program, fmt.Sprintf("%s chosen/%[2]s main/%[2]s", chainIn(build.module), build.module))
		}
	})
}

func TestValgrindsCore(t *testing.T) {
	x := onHost(t)
	dir := t.TempDir()
	x.compile(filepath.Join(dir, "app"), "-pie threaded.c chain.c")
	_, err := guest.Command(dir, "sh", "-c", "ulimit -c unlimited; timeout 120 valgrind -q --vgdb=no ./app; mv vgcore.* written")
	x.check(err)
	r := x.expectOwnFrames(filepath.Join(dir, "written"), module.Options{}, "app", "measure/app middle/app outer/app work/app")
	if r.Signature.Text != "bad-access | measure | middle | outer" || r.Crash.Address != nil {
		t.Errorf("got %s, at %v", r.Signature.Text, r.Crash.Address)
	}
	r, err = crash.Analyze(filepath.Join(dir, "written"), analysis.Options{})
	x.check(err)
	isIdle := func(frame *report.Frame) bool { return frame.Function == "idle" }
	if len(r.Threads) != 2 || !slices.ContainsFunc(r.Threads[1].Frames, isIdle) {
		t.Errorf("got the threads %+v", r.Threads)
	}
}
