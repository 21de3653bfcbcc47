//go:build integration

package integration

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/disk"
	"corestack/internal/inspect"
	"corestack/internal/module"
	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/guest"
)

func forEachMIPS(t *testing.T, test func(target)) {
	forEach(t, slices.DeleteFunc(everyABI(), func(abi guest.ABI) bool { return !target{ABI: abi}.isMIPS() }), test)
}

// buildMIPS compiles a file of testdata/mips.
func (t target) buildMIPS(source, flags string) string {
	exe := filepath.Join(t.TempDir(), "app")
	t.tool("gcc", append(strings.Fields(flags), "-O2", "testdata/mips/"+source, "-o", exe)...)
	return exe
}

func TestFaultsOnMIPS(t *testing.T) {
	faults := []struct {
		way, function string
		kind          report.Kind
		// instruction is a pattern.
		instruction string
	}{
		{way: "divide", function: "divide", kind: report.Arithmetic, instruction: `^(teq \w+,zero,|break )0x7$`},
		{way: "overflow", function: "overflow", kind: report.Arithmetic, instruction: `^add `},
		{way: "slot", function: "in_slot", kind: report.NullDereference, instruction: `^lbu \w+,8\(`},
		{way: "handled", function: "in_slot", kind: report.NullDereference, instruction: `^lbu \w+,8\(`},
		{way: "library", function: "in_library", kind: report.NullDereference, instruction: `^l`},
	}
	forEachMIPS(t, func(t target) {
		root := "/usr/" + t.Triplet()
		// The first has DT_MIPS_RLD_MAP_REL alone.
		for _, flags := range []string{"-fPIE -pie", "-fno-PIE -no-pie -mdivide-breaks"} {
			exe := t.buildMIPS("faults.c", flags)
			for _, want := range faults {
				core, err := t.Emulate(t.TempDir(), "-s", "256k", "-L", root, exe, want.way)
				t.check(err)
				r := t.backtrace(core, module.Options{Exe: exe, Sysroot: disk.Root(root)})
				t.expectWholeStack(r, `.*`+want.function+` main \S* __libc_start_main __start `)
				got := r.Crash
				if got.Kind != want.kind || got.Instruction == nil || !regexp.MustCompile(want.instruction).MatchString(got.Instruction.Text) {
					t.Errorf("%s, %s: %s at %+v", flags, want.way, got.Kind, got.Instruction)
				}
			}
		}
	})
}

func TestALeafInAMissingLibraryOfMIPSHasItsCallerGuessed(t *testing.T) {
	forEachMIPS(t, func(t target) {
		exe := t.buildMIPS("faults.c", "-fPIE -pie")
		core, err := t.Emulate(t.TempDir(), "-s", "256k", "-L", "/usr/"+t.Triplet(), exe, "library")
		t.check(err)
		frames := t.backtrace(core, module.Options{Exe: exe, Sysroot: disk.Root(t.TempDir())}).Threads[0].Frames
		if len(frames) < 3 || frames[1].Function != "in_library" || frames[1].Trust != report.Guessed || frames[2].Function != "main" {
			t.Errorf("of %d frames, the second is %+v", len(frames), frames[min(1, len(frames)-1)])
		}
	})
}

func TestCallsThroughTheGOTOfMIPSAreNamed(t *testing.T) {
	forEachMIPS(t, func(t target) {
		exe := t.buildMIPS("faults.c", "-fPIE -pie -fno-inline")
		root := "/usr/" + t.Triplet()
		core, err := t.Emulate(t.TempDir(), "-s", "256k", "-L", root, exe, "print")
		t.check(err)
		// That function only jumps to one that has no symbol.
		files := module.Options{Exe: exe, Sysroot: disk.Root(root)}
		frames := t.backtrace(core, files).Threads[0].Frames
		if !slices.ContainsFunc(frames, func(f *report.Frame) bool { return f.CalledAs == "vprintf" }) {
			t.Error("no frame is called as vprintf")
		}

		caller := slices.IndexFunc(frames, func(f *report.Frame) bool { return f.Function == "print" })
		listed, err := inspect.Disassemble(core, inspect.Selection{Frame: &caller}, analysis.Options{Files: files})
		t.check(err)
		if !slices.ContainsFunc(listed.Instructions, func(i report.ListedInstruction) bool { return i.Text == "jalr t9" && i.TargetName == "vprintf@got" }) {
			t.Errorf("no call of vprintf is named in %+v", listed.Instructions)
		}

		// An undefined function's symbol has the address of its lazy stub.
		match := regexp.MustCompile(`: (\w+) .* UND abort@`).FindStringSubmatch(t.tool("readelf", "-W", "--dyn-syms", exe))
		t.tool("strip", exe)
		if got := t.symbolize(exe, []uint64{t.hex(match[1]) + 4})[0].Frames[0].Function; got != "abort@plt" {
			t.Errorf("the stub is named %q", got)
		}
	})
}

func TestUnsupportedVariantsOfMIPSGiveNoCallers(t *testing.T) {
	variants := []struct{ name, flags, emulator, cpu string }{
		{name: "the n32 ABI", flags: "-mabi=n32 -mips64r2", emulator: "qemu-mipsn32el", cpu: "5KEf"},
		{name: "MIPS release 6", flags: "-mips32r6", emulator: "qemu-mipsel", cpu: "mips32r6-generic"},
		{name: "microMIPS", flags: "-mmicromips", emulator: "qemu-mipsel", cpu: "M14Kc"},
		{name: "MIPS16", flags: "-mips16", emulator: "qemu-mipsel", cpu: "24Kf"},
	}
	forEach(t, slices.DeleteFunc(everyABI(), func(abi guest.ABI) bool { return abi.Arch != "mipsel" }), func(t target) {
		for _, variant := range variants {
			exe := t.buildMIPS("bare.c", variant.flags+" -g -msoft-float -nostdlib -static -fno-pic -mno-abicalls -G0")
			t.Emulator = variant.emulator
			core, err := t.Emulate(t.TempDir(), "-s", "256k", "-cpu", variant.cpu, exe)
			t.check(err)
			r := t.backtrace(core, module.Options{Exe: exe})
			isExplained := slices.ContainsFunc(r.Warnings, func(w report.Warning) bool {
				return w.Code == report.UnsupportedCPU && strings.Contains(w.Message, variant.name)
			})
			frames := r.Threads[0].Frames
			isAtMostLeaf := len(frames) == 0 || len(frames) == 1 && frames[0].Function == "leaf"
			if !isExplained || !isAtMostLeaf || r.Status != report.Partial || r.Crash.Kind != report.BadAccess || r.Crash.Instruction != nil {
				t.Errorf("%s: %s, %+v, %d frames, %v", variant.name, r.Status, r.Crash, len(frames), r.Warnings)
			}
		}
	})
}
