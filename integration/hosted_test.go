//go:build integration

package integration

import (
	"fmt"
	"io/fs"
	"os"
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

// scenario is a function of testdata/hosted.c, and the program's own frames when it crashes.
type scenario struct {
	name   string
	frames []string
	// signals counts the handlers that are running.
	signals int
}

var scenarios = []scenario{
	{name: "through_library", frames: []string{"compare", "sort_records", "through_library", "main"}},
	{name: "many_mappings", frames: []string{"compare", "sort_records", "through_library", "many_mappings", "main"}},
	{name: "in_vdso", frames: []string{"in_vdso", "main"}},
	{name: "wild_call", frames: []string{"wild_call", "main"}},
	{name: "in_thread", frames: []string{"check"}},
	{name: "in_handler", frames: []string{"handler", "compare", "in_handler", "main"}, signals: 1},
	{name: "in_nested_handlers", frames: []string{"handler", "first_handler", "compare", "in_nested_handlers", "main"}, signals: 2},
	{name: "double_free", frames: []string{"double_free", "main"}},
}

func TestCoresOfDynamicPrograms(t *testing.T) {
	forEachABI(t, func(t target) {
		root := t.TempDir()
		programs := t.install(root)
		machine := guest.Machine{ABI: t.ABI, Kernels: os.Getenv("KERNELS"), Init: "../testdata/guest/init.c", Root: root, StackLimit: 256 << 10}
		cores, err := machine.Crash(programs)
		t.check(err)

		bare := t.TempDir()
		t.check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				t.copyInto(filepath.Join(bare, strings.TrimPrefix(path, root)), path, false)
			}
			return err
		}))
		for i, s := range scenarios {
			core := fixture.Write(t, cores[i], t.TempDir(), "core")
			for label, sysroot := range map[string]string{"with CFI": root, "without CFI": bare} {
				t.Run(label, func(inner *testing.T) {
					t := target{ABI: t.ABI, T: inner, cpu: t.cpu}
					r, err := crash.Analyze(core, analysis.Options{Files: module.Options{Sysroot: disk.Root(sysroot)}, Brief: true, ListModules: true})
					t.check(err)
					t.checkScenario(s, r)
				})
			}
		}
	})
}

// install builds a PIE for each scenario, and their library with its debug file in the system's place.
func (t target) install(root string) (programs []string) {
	fixture.Write(t, fixture.Read(t, t.loader()), root, t.Loader)
	fixture.Write(t, fixture.Read(t, t.library("libc.so.6")), root, "srv/app/libc.so.6")

	library := filepath.Join(root, "srv/app/librecords.so")
	t.tool("gcc", "-O2", "-g", "-shared", "-fPIC", "-Wl,--build-id=0x0123456789,-soname,librecords.so", "testdata/records.c", "-o", library)
	debug := fixture.Write(t, nil, root, "usr/lib/debug/.build-id/01/23456789.debug")
	t.tool("objcopy", "--only-keep-debug", "--compress-debug-sections=zlib", library, debug)
	t.tool("strip", library)

	for _, s := range scenarios {
		program := "/srv/app/" + s.name
		t.tool("gcc", "-O2", "-g", "-fPIE", "-pie", "-Wl,--build-id", "-DSCENARIO="+s.name, "testdata/hosted.c", library, "-o", root+program)
		programs = append(programs, program)
	}
	return programs
}

func (t target) checkScenario(s scenario, r *report.Report) {
	thread := r.Threads[0]
	var want, got []string
	for _, function := range s.frames {
		source := "testdata/hosted.c"
		if function == "sort_records" {
			source = "testdata/records.c"
		}
		want = append(want, fmt.Sprintf("%s at %s:%d", function, source, fixture.MarkedLine(t, source, function)))
	}
	for _, frame := range thread.Frames {
		if strings.HasPrefix(frame.File, "testdata/") && frame.Function != "bare_routine" {
			got = append(got, fmt.Sprintf("%s at %s:%d", frame.Function, frame.File, frame.Line))
		}
	}
	if thread.Stop != report.Outermost || r.Status != report.Complete {
		t.Errorf("%s: %s, stopped with %s: %s", s.name, r.Status, thread.Stop, thread.StopDetail)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", s.name, got, want)
	}
	signals := 0
	for i, frame := range thread.Frames {
		if interrupted := frame.Method == report.BySignal; interrupted != (i > 0 && thread.Frames[i-1].Role == report.Trampoline) || frame.MayFollowGap {
			t.Errorf("%s: frame %d, %s, is found by %s and may follow a gap: %t", s.name, i, frame.Function, frame.Method, frame.MayFollowGap)
		} else if interrupted {
			signals++
		}
	}
	if signals != s.signals {
		t.Errorf("%s: %d frames were interrupted, want %d", s.name, signals, s.signals)
	}
	for _, m := range r.Modules {
		// On n64, the build IDs of glibc's files lie beyond the one page that a kernel dumps.
		lacksBuildID := t.isMIPS() && t.cpu.WordSize == 8 && (m.Name == "libc.so.6" || m.Name == "ld.so.1")
		if m.Match != report.Verified && !lacksBuildID {
			t.Errorf("%s: %s is %s", s.name, m.Name, m.Match)
		}
	}
	// A 32-bit C library converts the time itself, and so faults outside the vDSO. The one for n64 faults there too.
	if innermost := thread.Frames[0]; s.name == "in_vdso" && t.cpu.WordSize == 8 && !t.isMIPS() && innermost.Module != "[vdso]" {
		t.Errorf("%s: the innermost frame is in %q", s.name, innermost.Module)
	}
}
