//go:build integration

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/disk"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

// These tests have stacks that the unwind tables alone would get wrong.

// expectWholeStack matches the first thread's names, each followed by a space. No frame may be a guess, or follow a gap.
func (t target) expectWholeStack(r *report.Report, pattern string) {
	t.Helper()
	thread := r.Threads[0]
	var names strings.Builder
	for _, frame := range thread.Frames {
		fmt.Fprintf(&names, "%s ", frame.Function)
		if frame.Trust == report.Guessed || frame.MayFollowGap {
			t.Errorf("%q is %s, and may follow a gap: %t", frame.Function, frame.Trust, frame.MayFollowGap)
		}
	}
	if !regexp.MustCompile("^"+pattern+"$").MatchString(names.String()) || thread.Stop != report.Outermost {
		t.Errorf("got %q, %s: %s\nwant %q", &names, thread.Stop, thread.StopDetail, pattern)
	}
}

func TestAFibersEntryIsTheBottomOfItsStack(t *testing.T) {
	hasNoEmulatedCore := []string{"sparc64", "sparc", "s390", "riscv64"}
	forEach(t, everyABI(), func(t target) {
		root := t.TempDir()
		exe := filepath.Join(root, "fiber")
		t.tool("gcc", "-O2", "-g", "-static", "-Wl,--build-id", "testdata/fiber.c", "-o", exe)
		var core string
		if slices.Contains(hasNoEmulatedCore, t.Arch) {
			core = t.crashWithStackLimit(root, largeStack, "/fiber")[0]
		} else {
			var err error
			core, err = t.Emulate(root, exe)
			t.check(err)
		}
		t.expectWholeStack(t.backtrace(core, module.Options{Exe: exe}), `leaf middle entry \S* `)
		t.tool("strip", exe)
		t.expectWholeStack(t.backtrace(core, module.Options{Exe: exe}), " {4}")
	})
}

func TestTheChainLeadsPastAnOverwrittenLibrary(t *testing.T) {
	forEach(t, abisNamed("sparc", "ppc64le", "ppc64"), func(t target) {
		root := t.TempDir()
		fixture.Write(t, fixture.Read(t, t.loader()), root, t.Loader)
		fixture.Write(t, fixture.Read(t, t.library("libc.so.6")), root, "srv/app/libc.so.6")
		library, replacement := filepath.Join(root, "srv/app/libvisit.so"), filepath.Join(root, "srv/app/new.so")
		for path, build := range map[string]string{library: "-DOLD", replacement: "-DNEW"} {
			t.tool("gcc", "-O2", "-shared", "-fPIC", "-Wl,-z,max-page-size=65536,-soname,libvisit.so", build, "testdata/overwritten.c", "-o", path)
		}
		t.tool("gcc", "-O2", "-g", "-Wl,-z,now", "testdata/overwritten.c", library, "-o", filepath.Join(root, "srv/app/app"))
		core := t.crashWithStackLimit(root, largeStack, "/srv/app/app")[0]
		t.check(os.Rename(replacement, library))

		r := t.backtrace(core, module.Options{Sysroot: disk.Root(root)})
		t.expectWholeStack(r, `upgrade \S* \S* outer main .*`)
		for _, frame := range r.Threads[0].Frames {
			if frame.Unproved != (frame.Module == "libvisit.so") {
				t.Errorf("%q in %s is marked as perhaps of another build: %t", frame.Function, frame.Module, frame.Unproved)
			}
		}
	})
}

// No chain is guaranteed here, so nothing may be shown as known from the library on.
func TestAnOverwrittenLibraryGivesNoCertainFrame(t *testing.T) {
	host := onHost(t)
	dir := t.TempDir()
	library, replacement, exe := filepath.Join(dir, "libvisit.so"), filepath.Join(dir, "new.so"), filepath.Join(dir, "app")
	for path, build := range map[string]string{library: "-DOLD", replacement: "-DNEW"} {
		host.tool("gcc", "-shared", "-fPIC", build, "testdata/overwritten.c", "-o", path)
	}
	host.tool("gcc", "-g", "-Wl,-z,now", fmt.Sprintf("-DFOLDER=%q", dir), "testdata/overwritten.c", library, "-o", exe)

	r := host.backtrace(host.crashHere(exe), module.Options{})
	frames := r.Threads[0].Frames
	if len(frames) < 2 || frames[0].Function != "upgrade" || !frames[1].Unproved || r.Signature.Quality != report.Weak {
		t.Fatalf("the signature is %+v", r.Signature)
	}
	for _, frame := range frames[2:] {
		if frame.Trust != report.Guessed {
			t.Errorf("%q is %s", frame.Function, frame.Trust)
		}
	}
}

func TestFramesThatHoldScalableVectors(t *testing.T) {
	forEach(t, abisNamed("aarch64"), func(t target) {
		exe := filepath.Join(t.TempDir(), "sve")
		t.tool("gcc", "-O2", "-g", "-static", "-Wl,--build-id", "-march=armv8.2-a+sve", "-fomit-frame-pointer", "testdata/sve.c", "-o", exe)

		// qemu-user does not record the vectors' size.
		for _, size := range []int{16, 48, 256} {
			core, err := t.Emulate(t.TempDir(), "-cpu", fmt.Sprint("max,sve-default-vector-length=", size), exe)
			t.check(err)
			t.expectWholeStack(t.backtrace(core, module.Options{Exe: exe}), "leaf middle outer main .*")
		}
	})
}

func TestACoreFromABreakpointStartsAtThatInstruction(t *testing.T) {
	host := onHost(t)
	dir := t.TempDir()
	exe, core := filepath.Join(dir, "app"), filepath.Join(dir, "core")
	host.tool("gcc", "-g", "testdata/finding/chain.c", "testdata/finding/main.c", "-o", exe)
	// The second lies after the push of the frame pointer.
	for _, breakpoint := range []string{"*middle", "*middle+1"} {
		_, err := guest.Command(dir, "timeout", "60", "prlimit", "--as=4000000000", "gdb", "-nx", "-batch", "-ex", "break "+breakpoint, "-ex", "run", "-ex", "gcore "+core, exe)
		host.check(err)
		host.expectWholeStack(host.backtrace(core, module.Options{}), `middle outer main .*`)
	}
}
