package flow_test

import (
	"bytes"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/m68k"
	"corestack/internal/arch/s390"
	"corestack/internal/arch/sparc"
	"corestack/internal/arch/x86"
	"corestack/internal/core"
	"corestack/internal/memory"
	"corestack/internal/walk/flow"
	"corestack/tools/fixture"
)

// program is code at address zero. Unless it is stripped, it is one function, followed by any that are named.
type program struct {
	memory.Block
	stripped bool
	named    map[uint64]string
}

func (p program) Code(addr uint64) []byte   { return p.From(addr) }
func (p program) Text(uint64) memory.Block  { return p.Block }
func (p program) Callee(addr uint64) string { return p.named[addr] }

func (p program) ResolveTransfer(uint64, *arch.Inst) {}

func (p program) Extent(addr uint64) core.Extent {
	extent := core.Extent{End: uint64(len(p.Data)), Kind: core.Function}
	if p.stripped {
		extent.Kind = core.Gap
	}
	for start := range p.named {
		if start > addr {
			extent.End = min(extent.End, start)
		} else if start > extent.Start {
			extent.Start, extent.Kind = start, core.Function
		}
	}
	if addr >= extent.End {
		return core.Extent{}
	}
	return extent
}

func spelled(frame *flow.Frame) string {
	if frame == nil {
		return "none"
	}
	return frame.Row.String()
}

