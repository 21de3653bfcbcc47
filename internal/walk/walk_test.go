package walk_test

import (
	"cmp"
	"debug/elf"
	"fmt"
	"maps"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/m68k"
	"corestack/internal/arch/s390"
	"corestack/internal/arch/sparc"
	"corestack/internal/arch/x86"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/internal/walk"
	"corestack/tools/fixture"
)

// The address space of every test. Code from undumped on is mapped but not at hand.
const (
	codeAt, undumped, codeEnd = 0x10000, 0x18000, 0x20000
	heapAt, heapEnd           = 0x30000, 0x31000
	stackAt, stackEnd         = 0x80000, 0x81000
)

type (
	words     map[uint64]uint64
	registers map[arch.Reg]uint64
)

// process is a hand-built dump and its program.
type process struct {
	cpu          *arch.Arch
	os           arch.OS           // Linux if empty
	names        map[uint64]string // of the functions, by start
	code         string
	rows         map[uint64]*cfi.Row // by lookup address
	functions    [][2]uint64
	pc           uint64
	regs         registers
	memory       words // all else cannot be read, or in a whole stack is zero
	isStackWhole bool
	isGenerated  bool // all the code
	vectorSize   uint16
	saved        walk.SavedContext // what a runtime gives for a row that switches stacks

	text memory.Block
}

func (p *process) NotCode(addr uint64) bool {
	return (addr < codeAt || addr >= codeEnd) && (addr < heapAt || addr >= heapEnd || p.cpu != sparc.V8)
}
func (p *process) Code(addr uint64) []byte                  { return p.text.From(addr) }
func (p *process) UnwindRow(addr uint64) (*cfi.Row, uint64) { return p.rows[addr], 0 }
func (p *process) EntryPoint(uint64) (uint64, bool)         { return 0, false }

func (p *process) InModule(uint64) bool      { return !p.isGenerated }
func (p *process) IsForced(uint64) bool      { return false }
func (p *process) Text(uint64) memory.Block  { return p.text }
func (p *process) Callee(addr uint64) string { return p.names[addr] }

func (p *process) UnsupportedVariant(uint64) string   { return "" }
func (p *process) ResolveTransfer(uint64, *arch.Inst) {}

func (p *process) Extent(addr uint64) core.Extent {
	for _, f := range p.functions {
		if addr >= f[0] && addr < f[1] {
			return core.Extent{Start: f[0], End: f[1], Kind: core.Function}
		}
	}
	return core.Extent{}
}

func (p *process) Read(buf []byte, addr uint64) error {
	value, ok := p.memory[addr]
	switch {
	case !ok && p.isStackWhole && addr >= stackAt && addr < stackEnd:
		clear(buf)
	case !ok && addr >= stackAt && addr < stackEnd:
		return memory.ErrTruncated
	case !ok:
		return memory.ErrUnmapped
	case len(buf) == 4:
		p.cpu.Order.Standard().PutUint32(buf, uint32(value))
	default:
		p.cpu.Order.Standard().PutUint64(buf, value)
	}
	return nil
}

// expect checks the callers, written as "pc method trust" with a ? after a possible gap.
func (p process) expect(t *testing.T, callers string, stop report.Stop, detail string) {
	t.Helper()
	p.text = memory.Block{Start: codeAt, Data: fixture.Hex(t, p.code)}
	dump := &core.Dump{OS: cmp.Or(p.os, arch.Linux), Bottoms: []string{"_lwp_start"}, Arch: p.cpu, Memory: &p, Mappings: core.Mappings{
		{Start: codeAt, End: codeEnd, Permissions: elf.PF_X},
		{Start: heapAt, End: heapEnd, Permissions: elf.PF_W},
		{Start: stackAt, End: stackEnd, Permissions: elf.PF_W},
	}}
	thread := &core.Thread{Context: arch.Context{PC: p.pc, VectorSize: p.vectorSize}}
	for reg, value := range p.regs {
		thread.Regs.Set(reg, value)
	}
	walker := walk.New(dump, &p)
	walker.FindSavedContext = func(uint64, *arch.Regs) (walk.SavedContext, error) { return p.saved, nil }
	stack := walker.Walk(thread, walk.Request{})
	var got []string
	for _, frame := range stack.Frames[1:] {
		got = append(got, fmt.Sprintf("%x %s %s", frame.PC, frame.Method, frame.Trust))
		if frame.MayFollowGap {
			got[len(got)-1] += "?"
		}
	}
	if strings.Join(got, ", ") != callers || stack.Stop != stop || !strings.Contains(stack.Detail, detail) {
		t.Errorf("got %q, %s: %s\nwant %q, %s: %s", got, stack.Stop, stack.Detail, callers, stop, detail)
	}
}

