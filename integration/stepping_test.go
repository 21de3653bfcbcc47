//go:build integration

package integration

import (
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"corestack/internal/core"
	"corestack/internal/disk"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// activeCall is an entry of the shadow stack.
type activeCall struct{ returnsTo, sp uint64 }

// shadow follows calls by objdump's listing, and returns by the pc and stack pointer. It uses nothing of corestack's.
type shadow struct {
	// returnsTo is keyed by the address of a call, or on SPARC of its delay slot.
	returnsTo map[uint64]uint64
	calls     []activeCall
}

// step notes that the instruction at from has run, with this stack pointer, and where that led.
func (s *shadow) step(from, spBefore, pc, sp uint64, isSPARC bool) {
	if returnsTo := s.returnsTo[from]; returnsTo != 0 {
		if isSPARC {
			spBefore = sp // the delay slot may have moved it
		}
		s.calls = append(s.calls, activeCall{returnsTo: returnsTo, sp: spBefore})
	}
	// A V8 function that returns a struct skips a word.
	if last := len(s.calls) - 1; last >= 0 && sp == s.calls[last].sp && (pc == s.calls[last].returnsTo || isSPARC && pc == s.calls[last].returnsTo+4) {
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

// TestStoppedAnywhere single-steps a program through the C library and its lazy binding, and walks its stack at random instructions.
func TestStoppedAnywhere(t *testing.T) {
	forEachABI(t, func(t target) {
		const stopEvery = 60
		startupFrames := 3
		if t.CPU == "ppc64le" {
			startupFrames = 2 // its _start jumps
		}
		if t.Emulator == "" {
			t.Skip("qemu-user does not run this ABI")
		}
		program, roots := t.installWorkload()
		file := t.open(program)
		var main uint64
		for _, symbol := range file.Symbols().Functions() {
			if symbol.Name == "main" {
				main = symbol.Start
			}
		}
		s := t.start(roots[0], program)
		s.runTo(main, file.Entry)

		dump, memory := s.describe(program, file.Loads[0].Vaddr), &flushed{stub: s}
		dump.Memory, dump.Process.Entry = memory, file.Entry
		truth := shadow{returnsTo: map[uint64]uint64{}}
		var walkers [2]*walk.Walker
		var programs [2]*module.Set
		for i, root := range roots {
			modules, err := module.NewSet(dump, module.Options{Sysroot: disk.Root(root)})
			t.check(err)
			t.Cleanup(modules.Close)
			walkers[i], programs[i] = walk.New(dump, modules), modules
			for _, m := range modules.All {
				for at, returnsTo := range t.calls(m.File().Path) {
					truth.returnsTo[at+m.Bias()+t.cpu.ReturnOffset/2] = returnsTo + m.Bias()
				}
			}
		}

		scores, random := [2]score{{}, {}}, rand.New(rand.NewPCG(4, 5))
		context := s.context()
		for symbols := file.Symbols(); ; {
			if symbol, _ := symbols.At(context.PC); len(truth.calls) == 0 && symbol.Start != main {
				break
			}
			if random.IntN(stopEvery) == 0 {
				s.addOthers(&context.Regs)
				memory.live = s.flush(&context.Regs)
				for i, walker := range walkers {
					// A walker remembers code, and SPARC's PLT changes as the program runs.
					if code, _ := dump.Mappings.At(context.PC); code.Permissions == elf.PF_W {
						walker = walk.New(dump, programs[i])
					}
					stack := walker.Walk(&core.Thread{Context: context}, walk.Request{})
					v := truth.judge(stack, startupFrames)
					if scores[i][v]++; v != right && os.Getenv("EXPLAIN") != "" {
						t.Logf("%s, CFI %t: %s; the calls were %x", v, i == 0, describeStack(dump, stack), truth.calls)
					}
				}
			}
			before := context
			s.step(context.PC, programs[0].Code(context.PC))
			context = s.context()
			truth.step(before.PC, before.Regs.Value[t.cpu.SP], context.PC, context.Regs.Value[t.cpu.SP], t.cpu.Window != nil)
		}
		for i, mode := range []string{"with CFI", "no CFI"} {
			t.Logf("%-8s %-10s %v", t.Arch, mode, scores[i])
			if scores[i].total() < 1000 || scores[i].share(right) < 99 {
				t.Error("want at least 1,000 stops, and 99% right")
			}
		}
	})
}

// installWorkload puts the program with its libraries in two roots, the second without CFI.
func (t target) installWorkload() (program string, roots [2]string) {
	built := filepath.Join(t.TempDir(), "workload")
	t.tool("gcc", "-O2", "-g", "-fno-pie", "-no-pie", "-Wl,--build-id", "testdata/workload.c", "-o", built)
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
	if s.CPU == "ppc64le" && slices.Contains([]uint32{storeWord, storeDoubleword}, s.cpu.Order.Uint32(code)&mask) {
		s.continueTo(pc + 8)
	} else {
		s.ask("s")
	}
}

func describeStack(dump *core.Dump, stack walk.Stack) (text string) {
	for _, frame := range stack.Frames {
		place := fmt.Sprintf("%x", frame.PC)
		if i := slices.IndexFunc(dump.Files, func(f core.FileMapping) bool { return frame.PC >= f.Start && frame.PC < f.End }); i >= 0 {
			place = fmt.Sprintf("%s+%x", dump.Files[i].Path[1:], frame.PC-dump.Files[i].Start+dump.Files[i].Offset)
		}
		text += fmt.Sprintf("%s (%s) ", place, frame.Method)
	}
	return text + stack.Detail
}
