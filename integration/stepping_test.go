//go:build integration

package integration

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/disk"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/walk"
	"corestack/tools/guest"
)

// activeCall is an entry of the shadow stack.
type activeCall struct{ returnsTo, sp uint64 }

// shadow follows calls by objdump's listing, and returns by the pc and stack pointer. It uses nothing of corestack's.
type shadow struct {
	// returnsTo is keyed by the address of a call, or of its delay slot.
	returnsTo map[uint64]uint64
	calls     []activeCall
}

// step notes that the instruction at from has run, with this stack pointer, and where that led.
func (s *shadow) step(from, spBefore, pc, sp uint64, hasDelaySlots bool) {
	if returnsTo := s.returnsTo[from]; returnsTo != 0 {
		if hasDelaySlots {
			spBefore = sp // the delay slot may have moved it
		}
		s.calls = append(s.calls, activeCall{returnsTo: returnsTo, sp: spBefore})
	}
	// A V8 function that returns a struct skips a word.
	if last := len(s.calls) - 1; last >= 0 && sp == s.calls[last].sp && (pc == s.calls[last].returnsTo || hasDelaySlots && pc == s.calls[last].returnsTo+4) {
		s.calls = s.calls[:last]
	}
}

// judge requires the shadow's calls, then the start-up frames and no more.
func (s *shadow) judge(stack walk.Stack, startup int) verdict {
	for i, call := range slices.Backward(s.calls) {
		if number := len(s.calls) - i; number == len(stack.Frames) {
			return declined
		} else if stack.Frames[number].PC != call.returnsTo {
			return wrong
		}
	}
	switch extra := len(stack.Frames) - 1 - len(s.calls); {
	case extra > startup || extra < startup && stack.Stop == report.Outermost:
		return wrong
	case stack.Stop != report.Outermost:
		return declined
	}
	return right
}

// knownMiss is code in Debian 12's C library where a walk from a stop is not right. A miss anywhere else fails the test.
type knownMiss struct {
	arch   string
	hasCFI bool
	file   string
	// start and end are offsets in the file.
	start, end uint64
	// instructions is how many of those between them are missed.
	instructions int
}

var knownMisses = []knownMiss{
	// The lazy resolver's CFI, at its first instruction, leaves out what the PLT pushed.
	{arch: "aarch64", hasCFI: true, file: "ld-linux-aarch64.so.1", start: 0x106dc, end: 0x106e0, instructions: 1},
}

// stepPlan says how far a program is stepped, and where its stack is walked.
type stepPlan struct {
	// build compiles the program, and the walk must be tried at fewestStops of its instructions.
	build       func(t target, output string)
	fewestStops int
	// toleratedMisses is how many walks may be missed in the place of the knownMisses.
	toleratedMisses int
	maxSteps        int
	// stopsAt is asked before each instruction.
	stopsAt func(pc uint64) bool
}

// TestStoppedAnywhere steps through the whole of a program, and walks its stack at random instructions.
func TestStoppedAnywhere(t *testing.T) {
	const stopEvery = 60
	forEach(t, steppableABIs(), func(t target) {
		random := rand.New(rand.NewPCG(4, 5))
		byChance := func(uint64) bool { return random.IntN(stopEvery) == 0 }
		t.checkStops(stepPlan{build: buildWorkload, fewestStops: 3000, maxSteps: math.MaxInt, stopsAt: byChance})
	})
}

// TestStoppedAtEachNewInstruction is short enough for every run of CI. It steps through only the start of the program,
// but walks the stack at each instruction that runs for the first time, and so all through each prologue and epilogue.
func TestStoppedAtEachNewInstruction(t *testing.T) {
	forEach(t, steppableABIs(), func(t target) {
		t.checkStops(stepPlan{build: buildWorkload, fewestStops: 3000, maxSteps: 40_000, stopsAt: eachNewInstruction()})
	})
}

// TestStoppedInOutlinedCode does the same where the compiler has moved parts of functions, and of their prologues and
// epilogues, into routines that they share.
func TestStoppedInOutlinedCode(t *testing.T) {
	abis := slices.DeleteFunc(everyABI(), func(abi guest.ABI) bool { return !slices.Contains([]string{"aarch64", "riscv64", "arm"}, abi.Arch) })
	forEach(t, abis, func(t target) {
		t.checkStops(stepPlan{build: buildOutlined, fewestStops: 250, maxSteps: 5000, stopsAt: eachNewInstruction()})
		if t.Arch == "riscv64" {
			// Several of libgcc's routines share one last instruction, and only a register says how much of the frame they have built there.
			t.checkStops(stepPlan{build: buildWithSaveRoutines, toleratedMisses: 1, fewestStops: 300, maxSteps: 5000, stopsAt: eachNewInstruction()})
		}
	})
}

func eachNewInstruction() func(pc uint64) bool {
	seen := map[uint64]bool{}
	return func(pc uint64) bool {
		wasSeen := seen[pc]
		seen[pc] = true
		return !wasSeen
	}
}