func regOffset(reg arch.Reg, offset int64) cfi.Rule {
	return cfi.Rule{Kind: cfi.RegOffset, Source: reg, Offset: offset}
}

func atCFA(offset int64) cfi.Rule { return cfi.Rule{Kind: cfi.AtCFA, Offset: offset} }

const (
	rbp, rsp arch.Reg = 6, 7
	// An indirect call that returns to 10002, and other instructions.
	x86Code = "ffd0 9090909090909090909090909090"
)

var outermost = &cfi.Row{}

func TestEveryChainStepIsChecked(t *testing.T) {
	const sp = stackAt + 0x100
	for _, test := range []struct {
		name             string
		fp, returnTo     uint64
		callers, because string
		stop             report.Stop
	}{
		{name: "sound", fp: sp + 16, returnTo: 0x10002, callers: "10002 chain derived?", stop: report.Outermost},
		{name: "null link", fp: 0, stop: report.NoUnwindRule, because: "null link"},
		{name: "page zero", fp: sp + 16, returnTo: 0x20, stop: report.NoUnwindRule},
		{name: "return into data", fp: sp + 16, returnTo: heapAt, stop: report.NoUnwindRule},
		{name: "return after no call", fp: sp + 16, returnTo: 0x1000c, stop: report.NoUnwindRule},
		{name: "return into code not at hand", fp: sp + 16, returnTo: undumped, stop: report.NoUnwindRule, because: "not at hand"},
		{name: "misaligned", fp: sp + 17, returnTo: 0x10002, stop: report.NoUnwindRule},
		{name: "down the stack", fp: sp - 64, returnTo: 0x10002, stop: report.NoUnwindRule},
		{name: "into the heap", fp: heapAt, returnTo: 0x10002, stop: report.NoUnwindRule},
		{name: "past the address space", fp: 1<<64 - 16, returnTo: 0x10002, stop: report.NoUnwindRule},
	} {
		t.Run(test.name, func(t *testing.T) {
			process{
				cpu: x86.AMD64, code: x86Code, rows: map[uint64]*cfi.Row{0x10001: outermost},
				pc: 0x10008, regs: registers{rsp: sp, rbp: test.fp},
				memory: words{test.fp: 0, test.fp + 8: test.returnTo},
			}.expect(t, test.callers, test.stop, test.because)
		})
	}
}

