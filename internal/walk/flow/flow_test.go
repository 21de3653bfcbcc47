package flow_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/m68k"
	"corestack/internal/arch/s390"
	"corestack/internal/arch/sparc"
	"corestack/internal/arch/x86"
	"corestack/internal/memory"
	"corestack/internal/walk/flow"
	"corestack/tools/fixture"
)

func TestRows(t *testing.T) {
	for _, test := range []struct {
		name           string
		cpu            *arch.Arch
		code           string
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
				0x14: "cfa=r6+16 ra=[cfa-8] r6=[cfa-16]",
				0x15: "cfa=r7+8 ra=[cfa-8]",
				0x06: "none",
			},
			inCall: map[uint64]string{0x10: "cfa=r6+16 ra=[cfa-8] r3=[cfa-24] r6=[cfa-16]"},
		},
		{
			name: "paths that disagree, and code behind an indirect jump", cpu: x86.AMD64,
			code: `7401 50 # 00 je 03; push rax
				ffe0   # 03 jmp rax
				90     # 05 nop`,
			before: map[uint64]string{0x02: "cfa=r7+8 ra=[cfa-8]", 0x03: "none", 0x05: "none"},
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
			before: map[uint64]string{0x00: "cfa=r15+160 ra=r14", 0x14: "cfa=r15+160 ra=r14"},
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
	} {
		t.Run(test.name, func(t *testing.T) {
			code := memory.Block{Data: fixture.Hex(t, test.code)}
			function := flow.Analyze(test.cpu, code.From, 0, uint64(len(code.Data)))
			for pc, want := range test.before {
				if got := function.Before(pc).String(); got != want {
					t.Errorf("before %#x: got %s, want %s", pc, got, want)
				}
			}
			for pc, want := range test.inCall {
				if got := function.InCall(pc).String(); got != want {
					t.Errorf("in the call that returns to %#x: got %s, want %s", pc, got, want)
				}
			}
		})
	}
}
