//go:build integration

package integration

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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

// debugForms are shell recipes that leave a program called app. $GCC and $CLANG compile orders.c, and $T prefixes binutils.
var debugForms = map[string]string{
	"zstd":            `$GCC -g && ${T}objcopy --compress-debug-sections=zstd app`,
	"debuglink":       `$GCC -g -Wl,--build-id=none && ${T}objcopy --only-keep-debug app d && ${T}strip app && ${T}objcopy --add-gnu-debuglink=d app`,
	"dwz":             `$GCC -g && cp app twin && dwz -m common.debug app twin && rm twin`,
	"dwz-5":           `$GCC -g && cp app twin && dwz -5 -m common.debug app twin && rm twin`,
	"dwz-debug-file":  `$GCC -gdwarf-4 && cp app twin && dwz -m common -M /gone/common app twin && rm twin && mv common renamed && ` + separate,
	"dwo-4":           `$GCC -gdwarf-4 -gsplit-dwarf`,
	"dwo-5":           `$GCC -g -gsplit-dwarf`,
	"dwo-64":          `$GCC -g -gsplit-dwarf -gdwarf64`,
	"dwo-types":       `$GCC -g -gsplit-dwarf -fdebug-types-section`,
	"dwo-moved":       `$GCC -g -gsplit-dwarf && mkdir -p deep/down && mv *.dwo deep/down`,
	"dwp-4":           `$GCC -gdwarf-4 -gsplit-dwarf && ${T}dwp -e app && rm *.dwo`,
	"clang-dwo-4":     `$CLANG -gdwarf-4 -gsplit-dwarf`,
	"clang-dwo-5":     `$CLANG -gdwarf-5 -gsplit-dwarf -ffunction-sections`,
	"clang-dwp-5":     `$CLANG -gdwarf-5 -gsplit-dwarf && llvm-dwp -e app -o app.dwp && rm *.dwo`,
	"clang-64":        `$CLANG -g -gdwarf64`,
	"lto":             `$GCC -g -flto -flto-partition=none -fno-whole-program -Wl,-u,main,-u,drop_vdso`,
	"no-aranges":      `$GCC -g && ${T}objcopy -R .debug_aranges app`,
	"gold":            `$GCC -g -fuse-ld=gold -ffunction-sections -Wl,--gc-sections`,
	"mold":            `$GCC -g -c -o o && mold -static --build-id o -o app`,
	"lld":             `$CLANG -g -fuse-ld=lld -ffunction-sections -Wl,--gc-sections`,
	"minidebuginfo":   `$GCC && ${T}objcopy --only-keep-debug app mini && xz mini && ${T}strip app && ${T}objcopy --add-section .gnu_debugdata=mini.xz app && rm mini.xz`,
	"debug-file-only": `$GCC -g -fno-asynchronous-unwind-tables && ${T}objcopy --only-keep-debug app kept`,
}

const separate = `${T}objcopy --only-keep-debug app d && ${T}strip app`

const ordersSource = "../testdata/cores/src/orders.c"

// bigAndLittle are one CPU of each byte order.
func bigAndLittle() []guest.ABI {
	return slices.DeleteFunc(slices.Clone(guest.ABIs), func(abi guest.ABI) bool { return abi.Arch != "s390x" && abi.Arch != "x86-64" })
}

// shell runs a recipe in dir.
func (t target) shell(dir, recipe string) {
	t.Helper()
	source, err := filepath.Abs(ordersSource)
	t.check(err)
	t.check(os.MkdirAll(dir, 0o755))
	flags := " -O2 -nostdlib -ffreestanding -static -fno-pie -fno-stack-protector -fno-optimize-sibling-calls -Wl,--build-id -o app " + source
	command := exec.Command("sh", "-ec", recipe)
	command.Dir, command.Env = dir, append(os.Environ(), "T="+t.Triplet()+"-", "GCC="+t.Triplet()+"-gcc -no-pie"+flags,
		"CLANG=clang -w -Dnoipa=weak -fno-integrated-as --target="+t.Triplet()+flags)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", recipe, err, output)
	}
}

func (t target) crashInGuest(root string, programs ...string) []string {
	t.Helper()
	return t.crashWithStackLimit(root, 256<<10, programs...)
}

func (t target) crashWithStackLimit(root string, limit int, programs ...string) (paths []string) {
	t.Helper()
	cores, err := guest.Machine{ABI: t.ABI, Kernels: os.Getenv("KERNELS"), Init: "../testdata/guest/init.c", Root: root, StackLimit: limit}.Crash(programs)
	t.check(err)
	for _, core := range cores {
		paths = append(paths, fixture.Write(t, core, t.TempDir(), "core"))
	}
	return paths
}