func TestEveryCFIStepIsChecked(t *testing.T) {
	const sp = stackAt + 0x100
	linked := &cfi.Row{CFA: regOffset(rbp, 16), Return: atCFA(-8), Saved: []cfi.SavedReg{{Reg: rbp, Rule: atCFA(-16)}}}
	for _, test := range []struct {
		name             string
		fp, returnTo     uint64
		callers, because string
		stop             report.Stop
	}{
		{name: "a loop", fp: sp, returnTo: 0x10002, callers: "10002 cfi exact", stop: report.BadFrame, because: "does not lie above"},
		{name: "zeros", fp: sp, stop: report.BadFrame, because: "cannot be a return address"},
		{name: "text", fp: sp, returnTo: 0x4141414141414141, stop: report.BadFrame, because: "not in code"},
		{name: "misaligned", fp: sp + 4, returnTo: 0x10002, stop: report.BadFrame, because: "misaligned"},
		{name: "outside any stack", fp: 0x50000, returnTo: 0x10002, stop: report.BadFrame, because: "outside any stack"},
		{name: "overflow", fp: 1<<64 - 8, stop: report.BadFrame},
		{name: "another stack", fp: heapAt, returnTo: 0x10002, callers: "10002 cfi derived", stop: report.BadFrame},
		{name: "code after no call", fp: sp, returnTo: 0x1000c, callers: "1000c cfi derived", stop: report.NoUnwindRule, because: "not entered by a call"},
	} {
		t.Run(test.name, func(t *testing.T) {
			process{
				cpu: x86.AMD64, code: x86Code, rows: map[uint64]*cfi.Row{0x10008: linked, 0x10001: linked},
				pc: 0x10008, regs: registers{rsp: sp, rbp: test.fp},
				memory: words{test.fp: test.fp, test.fp + 8: test.returnTo},
			}.expect(t, test.callers, test.stop, test.because)
		})
	}
}

func TestARuntimesStepIsChecked(t *testing.T) {
	const resumeAt, otherStack = 0x1000c, heapAt + 0x100
	switches := &cfi.Row{CFA: regOffset(rsp, 8), Return: atCFA(-8), SwitchesStack: true}
	for _, test := range []struct {
		name             string
		pc, sp           uint64
		callers, because string
		stop             report.Stop
	}{
		{name: "sound", pc: resumeAt, sp: otherStack, callers: "1000c chain derived", stop: report.Outermost},
		{name: "page zero", pc: 8, sp: otherStack, stop: report.BadFrame, because: "cannot be an instruction's"},
		{name: "data", pc: heapAt, sp: otherStack, stop: report.BadFrame, because: "not in code"},
		{name: "misaligned", pc: resumeAt, sp: otherStack + 1, stop: report.BadFrame, because: "misaligned"},
		{name: "outside any stack", pc: resumeAt, sp: 0x50000, stop: report.BadFrame, because: "outside any stack"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := process{
				cpu: x86.AMD64, code: x86Code, rows: map[uint64]*cfi.Row{0x10008: switches, resumeAt: outermost},
				pc: 0x10008, regs: registers{rsp: stackAt + 0x100}, isStackWhole: true,
			}
			p.saved.PC = test.pc
			p.saved.Regs.Set(rsp, test.sp)
			p.expect(t, test.callers, test.stop, test.because)
		})
	}
}

func TestUnreadableSavedRegisterDoesNotFailAStep(t *testing.T) {
	process{
		cpu: x86.AMD64, code: x86Code, pc: 0x10008,
		rows: map[uint64]*cfi.Row{
			0x10008: {CFA: regOffset(rsp, 16), Return: atCFA(-8), Saved: []cfi.SavedReg{{Reg: rbp, Rule: atCFA(-16)}}},
			0x10001: {CFA: regOffset(rbp, 16), Return: atCFA(-8)},
		},
		// The callee's rbp leads to a plausible frame, and must not be taken for the caller's.
		regs:   registers{rsp: stackAt, rbp: stackAt + 64},
		memory: words{stackAt + 8: 0x10002, stackAt + 72: 0x10002},
	}.expect(t, "10002 cfi exact", report.UnreadableMemory, "")
}

func TestSignalFrameLeavesAnAlternateStack(t *testing.T) {
	rspPlus := func(offset byte) cfi.Rule { return cfi.Rule{Kind: cfi.AtExpr, Expr: []byte{0x77, offset}} }
	process{
		cpu: x86.AMD64, code: x86Code, pc: 0x10008,
		rows: map[uint64]*cfi.Row{
			0x10008: {CFA: regOffset(rsp, 8), Return: atCFA(-8)},
			0x1000c: {CFA: regOffset(rsp, 0), Return: rspPlus(0), Saved: []cfi.SavedReg{{Reg: rsp, Rule: rspPlus(8)}}, Signal: true},
			0x10004: outermost, // found only if the interrupted pc is looked up as it is
		},
		regs:   registers{rsp: heapAt},
		memory: words{heapAt: 0x1000c, heapAt + 8: 0x10004, heapAt + 16: stackAt},
	}.expect(t, "1000c cfi exact, 10004 signal exact", report.Outermost, "")
}

