//go:build integration

package integration

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/disk"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

// failure is a way in which a program of testdata fails, and what it was written to show.
type failure struct {
	name    string
	kind    report.Kind
	message string
	// blamed is the function to blame, if that is not name.
	blamed string
	// address is checked if there is an access.
	access  arch.Access
	address string
	// original is the signal that a handler turned into an abort.
	original arch.Signal
}

var failures = []failure{
	{name: "null_read", kind: report.NullDereference, access: arch.Read, address: "0x8"},
	{name: "null_in_library", kind: report.NullDereference},
	{name: "wild_write", kind: report.BadAccess, access: arch.Write, address: "0x5eed0123"},
	{name: "constant_write", kind: report.BadAccess, access: arch.Write},
	{name: "null_call", kind: report.BadCall, access: arch.Execute, address: "0x0"},
	{name: "wild_call", kind: report.BadCall, access: arch.Execute, address: "0x5eed0120"},
	{name: "overflow", kind: report.StackOverflow},
	{name: "huge_frame", kind: report.StackOverflow},
	{name: "trap", kind: report.IllegalInstruction},
	{name: "divide", kind: report.Arithmetic},
	{name: "failed_assert", kind: report.Assert, message: "length < 10"},
	{name: "double_free", kind: report.HeapCorruption, message: "free(): double free detected in tcache 2"},
	{name: "smash", kind: report.StackSmashing, message: "*** stack smashing detected ***: terminated"},
	{name: "fortify", kind: report.Abort, message: "*** buffer overflow detected ***: terminated"},
	{name: "plain_abort", kind: report.Abort},
	{name: "stale_message", kind: report.Abort},
	{name: "quit", kind: report.OtherSignal},
	{name: "sent_fault", kind: report.OtherSignal},
	{name: "handled_null", kind: report.NullDereference, blamed: "null_read", access: arch.Read, address: "0x8", original: arch.SIGSEGV},
	{name: "handled_divide", kind: report.Arithmetic, blamed: "divide", message: `!"handled"`, original: arch.SIGFPE},
}

var throws = []failure{
	{name: "constant", kind: report.Exception, message: "bank::Frozen: the account is frozen"},
	{name: "text_nearby", kind: report.Exception, message: "bank::Frozen: the account is frozen"},
	{name: "member", kind: report.Exception, message: "bank::Unknown: there is no account numbered 31"},
	{name: "silent", kind: report.Exception, message: "bank::Silent"},
	{name: "no_memory", kind: report.Exception, message: "std::bad_alloc: std::bad_alloc"},
	{name: "derived", kind: report.Exception, message: "bank::Overdrawn: by 12 pounds"},
	{name: "from_library", kind: report.Exception, message: "std::out_of_range: vector::_M_range_check: __n (which is 7) >= this->size() (which is 0)"},
	{name: "number", kind: report.Exception, message: "int"},
	{name: "after_caught", kind: report.Exception, message: "std::range_error: the live one"},
}

func abisNamed(names ...string) []guest.ABI {
	return slices.DeleteFunc(slices.Clone(kernelABIs()), func(abi guest.ABI) bool { return !slices.Contains(names, abi.Arch) })
}

// homeABIs are those whose causes and values are tested on every run. ALL_ABIS=1 adds the others.
func homeABIs() []guest.ABI {
	if os.Getenv("ALL_ABIS") != "" {
		return kernelABIs()
	}
	return abisNamed("sparc64", "s390x", "m68k", "x86-64")
}

// crashAll runs programs under root, with the C and C++ libraries, and returns the paths of their cores.
func (t target) crashAll(root string, programs []string) []string {
	fixture.Write(t, fixture.Read(t, t.loader()), root, t.Loader)
	for _, name := range []string{"libc.so.6", "libm.so.6", "libstdc++.so.6", "libgcc_s.so.1", "libgcc_s.so.2"} {
		if strings.Contains(t.tool("g++", "-print-file-name="+name), "/") {
			fixture.Write(t, fixture.Read(t, t.library(name)), root, "srv/app", name)
		}
	}
	return t.crashInGuest(root, programs...)
}