// bundle returns the path of a core's bundle, with its files.
func (t target) bundle(core string, options analysis.Options) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bundle.zip")
	_, err := inspect.Bundle(core, path, true, options)
	t.check(err)
	return path
}

func (t target) backtrace(core string, files module.Options) *report.Report {
	t.Helper()
	// The programs lie in a sysroot, and their sources on this machine.
	onHost := []analysis.SourceMap{{Old: "/", New: "/"}}
	r, err := crash.Analyze(core, analysis.Options{Files: files, Brief: true, ListModules: true, SourceMaps: onHost})
	t.check(err)
	return r
}

// expectMarked compares the frames that lie in a source with the marks in it. A leading * says that the call is inlined.
func (t target) expectMarked(what string, r *report.Report, source string, functions ...string) {
	t.Helper()
	var want, got []string
	for _, function := range functions {
		function, inlined := strings.CutPrefix(function, "*")
		want = append(want, fmt.Sprint(function, fixture.MarkedLine(t, source, function), inlined))
	}
	for _, frame := range r.Threads[0].Frames {
		if filepath.Base(frame.File) == filepath.Base(source) {
			got = append(got, fmt.Sprint(frame.Function, frame.Line, frame.Inlined))
		}
	}
	if !slices.Equal(got, want) || r.Threads[0].Stop != report.Outermost {
		t.Errorf("%s:\n got %q, %s\nwant %q\n%v", what, got, r.Threads[0].Stop, want, r.Warnings)
	}
}

func (t target) expectOrders(what string, r *report.Report) {
	t.Helper()
	t.expectMarked(what, r, ordersSource, "*discount_of", "*net_price", "price_order", "*add_order", "total_orders", "close_day", "main")
}

func functionsOf(r *report.Report) (names []string) {
	for _, frame := range r.Threads[0].Frames {
		names = append(names, frame.Function)
	}
	return names
}

func TestFormsOfDebugInformation(t *testing.T) {
	forEach(t, bigAndLittle(), func(t target) {
		root := t.TempDir()
		var names, programs []string
		for name, recipe := range debugForms {
			if (name == "lld" || name == "clang-dwp-5") && t.Arch == "s390x" {
				continue // LLVM 14's tools lack the CPU
			}
			t.shell(filepath.Join(root, name), recipe)
			names, programs = append(names, name), append(programs, "/"+name+"/app")
		}
		for i, core := range t.crashInGuest(root, programs...) {
			// Nothing stays where it was built.
			moved := filepath.Join(t.TempDir(), "artifacts")
			t.check(os.Rename(filepath.Join(root, names[i]), moved))
			if names[i] == "debug-file-only" {
				t.check(os.Remove(filepath.Join(moved, "app")))
			}
			r := t.backtrace(core, module.Options{Search: []string{moved}})
			if names[i] != "minidebuginfo" {
				t.expectOrders(names[i], r)
				zip := filepath.Join(t.TempDir(), "crash.zip")
				_, err := inspect.Bundle(core, zip, true, analysis.Options{Files: module.Options{Search: []string{moved}}})
				t.check(errors.Join(err, os.RemoveAll(moved)))
				t.expectOrders(names[i]+" in a bundle", t.backtrace(zip, module.Options{}))
			} else if got := functionsOf(r); !slices.Equal(got, []string{"price_order", "total_orders", "close_day", "main", "_start"}) {
				t.Errorf("%s: got %q", names[i], got)
			}
		}
	})
}

func TestMissingCompanionCostsOnlyTheInlinedCalls(t *testing.T) {
	forEach(t, bigAndLittle(), func(t target) {
		root := t.TempDir()
		t.shell(filepath.Join(root, "split"), debugForms["dwo-5"]+" && cp app kept && "+debugForms["dwo-5"]+" -O1 && mv kept app")
		t.shell(filepath.Join(root, "shared"), debugForms["dwz"]+" && rm common.debug")
		for i, core := range t.crashInGuest(root, "/split/app", "/shared/app") {
			r := t.backtrace(core, module.Options{Sysroot: disk.Root(root)})
			frames := slices.DeleteFunc(r.Threads[0].Frames, func(f *report.Frame) bool { return f.Inlined })
			if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0].Message, []string{".dwo, with ID", "common.debug, with ID"}[i]) ||
				frames[3].Function != "main" || frames[3].Line != fixture.MarkedLine(t, ordersSource, "main") {
				t.Errorf("got %+v and %v", frames[3], r.Warnings)
			}
		}
	})
}