func TestFunctionWithNoFramePointerIsNotSkipped(t *testing.T) {
	process{
		cpu: x86.AMD64, pc: 0x10006, functions: [][2]uint64{{0x10004, 0x10008}},
		code: `ffd0 ffd0  # two calls, which return to 10002 and 10004
			ffe0 90 c3 # jmp rax, to a case: nop; ret`,
		rows:   map[uint64]*cfi.Row{0x10001: outermost, 0x10003: outermost},
		regs:   registers{rsp: stackAt, rbp: stackAt + 32},
		memory: words{stackAt: 0x10004, stackAt + 32: 0, stackAt + 40: 0x10002},
	}.expect(t, "10004 prologue derived", report.Outermost, "")
}

func TestScanPassesOverStaleReturnAddresses(t *testing.T) {
	const lost, decoy = 0x10020, 0x10028
	p := process{
		cpu: x86.AMD64, pc: lost + 4, isStackWhole: true, regs: registers{rsp: stackAt, rbp: 0},
		functions: [][2]uint64{{0x10002, 0x10010}, {0x10010, 0x10020}, {lost, decoy}, {decoy, decoy + 1}},
		code: `ffd0                                      # 00 the outermost call
			50 e820000000 e813000000 58 c3 90         # 02 live: push rax; call decoy; call lost; pop rax; ret
			50 ffd0 58 c3 90 90 90 90 90 90 90 90 90 90 90 # 10 returned: push rax; call rax; pop rax; ret
			4829c4 90 0f0b 90 90                      # 20 lost: sub rsp, rax; nop; ud2
			c3                                        # 28 decoy`,
		rows: map[uint64]*cfi.Row{0x10001: outermost},
	}
	live := words{stackAt + 0x80: 0x1000d, stackAt + 0x90: 0x10002}
	for name, stale := range map[string]words{
		"none":                              {},
		"an address that follows no call":   {stackAt + 8: 0x10003},
		"a call to another function":        {stackAt + 0x70: 0x10008},
		"a frame whose caller is garbage":   {stackAt + 8: 0x10013, stackAt + 0x18: 0x77},
		"a frame that its caller never ran": {stackAt + 0x70: 0x10013},
	} {
		t.Run(name, func(t *testing.T) {
			p.memory = maps.Clone(live)
			maps.Copy(p.memory, stale)
			p.expect(t, "1000d scan guessed?, 10002 prologue guessed", report.Outermost, "")
		})
	}
	p.memory = words{stackAt + 8: 0x10008, stackAt + 0x18: 0x10002}
	p.functions = append(p.functions, [2]uint64{0x10000, 0x10002})
	p.rows = nil
	p.expect(t, "", report.NoUnwindRule, "")
}

func TestStopInsideATrampoline(t *testing.T) {
	const d0, a6, sp arch.Reg = 0, 14, 15
	const context, interruptedSP = stackAt + 0x40, stackAt + 0x200
	for _, pc := range []uint64{0x10006, 0x10008} {
		process{
			cpu: m68k.M68k, pc: pc, functions: [][2]uint64{{0x10002, 0x10006}}, isStackWhole: true,
			code: `4e90      # a call, which returns to 10002
				4e71 4e75 # a function, interrupted at its second instruction
				7077 4e40 # moveq #119, d0; trap #0`,
			rows:   map[uint64]*cfi.Row{0x10001: outermost},
			regs:   registers{sp: stackAt, a6: 0, d0: 119},
			memory: words{stackAt + 8: context, context + 4: interruptedSP, context + 26: 0x10004, interruptedSP: 0x10002},
		}.expect(t, "10004 signal exact, 10002 prologue derived", report.Outermost, "")
	}
}