func TestRows(t *testing.T) {
	for _, test := range []struct {
		name           string
		cpu            *arch.Arch
		code           string
		stripped       bool
		named          map[uint64]string
		before, inCall map[uint64]string
	}{
		{
			name: "x86-64 shrink-wrapped, with alloca", cpu: x86.AMD64,
			code: `85ff 7411    # 00 test, je 15
				55          # 04 push rbp
				4889e5      # 05 mov rbp, rsp
				53          # 08 push rbx
				4829c4 31db # 09 sub rsp, rax; xor ebx, ebx
				ffd6        # 0e call rsi
				488b5df8    # 10 mov rbx, [rbp-8]
				c9 c3       # 14 leave; ret`,
			before: map[uint64]string{
				0x04: "cfa=r7+8 ra=[cfa-8]",
				0x05: "cfa=r7+16 ra=[cfa-8] r6=[cfa-16]",
				0x14: "cfa=r6+16 ra=[cfa-8] r3=[cfa-24] r6=[cfa-16]",
				0x15: "cfa=r7+8 ra=[cfa-8]",
			},
			inCall: map[uint64]string{0x10: "cfa=r6+16 ra=[cfa-8] r3=[cfa-24] r6=[cfa-16]"},
		},
		{
			name: "paths that disagree", cpu: x86.AMD64,
			code:   `7401 50 0f0b # 00 je 03; push rax; ud2`,
			before: map[uint64]string{0x02: "cfa=r7+8 ra=[cfa-8]", 0x03: "none"},
		},
		{
			name: "x86-64 switch, and a landing pad after a call that never returns", cpu: x86.AMD64, named: map[uint64]string{0x18: "abort"},
			code: `53 ffe0          # 00 push rbx; jmp rax
				ffd6 5b c3       # 03 a case: call rsi; pop rbx; ret
				50 50 e80a000000 # 07 a case: push rax, twice; call abort
				4889c3 ffd6      # 0e the pad: mov rbx, rax; call rsi
				e800000000       # 13 call abort
				c3`,
			inCall: map[uint64]string{
				0x05: "cfa=r7+16 ra=[cfa-8] r3=[cfa-16]", 0x0e: "cfa=r7+32 ra=[cfa-8] r3=[cfa-16]", 0x13: "cfa=r7+16 ra=[cfa-8] r3=[cfa-16]",
			},
		},
		{
			name: "x86-64 stripped: a function that nothing calls, and a cold part", cpu: x86.AMD64, stripped: true,
			code: `ffd6 0f0b             # 00 the cold part: call rsi; ud2
				c3 90 90 90           # 04 a function, and padding
				4883ec18 0f84eeffffff # 08 sub rsp, 24; je 00
				ffd6 4883c418 c3      # 12 call rsi; add rsp, 24; ret`,
			inCall: map[uint64]string{0x02: "cfa=r7+32 ra=[cfa-8]", 0x14: "cfa=r7+32 ra=[cfa-8]"},
		},
		{
			name: "x86-64 with no start in sight, read ahead", cpu: x86.AMD64, stripped: true,
			code:   `ffd6 4883c410 5b c3 # call rsi; add rsp, 16; pop rbx; ret`,
			inCall: map[uint64]string{0x02: "cfa=r7+32 ra=[cfa-8] r3=[cfa-16]"},
		},
		{
			name: "x86-64 frame that is probed in a loop", cpu: x86.AMD64,
			code: `4c8d9c240000ffff          # 00 lea r11, [rsp-0x10000]
				4881ec00100000 48830c2400 # 08 sub rsp, 0x1000; or [rsp], 0
				4c39dc 75ef               # 14 cmp rsp, r11; jne 08
				50 ffd6 0f0b              # 19 push rax; call rsi; ud2`,
			before: map[uint64]string{0x0f: "cfa=r11+65544 ra=[cfa-8]"},
			inCall: map[uint64]string{0x1c: "cfa=r7+65552 ra=[cfa-8]"},
		},
		{
			name: "x86-64 resolver, entered below two words of the PLT's", cpu: x86.AMD64,
			code:   `50 ffd6 4883c418 41ffe3 # push rax; call rsi; add rsp, 24; jmp r11`,
			inCall: map[uint64]string{0x03: "cfa=r7+32 ra=[cfa-8]"},
		},
		{
			name: "m68k switch table, and deferred pops", cpu: m68k.M68k,
			code: `4efb0002 0004 000e # 00 jmp (2,pc,d0.w), and two offsets
				2f00 4e90          # 08 move.l d0, -(sp); jsr (a0)
				2f00 508f 6002     # 0c move.l d0, -(sp); addq.l #8, sp; bra 14
				4e90 4e75          # 12 jsr (a0); rts`,
			before: map[uint64]string{0x0e: "cfa=r15+12 ra=[cfa-4]"},
			inCall: map[uint64]string{0x0c: "cfa=r15+8 ra=[cfa-4]", 0x14: "cfa=r15+4 ra=[cfa-4]"},
		},
		{
			name: "s390 frame whose size is in the literal pool", cpu: s390.ESA31,
			code: `90dff034 a7d50004 ffff0000 # 00 stm r13, r15, 52(r15); bras r13, 0c; the pool
				5af0d000 0de1 0000         # 0c a r15, 0(r13); basr r14, r1`,
			inCall: map[uint64]string{0x12: "cfa=r15+65632 ra=[cfa-40] r13=[cfa-44]"},
		},
		{
			name: "SPARC leaf that reads its pc, and a call that returns a struct", cpu: sparc.V8, named: map[uint64]string{0x28: "thunk"},
			code: `8210000f 40000009 01000000 # 00 mov o7, g1; call thunk; nop
				9e100001 9de3bfa0          # 0c mov g1, o7; save
				9fc04000 01000000 00000018 # 14 call g1; nop; unimp 24
				81c7e008 81e80000          # 20 ret; restore
				81c3e008 9402800f          # 28 retl; add o2, o7, o2`,
			before: map[uint64]string{0x0c: "cfa=r14 ra=r1", 0x20: "cfa=r30 ra=r31 window"},
		},
		{
			name: "SPARC stripped: calls that never return, and branches over the padding after them", cpu: sparc.V9, stripped: true,
			code: `9de3bf50 9fc04000 01000000                   # 00 save; call g1; nop
				30680005 01000000 01000000 01000000 01000000 # 0c b,a 20; nops
				9de3bf50 9fc04000 01000000                   # 20 the same again
				30680005 01000000 01000000 01000000 01000000
				9de3bf50 81c7e008 81e80000                   # 40 save; ret; restore`,
			before: map[uint64]string{0x00: "cfa=r14+2047 ra=r15", 0x04: "cfa=r30+2047 ra=r31 window", 0x24: "cfa=r30+2047 ra=r31 window"},
		},
		{
			name: "m68k link and movem", cpu: m68k.M68k,
			code: `4e56fff8   # 00 link a6, #-8
				48e72020  # 04 movem.l d2/a2, -(sp)
				48780001  # 08 pea 1
				4e90 588f # 0c jsr (a0); addq.l #4, sp
				4cdf0404  # 10 movem.l (sp)+, d2/a2
				4e5e 4e75 # 14 unlk a6; rts`,
			before: map[uint64]string{
				0x00: "cfa=r15+4 ra=[cfa-4]",
				0x14: "cfa=r14+8 ra=[cfa-4] r14=[cfa-8]",
				0x16: "cfa=r15+4 ra=[cfa-4]",
			},
			inCall: map[uint64]string{0x0e: "cfa=r14+8 ra=[cfa-4] r2=[cfa-24] r10=[cfa-20] r14=[cfa-8]"},
		},
		{
			name: "s390x stmg", cpu: s390.Z64,
			code: `ebdff0680024  # 00 stmg r13, r15, 104(r15)
				e3f0ff38ff71 # 06 lay r15, -200(r15)
				0de1         # 0c basr r14, r1
				ebdff1300004 # 0e lmg r13, r15, 304(r15)
				07fe         # 14 br r14`,
			before: map[uint64]string{0x00: "cfa=r15+160 ra=r14", 0x14: "cfa=r15+160 ra=[cfa-48] r13=[cfa-56]"},
			inCall: map[uint64]string{0x0e: "cfa=r15+360 ra=[cfa-48] r13=[cfa-56]"},
		},
		{
			name: "s390x return address in a floating-point register", cpu: s390.Z64,
			code:   `b3c1000e a7e90001 07f1 # ldgr f0, r14; lghi r14, 1; br r1`,
			before: map[uint64]string{0x08: "cfa=r15+160 ra=r16"},
		},
		{
			name: "SPARC window, taken on one path", cpu: sparc.V9,
			code: `02ca0007 01000000  # 00 brz o0, 1c; nop
				9de3bf50          # 08 save
				9fc04000 01000000 # 0c call g1; nop
				81cfe008 d0020000 # 14 return; ld [o0], o0
				81c3e008 01000000 # 1c retl; nop`,
			before: map[uint64]string{
				0x08: "cfa=r14+2047 ra=r15",
				0x0c: "cfa=r30+2047 ra=r31 window",
				0x18: "cfa=r14+2047 ra=r15",
				0x1c: "cfa=r14+2047 ra=r15",
			},
			inCall: map[uint64]string{0x14: "cfa=r30+2047 ra=r31 window"},
		},
		{
			name: "i386: an unknown callee pops the address of its result", cpu: x86.I386,
			code: `83ec14 50 51 # 00 sub esp, 20; push eax; push ecx
				ffd2         # 05 call edx
				83ec04       # 07 sub esp, 4
				ffd3         # 0a call ebx
				83c41c c3    # 0c add esp, 28; ret`,
			before: map[uint64]string{0x07: "cfa=r4+28 ra=[cfa-4]"},
			inCall: map[uint64]string{0x07: "cfa=r4+32 ra=[cfa-4]", 0x0c: "cfa=r4+32 ra=[cfa-4]"},
		},
		{
			name: "i386: code that keeps no alignment only looks like that", cpu: x86.I386,
			code: `83ec0c ffd2 # 00 sub esp, 12; call edx
				50 ffd3     # 05 push eax; call ebx
				83c410 c3   # 08 add esp, 16; ret`,
			inCall: map[uint64]string{0x05: "cfa=r4+16 ra=[cfa-4]", 0x08: "cfa=r4+20 ra=[cfa-4]"},
		},
		{
			name: "i386: the lazy resolver is entered below two words, and jumps by a return", cpu: x86.I386,
			code: `50 51 52    # 00 push eax; push ecx; push edx
				ffd6 5a     # 03 call esi; pop edx
				890424      # 06 mov [esp], eax
				c20c00      # 09 ret 12`,
			before: map[uint64]string{0x00: "cfa=r4+12 ra=[cfa-4]", 0x09: "cfa=r4+20 ra=[cfa-4]"},
			inCall: map[uint64]string{0x05: "cfa=r4+24 ra=[cfa-4]"},
		},
		{
			name: "i386: main realigns the stack", cpu: x86.I386,
			code: `8d4c2404    # 00 lea ecx, [esp+4]
				83e4f0      # 04 and esp, -16
				ff71fc      # 07 push [ecx-4]
				55 89e5     # 0a push ebp; mov ebp, esp
				53 31db     # 0d push ebx; xor ebx, ebx
				51          # 10 push ecx
				ffd0        # 11 call eax
				59 5b 5d    # 13 pop ecx; pop ebx; pop ebp
				8d61fc c3   # 16 lea esp, [ecx-4]; ret`,
			before: map[uint64]string{
				0x07: "cfa=r1 ra=[cfa-4]",
				0x10: "cfa=r1 ra=[cfa-4] r3=[expr(757c)] r5=[expr(7500)]",
				0x19: "cfa=r4+4 ra=[cfa-4]",
			},
			// The CFA is at ebp-8, ebx at ebp-4, and the caller's ebp at ebp.
			inCall: map[uint64]string{0x13: "cfa=expr(757806) ra=[cfa-4] r3=[expr(757c)] r5=[expr(7500)]"},
		},
		{
			name: "i386: a landing pad has the locals, which lie below the saves", cpu: x86.I386,
			code: `53 83ec18       # 00 push ebx; sub esp, 24
				85c0 7409       # 04 test; je 11
				83ec0c 50 ffd2  # 08 sub esp, 12; push eax; call edx
				83c410          # 0e add esp, 16
				83c418 5b c3    # 11 add esp, 24; pop ebx; ret
				83ec0c 50 ffd1  # 16 sub esp, 12; push eax; call ecx
				0f0b            # 1c ud2`,
			inCall: map[uint64]string{0x1c: "cfa=r4+48 ra=[cfa-4] r3=[cfa-8]"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			analyzer := flow.New(test.cpu, program{Block: memory.Block{Data: fixture.Hex(t, test.code)}, stripped: test.stripped, named: test.named})
			for pc, want := range test.before {
				if got := spelled(analyzer.Before(pc, arch.Mode{})); got != want {
					t.Errorf("before %#x: got %s, want %s", pc, got, want)
				}
			}
			for pc, want := range test.inCall {
				if got := spelled(analyzer.InCall(pc)); got != want {
					t.Errorf("in the call that returns to %#x: got %s, want %s", pc, got, want)
				}
			}
		})
	}
}

func TestOneHardFunctionLeavesBudgetForTheRest(t *testing.T) {
	// Each jump goes nowhere known, so that what follows it is tried against all those before.
	hard := bytes.Repeat(fixture.Hex(t, "ffe0"), 400_000)
	easy := uint64(len(hard))
	code := program{Block: memory.Block{Data: append(hard, fixture.Hex(t, "53 ffd6 5b c3")...)}, named: map[uint64]string{easy: "easy"}}
	analyzer := flow.New(x86.AMD64, code)
	if got := spelled(analyzer.Before(easy-2, arch.Mode{})); got != "none" {
		t.Fatalf("the hard function is not hard enough: %s", got)
	}
	if got, want := spelled(analyzer.InCall(easy+3)), "cfa=r7+16 ra=[cfa-8] r3=[cfa-16]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