func TestCauses(t *testing.T) {
	type job struct {
		failure
		source, linking string
	}
	forEach(t, homeABIs(), func(t target) {
		root := t.TempDir()
		var jobs []job
		var programs []string
		for source, ways := range map[string][]failure{"testdata/causes.c": failures, "testdata/throws.cc": throws} {
			for _, linking := range []string{"-pie", "-static"} {
				exe := fixture.Write(t, nil, root, filepath.Base(source)+linking, "program")
				t.tool(map[string]string{".c": "gcc", ".cc": "g++"}[filepath.Ext(source)], "-O2", "-g", "-fPIE", "-fstack-protector-explicit", "-Wl,--build-id", linking, source, "-o", exe)
				for _, way := range ways {
					if way.kind == report.Arithmetic && slices.Contains([]string{"aarch64", "riscv64", "ppc64le", "ppc64"}, t.Arch) {
						continue // they divide by zero without a fault
					}
					link := filepath.Join(filepath.Dir(exe), way.name)
					t.check(os.Symlink("program", link))
					jobs, programs = append(jobs, job{failure: way, source: source, linking: linking}), append(programs, strings.TrimPrefix(link, root))
				}
			}
		}
		for i, core := range t.crashAll(root, programs) {
			j := jobs[i]
			r := t.backtrace(core, module.Options{Sysroot: disk.Root(root)})
			t.checkCause(j.name+j.linking, j.failure, r)
			// The kernel records no pc here, and the stack holds no frame to search from.
			if isLost := t.cpu.Window != nil && j.name == "huge_frame"; !isLost {
				t.checkBlame(j.name+j.linking, cmp.Or(j.blamed, j.name), j.source, r)
				t.checkSignature(j.name+j.linking, j.failure, r.Signature)
			}
			if j.linking == "-static" && j.kind != report.Exception && j.original == "" {
				stripped := filepath.Join(t.TempDir(), "program")
				t.tool("strip", filepath.Join(root, programs[i]), "-o", stripped)
				t.checkCause(j.name+", stripped", j.failure, t.backtrace(core, module.Options{Sysroot: disk.Root(root), Exe: stripped}))
			}
		}
	})
}

func (t target) checkCause(label string, want failure, r *report.Report) {
	got := r.Crash
	if got.Kind != want.kind || got.Message != want.message {
		t.Errorf("%s: %s with the message %q, want %s with %q", label, got.Kind, got.Message, want.kind, want.message)
	}
	fault, _ := got.First()
	if (got.Original != nil) != (want.original != "") || want.original != "" && (fault.Signal != want.original || got.Signal != arch.SIGABRT) {
		t.Errorf("%s: %s after %+v, want the original %q", label, got.Signal, got.Original, want.original)
	}
	// POWER calls through a register that a walk does not track.
	if inst := got.Instruction; want.access != "" && (want.access != arch.Execute || t.Arch != "ppc64le") && (inst == nil || inst.Access != want.access || strings.HasPrefix(inst.Text, ".") || inst.Register == "" ||
		want.address != "" && fmt.Sprint(fault.Address) != want.address || fault.AddressIsPage) {
		t.Errorf("%s: %+v at %v, want a %s at %s", label, inst, fault.Address, want.access, want.address)
	}
}

// checkSignature requires what the failure alone decides, and so is the same on every CPU.
func (t target) checkSignature(label string, want failure, got *report.Signature) {
	frames := []string{want.name}
	if want.blamed != "" {
		frames = []string{want.blamed, want.name}
	}
	if !slices.Equal(got.Frames, frames) || !strings.HasPrefix(got.Text, string(want.kind)) || got.Quality != report.Strong {
		t.Errorf("%s: the signature is %+v", label, got)
	}
}

func (t target) checkBlame(label, function, source string, r *report.Report) {
	if r.Crash.Frame == nil {
		t.Errorf("%s: no frame is blamed", label)
		return
	}
	mark := function[strings.LastIndex(function, ":")+1:]
	frame, line := r.Threads[0].Frames[*r.Crash.Frame], fixture.MarkedLine(t, source, mark)
	// gcc gives a delay slot on MIPS the line of its branch.
	if failed := r.Crash.Instruction; t.isMIPS() && function == "wild_write" && failed != nil && failed.Address == *frame.PC+4 {
		return
	}
	if frame.Function != function || frame.Line != line || frame.Role != report.Program {
		t.Errorf("%s: %s at line %d is blamed, want %s at %d", label, frame.Function, frame.Line, function, line)
	} else if s := r.Crash.Source; s == nil || !strings.Contains(s.Lines[line-s.FirstLine], "@"+mark) {
		t.Errorf("%s: the source is %+v", label, s)
	}
}