func TestStaleEpilogueCFIIsOverruled(t *testing.T) {
	const sp arch.Reg = 15
	atReturn := process{
		cpu: m68k.M68k, pc: 0x10008, functions: [][2]uint64{{0x10004, 0x1000a}},
		code: `4e90 4e90       # two calls, which return to 10002 and 10004
			518f 508f 4e75 # subq.l #8, sp; addq.l #8, sp; rts`,
		regs:   registers{sp: stackAt},
		memory: words{stackAt: 0x10002, stackAt + 8: 0x10004},
	}
	wholeFrame := &cfi.Row{CFA: regOffset(sp, 12), Return: atCFA(-4)}
	atReturn.rows = map[uint64]*cfi.Row{0x10006: wholeFrame, 0x10008: wholeFrame, 0x10001: outermost, 0x10003: outermost}
	atReturn.expect(t, "10002 prologue derived", report.Outermost, "")

	inBody := atReturn
	inBody.pc = 0x10006
	inBody.expect(t, "10004 cfi exact", report.Outermost, "")
}

func TestSPARCWindows(t *testing.T) {
	const g1, sp, o7, fp, i7 arch.Reg = 1, 14, 15, 30, 31
	const code = `9fc04000 01000000  # 10000 call g1; nop
		9de3bf50          # 10008 save
		9fc04000 01000000 # 1000c call g1; nop
		82102000          # 10014 clr g1`
	functions := [][2]uint64{{0x10008, 0x10018}}

	t.Run("biased, after save", func(t *testing.T) {
		const window = stackAt + 0x100
		process{
			cpu: sparc.V9, code: code, functions: functions, pc: 0x10014,
			regs:   registers{sp: stackAt - 2047, o7: 0x1000c, fp: window - 2047, i7: 0x10000},
			memory: words{window + 14*8: 0, window + 15*8: 0},
		}.expect(t, "10008 chain exact", report.Outermost, "")
	})
	t.Run("before save", func(t *testing.T) {
		process{
			cpu: sparc.V8, code: code, functions: functions, pc: 0x10008,
			regs: registers{sp: stackAt, o7: 0x10000, fp: 0, i7: 0},
		}.expect(t, "10008 prologue derived", report.Outermost, "")
	})
	t.Run("a zeroed window is not the end", func(t *testing.T) {
		process{
			cpu: sparc.V8, code: code, functions: functions, pc: 0,
			regs: registers{sp: stackAt, o7: 0x1000c, fp: 0, i7: 0},
		}.expect(t, "10014 prologue derived", report.BadFrame, "null")
	})
	t.Run("a call into the executable heap", func(t *testing.T) {
		process{
			cpu: sparc.V8, code: code, pc: heapAt,
			regs: registers{g1: heapAt, sp: stackAt, o7: 0x10000, fp: 0, i7: 0},
		}.expect(t, "10008 prologue derived", report.Outermost, "")
	})
}

func TestS390BackChainMustPointBack(t *testing.T) {
	const r15, link = 15, stackAt + 0x100
	p := process{
		cpu: s390.ESA31, code: "0de1 0707 0707 # basr r14, r1; nopr; nopr", pc: 0x10004,
		rows: map[uint64]*cfi.Row{0x10001: outermost},
		regs: registers{r15: stackAt},
	}
	p.memory = words{stackAt: link, stackAt + 92: 0, link + 56: 0x80010002, link + 60: link}
	p.expect(t, "10002 chain derived?", report.Outermost, "")

	p.memory = words{stackAt: 0, stackAt + 92: link, link + 84: 0x80010002, link + 88: link}
	p.expect(t, "10002 chain derived?", report.Outermost, "")

	p.memory = words{stackAt: link, stackAt + 92: 0, link + 56: 0x80010002, link + 60: link + 8}
	p.expect(t, "", report.NoUnwindRule, "no link")
}