func buildWorkload(t target, output string) {
	t.tool("gcc", "-O2", "-g", "-fno-pie", "-no-pie", "-Wl,--build-id", "testdata/workload.c", "-o", output)
}

// buildOutlined compiles with clang, and links with gcc.
func buildOutlined(t target, output string) {
	object := output + ".o"
	flags := strings.Fields("-Oz -mllvm -enable-machine-outliner -fomit-frame-pointer -fasynchronous-unwind-tables -fno-pie -c testdata/outlined.c")
	if t.Arch == "riscv64" {
		flags = append(flags, "-mno-relax")
	}
	_, err := guest.Command("", cmp.Or(os.Getenv("CLANG"), "clang"), append(flags, "--target="+t.Triplet(), "-o", object)...)
	t.check(err)
	t.tool("objcopy", "-R", ".riscv.attributes", object) // a newer clang names extensions that binutils lacks
	t.tool("gcc", "-no-pie", "-static-libgcc", "-Wl,--build-id", object, "-o", output)
	t.requireSymbol(output, "OUTLINED_FUNCTION")
}

func buildWithSaveRoutines(t target, output string) {
	t.tool("gcc", "-Os", "-g", "-msave-restore", "-fno-pie", "-no-pie", "-Wl,--build-id", "testdata/outlined.c", "-o", output)
	t.requireSymbol(output, "__riscv_save")
}

func (t target) requireSymbol(program, name string) {
	if !strings.Contains(t.tool("nm", program), name) {
		t.Fatalf("the program has no %s", name)
	}
}

// steppableABIs are those whose registers the stub can read. qemu-user does not run 31-bit s390.
func steppableABIs() []guest.ABI {
	return slices.DeleteFunc(slowTestABIs(), func(abi guest.ABI) bool {
		isLeftOutOfCI := abi.Arch == "i386" && os.Getenv("ALL_ABIS") == ""
		return emulators[abi.Arch].registers == nil || isLeftOutOfCI
	})
}

// view is the stepped program as corestack sees it, with its files' CFI or without.
type view struct {
	name    string
	hasCFI  bool
	modules *module.Set
	walker  *walk.Walker
	score   score
	// misses describe the walks that were not right, by the pc that they started at.
	misses map[uint64]string
}

func (t target) openView(dump *core.Dump, root string, hasCFI bool) *view {
	modules, err := module.NewSet(dump, module.Options{Sysroot: disk.Root(root)})
	t.check(err)
	t.Cleanup(modules.Close)
	v := &view{name: "no CFI", hasCFI: hasCFI, modules: modules, walker: walk.New(dump, modules), score: score{}, misses: map[uint64]string{}}
	if hasCFI {
		v.name = "with CFI"
	}
	return v
}

func (v *view) walk(dump *core.Dump, context arch.Context) walk.Stack {
	walker := v.walker
	// A walker remembers code, and SPARC's PLT changes as the program runs.
	if code, _ := dump.Mappings.At(context.PC); code.Permissions == elf.PF_W {
		walker = walk.New(dump, v.modules)
	}
	return walker.Walk(&core.Thread{Context: context}, walk.Request{})
}

// newShadow knows the calls in these modules.
func (t target) newShadow(modules *module.Set) *shadow {
	truth := &shadow{returnsTo: map[uint64]uint64{}}
	for _, m := range modules.All {
		for at, returnsTo := range t.calls(m.File().Path) {
			if t.cpu.HasDelaySlots {
				at += t.cpu.CodeAlign
			}
			truth.returnsTo[at+m.Bias()] = returnsTo + m.Bias()
		}
	}
	return truth
}

// checkStops single-steps a program from main on, through the C library and its lazy binding. At each stop, the whole
// walk must match the shadow stack.
func (t target) checkStops(plan stepPlan) {
	startupFrames := 3
	if t.isPOWER64() {
		startupFrames = 2 // its _start jumps
	}
	program, roots := t.installProgram(plan.build)
	file := t.open(program)
	symbols := file.Symbols()
	var main uint64
	for _, symbol := range symbols.Functions() {
		if symbol.Name == "main" {
			main = symbol.Start
		}
	}
	s := t.start(roots[0], program)
	s.runTo(main, file.Entry)

	memory := &flushed{stub: s}
	dump := s.describe(program, file.Loads[0].Vaddr)
	dump.Memory = memory
	dump.Process.Entry = file.Entry
	withCFI := t.openView(dump, roots[0], true)
	views := []*view{withCFI, t.openView(dump, roots[1], false)}
	truth := t.newShadow(withCFI.modules)

	context := s.context()
	for range plan.maxSteps {
		symbol, _ := symbols.At(context.PC)
		if hasLeftMain := len(truth.calls) == 0 && symbol.Start != main; hasLeftMain {
			break
		}
		if plan.stopsAt(context.PC) {
			s.addOthers(&context.Regs)
			memory.live = s.flush(&context.Regs)
			for _, v := range views {
				stack := v.walk(dump, context)
				verdict := truth.judge(stack, startupFrames)
				v.score[verdict]++
				if verdict != right {
					v.misses[context.PC] = fmt.Sprintf("%s: %s; the calls were %x", verdict, describeStack(dump, stack), truth.calls)
				}
				if !v.hasCFI && slices.ContainsFunc(stack.Frames, isByCFI) {
					t.Fatalf("the CFI is not hidden: %s", describeStack(dump, stack))
				}
			}
		}
		before := context
		s.step(context.PC, withCFI.modules.Code(context.PC))
		context = s.context()
		// The routines of -msave-restore return with their caller's frame built.
		if t.Arch == "riscv64" && bytes.HasPrefix(withCFI.modules.Code(before.PC), jumpToT0) {
			truth.calls[len(truth.calls)-1].sp = context.Regs.Value[t.cpu.SP]
		}
		if t.cpu.HasThumb() {
			truth.returnsTo[before.PC] = t.armCallReturnsTo(before, context, withCFI.modules.Code(before.PC))
		}
		truth.step(before.PC, before.Regs.Value[t.cpu.SP], context.PC, context.Regs.Value[t.cpu.SP], t.cpu.HasDelaySlots)
	}
	for _, v := range views {
		t.Logf("%-8s %-10s %v", t.Arch, v.name, v.score)
		if v.score.total() < plan.fewestStops {
			t.Errorf("want at least %d stops", plan.fewestStops)
		}
		if len(v.misses) > plan.toleratedMisses {
			t.requireOnlyKnownMisses(dump, v)
		}
	}
}

