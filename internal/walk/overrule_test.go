package walk_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/arm64"
	"corestack/internal/arch/riscv"
	"corestack/internal/arch/s390"
	"corestack/internal/arch/sparc"
	"corestack/internal/arch/x86"
	"corestack/internal/format/cfi"
	"corestack/internal/report"
)

func TestAnEmptyTableEntryIsHeldAgainstTheCode(t *testing.T) {
	blank := &cfi.Row{CFA: regOffset(rsp, 8), Return: atCFA(-8), Blank: true}
	p := process{
		cpu: x86.AMD64, functions: [][2]uint64{{0x10004, 0x10008}},
		code: `ffd0 ffd0   # two calls, which return to 10002 and 10004
			90 50 58 c3 # nop; push rax; pop rax; ret`,
		rows: map[uint64]*cfi.Row{0x10001: outermost, 0x10003: outermost, 0x10005: blank, 0x10006: blank},
		regs: registers{rsp: stackAt}, memory: words{stackAt: 0x10002, stackAt + 8: 0x10004},
	}
	p.pc = 0x10005
	p.expect(t, "10002 cfi exact", report.Outermost, "")
	p.pc = 0x10006
	p.expect(t, "10004 prologue derived", report.Outermost, "")
}

func TestCodeOverrulesATableThatLeadsToNoCall(t *testing.T) {
	p := process{
		cpu: x86.AMD64, pc: 0x10004, functions: [][2]uint64{{0x10002, 0x1000a}},
		code: `ffd0              # a call, which returns to 10002
			50 50 7400 58 58 c3 90 # push rax; push rax; je; pop rax; pop rax; ret`,
		rows: map[uint64]*cfi.Row{0x10001: outermost, 0x10004: {CFA: regOffset(rsp, 16), Return: atCFA(-8)}},
		regs: registers{rsp: stackAt}, memory: words{stackAt + 8: 0x10007, stackAt + 16: 0x10002},
	}
	p.expect(t, "10002 prologue derived", report.Outermost, "")

	// Where the code leads nowhere either, the stack is what is damaged.
	p.memory = words{stackAt + 8: 0x41, stackAt + 16: 0x41}
	p.expect(t, "", report.BadFrame, "cannot be a return address")
}

func TestAnOutlinedFunctionReturnsThroughT0(t *testing.T) {
	const ra, sp, t0 arch.Reg = 1, 2, 5
	blank := &cfi.Row{CFA: regOffset(sp, 0), Return: regOffset(ra, 0), Blank: true}
	process{
		cpu: riscv.RV64, pc: 0x10008, functions: [][2]uint64{{0x10002, 0x10008}, {0x10008, 0x1000c}},
		code: `8297          # 10000 jalr a5
			ef026000 8280 # 10002 a leaf: jal t0, 10008; ret
			1065 8282     # 10008 outlined: ld a2, 8(a0); jr t0`,
		rows: map[uint64]*cfi.Row{0x10001: outermost, 0x10005: blank, 0x10008: blank},
		regs: registers{sp: stackAt, ra: 0x10002, t0: 0x10006},
	}.expect(t, "10006 prologue derived, 10002 cfi derived", report.Outermost, "")
}

func TestAFunctionMayReturnThroughACopyOfItsLink(t *testing.T) {
	const ra, sp, t0 arch.Reg = 1, 2, 5
	process{
		cpu: riscv.RV64, pc: 0x10004, functions: [][2]uint64{{0x10004, 0x10008}},
		code: `8297 8297 # two calls, which return to 10002 and 10004
			8682 8282 # mv t0, ra; jr t0`,
		rows: map[uint64]*cfi.Row{0x10001: outermost, 0x10003: outermost},
		regs: registers{sp: stackAt, ra: 0x10002, t0: 0x10004},
	}.expect(t, "10002 prologue derived", report.Outermost, "")
}

func TestAComputedJumpIsNoWildCall(t *testing.T) {
	const r1, r14, r15 arch.Reg = 1, 14, 15
	process{
		cpu: s390.ESA31, pc: 0x1000e, functions: [][2]uint64{{0x10002, 0x10016}},
		code: `0de1               # 10000 basr r14, r1
			90eff038 a7faffa0  # 10002 stm r14, r15, 56(r15); ahi r15, -96
			0de1 07f1          # 1000a basr r14, r1; br r1
			0707 98eff098 07fe # 1000e nopr; lm r14, r15, 152(r15); br r14`,
		rows: map[uint64]*cfi.Row{0x10001: outermost},
		regs: registers{r1: 0x1000e, r14: 0x1000c, r15: stackAt}, isStackWhole: true,
		memory: words{stackAt + 152: 0x10002, stackAt + 156: stackAt + 96},
	}.expect(t, "10002 prologue derived", report.Outermost, "")
}

