//go:build integration

package integration

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

// portingFault is a way in which testdata/porting.c fails, whoever writes the core.
type portingFault struct {
	name string
	kind report.Kind
	// blamed is the function to blame, if that is not name.
	blamed string
}

func (t target) portingFaults() []portingFault {
	faults := []portingFault{
		{name: "copy_from_null", kind: report.NullDereference},
		{name: "compare_with_null", kind: report.NullDereference},
		{name: "copy_past_end", kind: report.BadAccess},
		{name: "before_null", kind: report.NullDereference},
		{name: "trap", kind: report.IllegalInstruction},
		{name: "sent", kind: report.OtherSignal},
		{name: "raised", kind: report.OtherSignal},
		{name: "overflow", kind: report.StackOverflow},
		{name: "handled", kind: report.NullDereference, blamed: "before_null"},
		{name: "handled_informed", kind: report.NullDereference, blamed: "before_null"},
		{name: "in_thread", kind: report.NullDereference, blamed: "before_null"},
	}
	switch t.CPU {
	case "x86_64", "i686", "m68k": // these take any alignment
		return faults
	case "s390x":
		return append(faults, portingFault{name: "misaligned", kind: report.IllegalInstruction})
	}
	return append(faults, portingFault{name: "misaligned", kind: report.BadAccess})
}

// buildPorting returns the program, which has a link beside it for each fault.
func (t target) buildPorting(dir string) string {
	exe := filepath.Join(dir, "program")
	flags := []string{"-O2", "-g", "-fno-builtin", "-static", "-pthread", "testdata/porting.c", "-o", exe}
	if t.CPU == "aarch64" {
		flags = append(flags, "-mno-outline-atomics")
	}
	t.tool("gcc", flags...)
	for _, fault := range t.portingFaults() {
		t.check(os.Symlink("program", filepath.Join(dir, fault.name)))
	}
	return exe
}

func (t target) checkPortingFault(want portingFault, r *report.Report) {
	if r.Crash == nil || r.Crash.Frame == nil {
		t.Errorf("%s: no frame is blamed", want.name)
		return
	}
	fault, _ := r.Crash.First()
	if r.Crash.Kind != want.kind || fault.Misaligned != (want.name == "misaligned") {
		t.Errorf("%s: %s by %+v, want %s", want.name, r.Crash.Kind, fault, want.kind)
	}
	isAccess := want.kind == report.NullDereference || want.kind == report.BadAccess || fault.Misaligned
	if isAccess && (fault.Address == nil || r.Crash.Instruction.Access == "") {
		t.Errorf("%s: %+v at %v, want an access and its address", want.name, r.Crash.Instruction, fault.Address)
	}
	// On i386 the walk cannot prove who called the static C library's memcpy, and must say so.
	mayLoseCaller := strings.HasPrefix(want.name, "copy") && t.CPU == "i686"
	if mayLoseCaller && r.Signature.Quality == report.Weak {
		return
	}
	if blamed := cmp.Or(want.blamed, want.name); !slices.Contains(r.Signature.Frames, blamed) {
		t.Errorf("%s: the signature %q lacks %s", want.name, r.Signature.Text, blamed)
	}
}

func TestPortingFaultsUnderAKernel(t *testing.T) {
	forEach(t, homeABIs(), func(t target) {
		root := t.TempDir()
		dir := filepath.Dir(fixture.Write(t, nil, root, "srv/app/program"))
		exe := t.buildPorting(dir)
		var programs []string
		for _, fault := range t.portingFaults() {
			programs = append(programs, filepath.Join("/srv/app", fault.name))
		}
		for i, core := range t.crashInGuest(root, programs...) {
			t.checkPortingFault(t.portingFaults()[i], t.backtrace(core, module.Options{Exe: exe}))
		}
	})
}

// The emulators are those on the PATH, so that any release can be put in front.
func TestPortingFaultsUnderQEMU(t *testing.T) {
	abis := slices.DeleteFunc(everyABI(), func(abi guest.ABI) bool { return abi.Emulator == "" })
	forEach(t, abis, func(t target) {
		exe := t.buildPorting(t.TempDir())
		for i, fault := range t.portingFaults() {
			// qemu loops for ever when it cannot spill a register window.
			if t.cpu.Window != nil && fault.kind == report.StackOverflow {
				continue
			}
			core, err := t.Emulate(t.TempDir(), "-s", "262144", filepath.Join(filepath.Dir(exe), fault.name))
			if err != nil && i == 0 && (t.CPU == "sparc64" || t.CPU == "riscv64") {
				t.Skip("this release writes no core for", t.Arch)
			}
			// Releases 10 and 11 themselves die of this one, before they write a core.
			if err != nil && t.CPU == "s390x" && strings.HasPrefix(fault.name, "compare") {
				continue
			}
			t.check(err)
			t.checkPortingFault(fault, t.backtrace(core, module.Options{Exe: exe}))
		}
	})
}
