package walk_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/arm64"
	"corestack/internal/arch/m68k"
	"corestack/internal/arch/ppc"
	"corestack/internal/arch/sparc"
	"corestack/internal/arch/vax"
	"corestack/internal/arch/x86"
	"corestack/internal/format/cfi"
	"corestack/internal/report"
)

// In each case a handler that has no frame returns to a trampoline at 0x10010, and the signal interrupted 0x18100.
func TestSignalFramesOfOtherSystems(t *testing.T) {
	const frame, context, interrupted, oldSP = stackAt + 0x100, stackAt + 0x400, undumped + 0x100, stackAt + 0xf00
	const trampoline, filler = codeAt + 0x10, "00000000 00000000 00000000"
	named := func(name string) map[uint64]string { return map[uint64]string{codeAt + 8: name} }
	pushed := func(sp arch.Reg, size int64) *cfi.Row {
		return &cfi.Row{CFA: cfi.Rule{Kind: cfi.RegOffset, Source: sp, Offset: size}, Return: cfi.Rule{Kind: cfi.AtCFA, Offset: -size}}
	}
	linked := func(sp, link arch.Reg, bias int64) *cfi.Row {
		return &cfi.Row{CFA: cfi.Rule{Kind: cfi.RegOffset, Source: sp, Offset: bias}, Return: cfi.Rule{Kind: cfi.RegOffset, Source: link}}
	}
	for name, test := range map[string]struct {
		process
		row *cfi.Row
	}{
		"Solaris V8": {row: linked(14, 15, 0), process: process{
			cpu: sparc.V8, os: arch.Solaris, names: named("__sighndlr"), regs: registers{14: frame, 15: trampoline - 8, 26: context},
			memory: words{context + 44: interrupted, context + 40 + 17*4: oldSP},
		}},
		"Solaris V9": {row: linked(14, 15, 2047), process: process{
			cpu: sparc.V9, os: arch.Solaris, names: named("__sighndlr"), regs: registers{14: frame - 2047, 15: trampoline - 8, 26: context},
			memory: words{context + 72: interrupted, context + 64 + 17*8: oldSP - 2047},
		}},
		"Solaris amd64": {row: pushed(7, 8), process: process{
			cpu: x86.AMD64, os: arch.Solaris, names: named("__sighndlr"), regs: registers{7: frame - 8, 6: frame},
			memory: words{frame - 8: trampoline, frame: context - 32, context - 24: ^uint64(0), context + 64 + 17*8: interrupted, context + 64 + 20*8: oldSP},
		}},
		"Solaris i386": {row: pushed(4, 4), process: process{
			cpu: x86.I386, os: arch.Solaris, names: named("__sighndlr"), regs: registers{4: frame - 4, 5: frame},
			memory: words{
				frame - 4: trampoline, frame: frame + 64, frame + 68: 0xffffffff, frame + 80: context,
				context + 36 + 14*4: interrupted, context + 36 + 17*4: oldSP,
			},
		}},
		"NetBSD sparc": {row: linked(14, 15, 0), process: process{
			cpu: sparc.V8, os: arch.NetBSD, names: named("__sigtramp_siginfo_2"), regs: registers{14: context - 224, 15: trampoline - 8},
			memory: words{context + 44: interrupted, context + 40 + 17*4: oldSP},
		}},
		"NetBSD sparc64": {row: linked(14, 15, 2047), process: process{
			cpu: sparc.V9, os: arch.NetBSD, names: named("__sigtramp_siginfo_2"), regs: registers{14: context - 304 - 2047, 15: trampoline - 8},
			memory: words{context + 72: interrupted, context + 64 + 17*8: oldSP - 2047},
		}},
		"NetBSD m68k": {row: pushed(15, 4), process: process{
			cpu: m68k.M68k, os: arch.NetBSD, names: named("__sigtramp_siginfo_2"), regs: registers{15: frame - 4},
			memory: words{frame - 4: trampoline, frame + 8: context, context + 36 + 16*4: interrupted, context + 36 + 15*4: oldSP},
		}},
		"NetBSD amd64": {row: pushed(7, 8), process: process{
			cpu: x86.AMD64, os: arch.NetBSD, names: named("__sigtramp_siginfo_2"), regs: registers{7: frame - 8, 15: context},
			memory: words{frame - 8: trampoline, context + 56 + 21*8: interrupted, context + 56 + 24*8: oldSP},
		}},
		"NetBSD aarch64": {row: linked(31, 30, 0), process: process{
			cpu: arm64.AArch64, os: arch.NetBSD, names: named("__sigtramp_siginfo_2"), regs: registers{31: frame, 30: trampoline, 28: context},
			memory: words{context + 64 + 32*8: interrupted, context + 64 + 31*8: oldSP},
		}},
		"NetBSD vax": {process: process{
			cpu: vax.VAX, os: arch.NetBSD, names: named("__sigtramp_siginfo_3"), regs: registers{14: frame, 13: frame},
			memory: words{frame + 8: frame + 20, frame + 16: trampoline, frame + 32: context, context + 36 + 15*4: interrupted, context + 36 + 14*4: oldSP},
		}},
		"OpenBSD amd64": {row: pushed(7, 8), process: process{
			cpu: x86.AMD64, os: arch.OpenBSD, code: "4889e7 57 48c7c067000000 0f05", regs: registers{7: context - 8},
			memory: words{context - 8: trampoline, context + 21*8: interrupted, context + 24*8: oldSP},
		}},
		"FreeBSD amd64": {row: pushed(7, 8), process: process{
			cpu: x86.AMD64, os: arch.FreeBSD, code: "488d7c2410 6a00 48c7c0a1010000 0f05", regs: registers{7: context - 24},
			memory: words{context - 24: trampoline, context + 16 + 20*8: interrupted, context + 16 + 23*8: oldSP},
		}},
		"FreeBSD i386": {row: pushed(4, 4), process: process{
			cpu: x86.I386, os: arch.FreeBSD, code: "8d442420 50 b8a1010000 50 cd80", regs: registers{4: context - 36},
			memory: words{context - 36: trampoline, context + 16 + 15*4: interrupted, context + 16 + 18*4: oldSP},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := test.process
			p.code, p.pc, p.isStackWhole = filler+"00000000"+p.code+filler, codeAt, true
			p.functions = [][2]uint64{{codeAt + 8, codeAt + 0x20}}
			p.rows = map[uint64]*cfi.Row{codeAt: test.row, interrupted: {CFA: cfi.Rule{Kind: cfi.RegOffset, Source: p.cpu.SP}}}
			method := map[bool]string{true: "chain", false: "cfi"}[test.row == nil]
			p.expect(t, "10010 "+method+" exact, 18100 signal exact", report.Outermost, "")
		})
	}
}