// jumpToT0 is RISC-V's "jr t0".
var jumpToT0 = []byte{0x82, 0x82}

func isByCFI(frame *walk.Frame) bool { return frame.Method == report.ByCFI }

// requireOnlyKnownMisses fails on any other. EXPLAIN=1 lists the known ones too.
func (t target) requireOnlyKnownMisses(dump *core.Dump, v *view) {
	counts := map[knownMiss]int{}
	for _, pc := range slices.Sorted(maps.Keys(v.misses)) {
		file, offset := locate(dump, pc)
		i := slices.IndexFunc(knownMisses, func(known knownMiss) bool {
			isThisFile := known.arch == t.Arch && known.hasCFI == v.hasCFI && known.file == file
			return isThisFile && offset >= known.start && offset < known.end
		})
		if i < 0 {
			t.Errorf("%s, %s", v.name, v.misses[pc])
			continue
		}
		counts[knownMisses[i]]++
		if os.Getenv("EXPLAIN") != "" {
			t.Logf("%s, %s", v.name, v.misses[pc])
		}
	}
	for known, count := range counts {
		if count > known.instructions {
			t.Errorf("%s, %d instructions from %s+%x on are missed, and only %d are known; EXPLAIN=1 lists them",
				v.name, count, known.file, known.start, known.instructions)
		}
	}
}

// installProgram puts a program with its libraries in two roots, the second without CFI.
func (t target) installProgram(build func(t target, output string)) (program string, roots [2]string) {
	built := filepath.Join(t.TempDir(), "workload")
	build(t, built)
	for i := range roots {
		roots[i] = t.TempDir()
		t.copyInto(filepath.Join(roots[i], "workload"), built, i == 0)
		t.copyInto(filepath.Join(roots[i], "libc.so.6"), t.library("libc.so.6"), i == 0)
		t.copyInto(filepath.Join(roots[i], filepath.Base(t.Loader)), t.loader(), i == 0)
	}
	return filepath.Join(roots[0], "workload"), roots
}

// runTo stops at main. From the entry point on it steps where it must see every register window.
func (s *stub) runTo(main, entry uint64) {
	if s.cpu.Window == nil {
		entry = main
	}
	for s.continueTo(entry); s.context().PC != main; {
		s.ask("s")
	}
}

func (s *stub) continueTo(addr uint64) {
	s.ask(fmt.Sprintf("Z0,%x,1", addr))
	s.ask("c")
	s.ask(fmt.Sprintf("z0,%x,1", addr))
}

// step runs one instruction. On POWER a step loses a reservation, so it passes a conditional store's loop whole.
func (s *stub) step(pc uint64, code []byte) {
	const mask, storeWord, storeDoubleword = 0xfc0007ff, 0x7c00012d, 0x7c0001ad
	if s.isPOWER64() && slices.Contains([]uint32{storeWord, storeDoubleword}, s.cpu.Order.Uint32(code)&mask) {
		s.continueTo(pc + 8)
	} else {
		s.ask("s")
	}
}

// locate returns the name of the file that is mapped at addr, and the offset in it. With no file, it returns addr.
func locate(dump *core.Dump, addr uint64) (file string, offset uint64) {
	for _, mapping := range dump.Files {
		if addr >= mapping.Start && addr < mapping.End {
			return filepath.Base(mapping.Path), addr - mapping.Start + mapping.Offset
		}
	}
	return "", addr
}

func describeStack(dump *core.Dump, stack walk.Stack) (text string) {
	for _, frame := range stack.Frames {
		file, offset := locate(dump, frame.PC)
		text += fmt.Sprintf("%s+%x (%s) ", file, offset, frame.Method)
	}
	return text + stack.Detail
}
