//go:build integration

package integration

import (
	"path/filepath"
	"slices"
	"testing"

	"corestack/internal/crash"
	"corestack/internal/disk"
	"corestack/internal/module"
	analysis "corestack/internal/target"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

var failedAssert = scenario{name: "failed_assert", frames: []string{"check", "failed_assert", "main"}}

func TestCoresThatQEMUWrites(t *testing.T) {
	// It writes none for the others.
	abis := slices.DeleteFunc(everyABI(), func(abi guest.ABI) bool {
		return slices.Contains([]string{"sparc64", "sparc", "s390", "riscv64"}, abi.Arch)
	})
	forEach(t, abis, func(t target) {
		root := "/usr/" + t.Triplet()
		if t.CPU == "x86_64" {
			root = "/"
		}
		for _, s := range append(scenariosNamed("in_handler", "in_nested_handlers"), failedAssert) {
			for _, linking := range []string{"-pie", "-static"} {
				dir := t.TempDir()
				exe := filepath.Join(dir, s.name)
				t.tool("gcc", "-O2", "-g", "-fPIE", linking, "-DSCENARIO="+s.name, "testdata/hosted.c", "testdata/records.c", "-o", exe)
				core, err := t.Emulate(dir, "-L", root, "-E", "LD_LIBRARY_PATH="+filepath.Join(root, "lib"), exe)
				t.check(err)
				for _, files := range []module.Options{{Exe: exe, Sysroot: disk.Root(root)}, {}} {
					r, err := crash.Analyze(core, analysis.Options{Files: files, Brief: true})
					t.check(err)
					t.checkScenario(s, r)
				}
			}
		}
	})
}

func scenariosNamed(names ...string) []scenario {
	return slices.DeleteFunc(slices.Clone(scenarios), func(s scenario) bool { return !slices.Contains(names, s.name) })
}

// gcore also gives the cores of a script and of a program run by its loader, which the guest kernels cannot start.
func TestCoresThatGcoreWrites(t *testing.T) {
	x, dir := target{ABI: bigAndLittle()[1], T: t}, t.TempDir()
	exe := filepath.Join(dir, "app")
	x.tool("gcc", "-O2", "-g", "-DSCENARIO="+failedAssert.name, "testdata/hosted.c", "testdata/records.c", "-o", exe)
	script, renamed := fixture.Write(t, []byte("#!"+exe+"\n"), dir, "script"), fixture.Write(t, fixture.Read(t, exe), dir, "renamed")
	for _, test := range []struct {
		command []string
		files   module.Options
	}{{command: []string{exe}}, {command: []string{"env", script}}, {command: []string{x.Loader, exe}, files: module.Options{Exe: renamed}}} {
		core := filepath.Join(t.TempDir(), "core")
		_, err := guest.Command(dir, "timeout", append([]string{"60", "prlimit", "--as=4000000000", "gdb", "-nx", "-batch", "-ex", "run", "-ex", "gcore " + core, "--args"}, test.command...)...)
		x.check(err)
		r := x.backtrace(core, test.files)
		if x.checkScenario(failedAssert, r); r.Crash.Signal != "SIGABRT" {
			t.Errorf("%s: the crash is %+v", test.command, r.Crash)
		}
	}
}