func TestSolarisThreadEndsInAFunctionThatMadeNoCall(t *testing.T) {
	p := process{
		cpu: sparc.V8, os: arch.Solaris, code: "01000000 01000000 01000000 01000000 01000000", pc: undumped, isStackWhole: true,
		functions: [][2]uint64{{codeAt, codeAt + 16}}, regs: registers{14: stackAt, 30: stackAt + 96, 31: codeAt},
	}
	p.expect(t, "", report.NoUnwindRule, "")
	p.names = map[uint64]string{codeAt: "_lwp_start"}
	p.expect(t, "10008 chain derived?", report.Outermost, "")
}

func TestNullReturnAddressEndsOnlyTheStartUpFunctionOnPOWER(t *testing.T) {
	p := process{
		cpu: ppc.PPC64LE, code: "00000060 00000060", pc: codeAt, functions: [][2]uint64{{codeAt, codeAt + 8}}, isStackWhole: true,
		regs: registers{1: stackAt}, names: map[uint64]string{codeAt: "__libc_start_main"},
		rows: map[uint64]*cfi.Row{codeAt: {CFA: cfi.Rule{Kind: cfi.RegOffset, Source: 1, Offset: 32}, Return: cfi.Rule{Kind: cfi.AtCFA, Offset: 16}}},
	}
	p.expect(t, "", report.Outermost, "")
	p.names[codeAt] = "clear_buffer"
	p.expect(t, "", report.BadFrame, "0x0 cannot be a return address")
}

func TestChainThroughMissingCodeNeedsTwoLinks(t *testing.T) {
	const first, second = stackAt + 0x20, stackAt + 0x60
	p := process{cpu: x86.AMD64, pc: undumped, isStackWhole: true, regs: registers{7: stackAt, 6: first}, memory: words{first + 8: undumped + 0x10}}
	p.expect(t, "", report.NoUnwindRule, "nothing confirms it")
	p.memory[first], p.memory[second+8] = second, undumped+0x20
	p.expect(t, "18010 chain derived?, 18020 chain derived?", report.NoUnwindRule, "not at hand")
}
