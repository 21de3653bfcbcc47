package walk_test

import (
	"debug/elf"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/s390"
	"corestack/internal/arch/x86"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/internal/walk"
	"corestack/tools/fixture"
)

const hiddenAt = 0x1f000

// walkWithHiddenVDSO returns the frames of a process whose last page of code is qemu-user's vDSO.
func (p process) walkWithHiddenVDSO(t *testing.T) []*walk.Frame {
	p.text = memory.Block{Start: codeAt, Data: fixture.Hex(t, p.code)}
	p.isStackWhole = true
	dump := &core.Dump{OS: arch.Linux, Arch: p.cpu, Memory: &p, HiddenVDSO: core.Mapping{Start: hiddenAt, End: codeEnd}, Mappings: core.Mappings{
		{Start: codeAt, End: codeEnd, Permissions: elf.PF_X},
		{Start: stackAt, End: stackEnd, Permissions: elf.PF_W},
	}}
	thread := &core.Thread{Context: arch.Context{PC: p.pc}}
	for reg, value := range p.regs {
		thread.Regs.Set(reg, value)
	}
	return walk.New(dump, &p).Walk(thread, walk.Request{}).Frames
}

// s390x has two kinds of signal frame, and only the trampoline's code would say which this is.
func TestSignalFrameUnderAHiddenTrampoline(t *testing.T) {
	const frame, interrupted, oldSP = stackAt + 0x100, undumped + 0x100, stackAt + 0xf00
	// The PSW's mask and address precede r0 to r15.
	const pcAt, spAt = 8, 16 + 15*8
	const pointerAt, pointedTo, inUcontext = frame + 168, frame + 0x400, frame + 336
	for name, test := range map[string]struct {
		memory words
		want   uint64
	}{
		"plain":          {memory: words{pointerAt: pointedTo, pointedTo + pcAt: interrupted, pointedTo + spAt: oldSP}, want: interrupted},
		"with a siginfo": {memory: words{inUcontext + pcAt: interrupted, inUcontext + spAt: oldSP}, want: interrupted},
		"neither fits":   {},
		"both fit": {memory: words{
			pointerAt: pointedTo, pointedTo + pcAt: interrupted, pointedTo + spAt: oldSP, inUcontext + pcAt: interrupted + 2, inUcontext + spAt: oldSP,
		}},
	} {
		leaf := &cfi.Row{CFA: regOffset(15, 160), Return: regOffset(14, 0)}
		p := process{cpu: s390.Z64, code: "0707", pc: codeAt, regs: registers{14: hiddenAt + 8, 15: frame}, rows: map[uint64]*cfi.Row{codeAt: leaf}, memory: test.memory}
		var got uint64
		for _, found := range p.walkWithHiddenVDSO(t) {
			if found.Method == report.BySignal {
				got = found.PC
			}
		}
		if got != test.want {
			t.Errorf("%s: the signal interrupted %#x, want %#x", name, got, test.want)
		}
	}
}

func TestSystemCallThroughAHiddenVDSO(t *testing.T) {
	const call, returnAddress = "65ff1510000000", codeAt + 7 // call *%gs:0x10
	p := process{cpu: x86.I386, code: call + "c3", pc: hiddenAt + 2, regs: registers{4: stackAt}, memory: words{stackAt: returnAddress}}
	frames := p.walkWithHiddenVDSO(t)
	if len(frames) < 2 || frames[1].PC != returnAddress || frames[1].Trust != report.Derived {
		t.Errorf("got %d frames, of which the last is %+v", len(frames), frames[len(frames)-1])
	}
}