func TestAFiberEndsWhereItsFirstFunctionWouldExit(t *testing.T) {
	frameless := &cfi.Row{CFA: regOffset(rsp, 8), Return: atCFA(-8), Blank: true}
	p := process{
		cpu: x86.AMD64, pc: 0x10002,
		code: `ffd0 c3 90     # 10000 a call; a function
			31ff e805000000 # 10004 xor edi, edi; call 10010
			c3 90909090 f4  # 1000b ret; 10010 hlt`,
		names: map[uint64]string{0x10010: "_exit"},
		rows:  map[uint64]*cfi.Row{0x10001: outermost, 0x10002: frameless, 0x10004: frameless},
		// Past the fiber's stack lies an old return address.
		regs: registers{rsp: stackAt}, memory: words{stackAt: 0x10004, stackAt + 8: 0x10002},
	}
	p.expect(t, "10004 cfi exact", report.Outermost, "")

	p.names = map[uint64]string{0x10010: "abort"}
	p.rows[0x10004] = nil
	p.expect(t, "10004 cfi derived, 10002 scan guessed?", report.Outermost, "")
}

func TestTheChainBearsOutReturnAddressesThatWerePushed(t *testing.T) {
	const first, second, third = stackAt + 0x10, stackAt + 0x30, stackAt + 0x50
	p := process{
		cpu: x86.AMD64, code: x86Code, pc: 0x1000f, isStackWhole: true, isGenerated: true,
		rows: map[uint64]*cfi.Row{0x10001: outermost},
		regs: registers{rsp: stackAt, rbp: first},
	}
	p.memory = words{first: second, first + 8: 0x1000a, second: third, second + 8: 0x1000c, third + 8: 0x10002}
	p.expect(t, "1000a chain derived, 1000c chain derived, 10002 chain derived", report.Outermost, "")

	// A pointer to code between two links may be the return address of a frame that is not on the chain.
	p.memory[second-8] = 0x10002
	p.expect(t, "1000a chain derived, 1000c chain derived?, 10002 chain derived", report.Outermost, "")

	// A chain that leads to no call bears out nothing, and nor does one that runs in a circle.
	p.memory = words{first: second, first + 8: 0x1000a, second: first, second + 8: 0x1000c}
	p.expect(t, "", report.NoUnwindRule, "")
}

func TestALinkDoesNotGiveTheStackPointerOfGeneratedCode(t *testing.T) {
	const first, second = stackAt + 0x10, stackAt + 0x40
	p := process{
		cpu: x86.AMD64, pc: 0x10009, isStackWhole: true, isGenerated: true,
		code: `ffd0 ffd0     # two calls, which return to 10002 and 10004
			ffd0 58 c3 90 # 10004 compiled: call rax; pop rax; ret
			ebfe          # 10009 an interpreter`,
		rows: map[uint64]*cfi.Row{0x10001: outermost, 0x10003: outermost},
		regs: registers{rsp: stackAt, rbp: first},
		// An old return address lies where the compiled code would have its own, had nothing moved the stack.
		memory: words{first: second, first + 8: 0x10006, first + 24: 0x10004, second + 8: 0x10002},
	}
	p.expect(t, "10006 chain derived, 10002 chain derived?", report.Outermost, "")
}

func TestWindowsLeadPastCodeThatWasOverwritten(t *testing.T) {
	const sp, fp, i7 arch.Reg = 14, 30, 31
	const second, third = stackAt + 0x100, stackAt + 0x200
	const savedFP, savedI7 = 14 * 4, 15 * 4
	inWindow := &cfi.Row{CFA: regOffset(fp, 0), Return: regOffset(i7, 0), WindowSaved: true}
	process{
		cpu: sparc.V8, pc: 0x10008, isStackWhole: true,
		code: `9fc04000 01000000                   # 10000 call g1; nop
			01000000 01000000 01000000 01000000 # 10008 the new build has no calls
			01000000 01000000`,
		rows:   map[uint64]*cfi.Row{0x10000: outermost, 0x10008: inWindow, 0x10014: {CFA: regOffset(sp, 0), Return: regOffset(15, 0)}},
		regs:   registers{sp: stackAt, fp: second, i7: 0x1000c},
		memory: words{second + savedFP: third, second + savedI7: 0x10010, third + savedFP: third + 0x100, third + savedI7: 0x10000},
	}.expect(t, "10014 cfi derived, 10018 chain derived, 10008 chain derived", report.Outermost, "")
}

func TestTheSizeOfScalableVectors(t *testing.T) {
	const sp arch.Reg = 31
	// breg31 16; bregx vg 0; lit8; mul; plus
	oneVector := &cfi.Row{CFA: cfi.Rule{Kind: cfi.ValueOfExpr, Expr: []byte{0x8f, 16, 0x92, 46, 0, 0x38, 0x1e, 0x22}}, Return: atCFA(-8)}
	p := process{
		cpu: arm64.AArch64, code: "60003fd6 60003fd6 00000014 # blr x3; blr x3; b .", pc: 0x10008, isStackWhole: true,
		rows: map[uint64]*cfi.Row{0x10003: outermost, 0x10007: outermost, 0x10008: oneVector},
		regs: registers{sp: stackAt}, memory: words{stackAt + 64 + 8: 0x10004},
	}
	p.expect(t, "10004 cfi derived", report.Outermost, "")

	p.memory[stackAt+32+8] = 0x10008
	p.expect(t, "10008 cfi guessed", report.Outermost, "")

	p.vectorSize = 64
	p.expect(t, "10004 cfi exact", report.Outermost, "")
}
