package walk_test

import (
	"debug/elf"
	"fmt"
	"maps"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/m68k"
	"corestack/internal/arch/sparc"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/internal/walk"
	"corestack/tools/fixture"
)

// walkOnWholeStack walks a thread whose stack is zeros but for p.memory, and is known to be its own.
func (p *process) walkOnWholeStack(t *testing.T, thread *core.Thread) walk.Stack {
	p.text = memory.Block{Start: codeAt, Data: fixture.Hex(t, p.code)}
	stack := core.Mapping{Start: stackAt, End: stackEnd, Permissions: elf.PF_W}
	contents := memory.Block{Start: stackAt, Data: make([]byte, stackEnd-stackAt)}
	for addr, value := range p.memory {
		p.cpu.PutWord(contents.From(addr), value)
	}
	for reg, value := range p.regs {
		thread.Regs.Set(reg, value)
	}
	walker := walk.New(&core.Dump{OS: arch.Linux, Arch: p.cpu, Memory: contents, Mappings: core.Mappings{stack}}, p)
	walker.FindStack = func(*core.Thread) (core.Mapping, bool) { return stack, true }
	return walker.Walk(thread, walk.Request{})
}

func TestALostStackPointerIsThatOfTheLiveChain(t *testing.T) {
	const code = "4e40 4e75" + // 10000 wait: trap #0; rts
		"61fa 4e75" + // 10004 narrow: bsr wait; rts
		"4fef ffc0 61f2 4fef 0040 4e75" + // 10008 roomy: lea -64(sp),sp; bsr wait; lea 64(sp),sp; rts
		"42a7 42a7 61ee 508f 61e6 4e90 4e75" + // 10014 work: clr.l -(sp) twice; bsr roomy; addq #8,sp; bsr narrow; jsr (a0); rts
		"61f0 4e71" // 10022 start: bsr work; nop
	const (
		inNarrow, inRoomy                         = 0x10006, 0x1000e
		afterRoomy, afterNarrow, afterPointer     = 0x1001a, 0x1001e, 0x10020
		inStart                                   = 0x10024
		workSP, roomySize, wordSize, twoArguments = stackAt + 0x800, 68, 4, 8
		returnSlot                                = workSP - wordSize
	)
	throughNarrow := words{returnSlot: afterNarrow, returnSlot - wordSize: inNarrow}
	throughRoomy := words{returnSlot - twoArguments: afterRoomy, returnSlot - twoArguments - roomySize: inRoomy}
	for _, test := range []struct {
		name           string
		stacks         []words
		frames, detail string
	}{
		{name: "one chain", stacks: []words{throughRoomy}, frames: "1000e derived, 1001a derived, 10024 derived"},
		{name: "a later call with fewer arguments", stacks: []words{throughRoomy, throughNarrow}, frames: "10006 derived, 1001e derived, 10024 derived"},
		{name: "a stale frame under a call of something else", stacks: []words{throughNarrow, {returnSlot - roomySize: inRoomy}}, frames: "10006 derived, 1001e derived, 10024 derived"},
		{
			name:   "two functions from one call through a pointer",
			stacks: []words{{returnSlot: afterPointer, returnSlot - wordSize: inNarrow, returnSlot - roomySize: inRoomy}},
			detail: "which of 2 chains of calls on its stack is live; see each with --thread, --pc 0x10002 and --sp 0x807b8 or --sp 0x807f8",
		},
		{name: "only a call through a pointer", stacks: []words{{returnSlot: afterPointer}}, frames: "10020 guessed, 10024 guessed"},
		{
			name:   "a call through a pointer that is running another function",
			stacks: []words{{returnSlot: afterPointer, returnSlot - wordSize: afterNarrow}},
			detail: "it may be running on another",
		},
		{name: "a broken chain beside that", stacks: []words{{returnSlot: afterPointer, returnSlot - 0x100: inRoomy}}, detail: "is broken"},
		{name: "no call that fits", detail: "no chain of calls"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := process{
				cpu: m68k.M68k, code: code, memory: words{workSP: inStart}, rows: map[uint64]*cfi.Row{inStart - 1: outermost},
				functions: [][2]uint64{{0x10000, 0x10004}, {0x10004, 0x10008}, {0x10008, 0x10014}, {0x10014, 0x10022}, {0x10022, 0x10026}},
			}
			for _, stack := range test.stacks {
				maps.Copy(p.memory, stack)
			}
			stack := p.walkOnWholeStack(t, &core.Thread{Context: arch.Context{PC: 0x10002}})
			var callers []string
			for _, frame := range stack.Frames[1:] {
				callers = append(callers, fmt.Sprintf("%x %s", frame.PC, frame.Trust))
			}
			if strings.Join(callers, ", ") != test.frames || !strings.Contains(stack.Detail, test.detail) || stack.Frames[0].Trust != report.Exact {
				t.Errorf("got %q: %s\nwant %q: %s", callers, stack.Detail, test.frames, test.detail)
			}
		})
	}
}

func TestARecursionIsLiveOnlyIfItRunsOnToTheStackPointer(t *testing.T) {
	const code = "9de3bfa0 7fffffff 01000000 81c7e008 81e80000" + // 10000 recurse: save %sp,-96,%sp; call recurse; nop; ret; restore
		"7ffffffb 01000000 01000000" // 10014 start: call recurse; nop; nop
	const (
		inRecursion, inStart = 0x10004, 0x10014
		frameSize, rounds    = 96, 20
		fpAt, returnAt       = 14 * 4, 15 * 4
		o6                   = arch.Reg(14)
	)
	for _, test := range []struct {
		name    string
		overrun uint64
		trust   report.Trust
	}{
		{name: "one frame beyond", overrun: frameSize, trust: report.Derived},
		{name: "seven frames beyond", overrun: 7 * frameSize, trust: report.Derived},
		{name: "no whole number of frames beyond", overrun: 7*frameSize + 8, trust: report.Guessed},
		{name: "one giant frame beyond", overrun: 1000 * frameSize, trust: report.Guessed},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := process{
				cpu: sparc.V8, code: code, memory: words{}, regs: registers{o6: stackAt - test.overrun},
				functions: [][2]uint64{{0x10000, 0x10014}, {0x10014, 0x10020}}, rows: map[uint64]*cfi.Row{inStart: outermost},
			}
			for window := uint64(stackAt); window < stackAt+rounds*frameSize; window += frameSize {
				p.memory[window+fpAt] = window + frameSize
				p.memory[window+returnAt] = inRecursion
			}
			p.memory[stackAt+(rounds-1)*frameSize+returnAt] = inStart
			stack := p.walkOnWholeStack(t, &core.Thread{PCLost: true})
			first, last := stack.Frames[0], stack.Frames[len(stack.Frames)-1]
			if first.Trust != test.trust || last.Trust != test.trust || !first.MayFollowGap || last.Lookup != inStart {
				t.Errorf("got %+v to %+v, want them %s", first, last, test.trust)
			}
		})
	}
}
