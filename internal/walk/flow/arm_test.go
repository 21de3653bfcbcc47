package flow_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/arm"
	"corestack/internal/memory"
	"corestack/internal/walk/flow"
	"corestack/tools/fixture"
)

// stop is where a thread was stopped, and in which mode.
type stop struct {
	pc   uint64
	mode arch.Mode
}

func TestRowsOnArm(t *testing.T) {
	const zero arch.Flags = 4
	for _, test := range []struct {
		name, code string
		stripped   bool
		before     map[stop]string
		// inCall is by code pointers, which are odd in Thumb.
		inCall map[uint64]string
	}{
		{
			name: "an epilogue in an IT block counts only where its condition holds",
			code: `10b5     # 00 push {r4, lr}
				82b0     # 02 sub sp, #8
				0028     # 04 cmp r0, #0
				04bf     # 06 itt eq
				02b0     # 08 addeq sp, #8
				10bd     # 0a popeq {r4, pc}
				8847     # 0c blx r1
				02b0     # 0e add sp, #8
				10bd     # 10 pop {r4, pc}`,
			before: map[stop]string{
				{pc: 0x0a, mode: arch.Mode{InThumb: true, IfThen: 0x08, Flags: zero}}: "cfa=r13+8 ra=[cfa-4] r4=[cfa-8]",
				{pc: 0x0a, mode: arch.Mode{InThumb: true, IfThen: 0x08}}:              "cfa=r13+16 ra=[cfa-4] r4=[cfa-8]",
			},
			inCall: map[uint64]string{0x0f: "cfa=r13+16 ra=[cfa-4] r4=[cfa-8]"},
		},
		{
			name: "a conditional tail call in A32",
			code: `10402de9 # 00 push {r4, lr}
				000050e3 # 04 cmp r0, #0
				1040bd18 # 08 popne {r4, lr}
				0100a013 # 0c movne r0, #1
				12ff2f11 # 10 bxne r2
				31ff2fe1 # 14 blx r1
				1080bde8 # 18 pop {r4, pc}`,
			before: map[stop]string{
				{pc: 0x10}:                               "cfa=r13 ra=r14",
				{pc: 0x10, mode: arch.Mode{Flags: zero}}: "cfa=r13+8 ra=[cfa-4] r4=[cfa-8]",
			},
			inCall: map[uint64]string{0x18: "cfa=r13+8 ra=[cfa-4] r4=[cfa-8]"},
		},
		{
			name: "alloca on one path, with r7 at the bottom of the frame", stripped: true,
			code: `80b5     # 00 push {r7, lr}
				82b0     # 02 sub sp, #8
				00af     # 04 add r7, sp, #0
				00b1     # 06 cbz r0, 0a
				84b0     # 08 sub sp, #16
				8847     # 0a blx r1
				0837     # 0c adds r7, #8
				bd46     # 0e mov sp, r7
				80bd     # 10 pop {r7, pc}`,
			inCall: map[uint64]string{0x0d: "cfa=r7+16 ra=[cfa-4] r7=[cfa-8]"},
		},
		{
			name: "a constant after a call that never returns looks like a push and a branch", stripped: true,
			code: `10b5     # 00 push {r4, lr}
				08b1     # 02 cbz r0, 08
				8847     # 04 blx r1
				10bd     # 06 pop {r4, pc}
				0048     # 08 ldr r0, [pc, #0]
				9047     # 0a blx r2
				01b4f9e7 # 0c .word 0xe7f9b401`,
			inCall: map[uint64]string{0x07: "cfa=r13+8 ra=[cfa-4] r4=[cfa-8]", 0x0d: "cfa=r13+8 ra=[cfa-4] r4=[cfa-8]"},
		},
		{
			name: "a table branch, in a function that never returns and does not save r4", stripped: true,
			code: `08b5     # 00 push {r3, lr}
				0024     # 02 movs r4, #0
				dfe800f0 # 04 tbb [pc, r0]
				0104     # 08 .short 0x0401
				82b0     # 0a sub sp, #8
				8847     # 0c blx r1
				00de     # 0e udf #0
				9047     # 10 blx r2
				00de     # 12 udf #0`,
			inCall: map[uint64]string{0x0f: "cfa=r13+16 ra=[cfa-4] r4=undefined", 0x13: "cfa=r13+8 ra=[cfa-4] r4=undefined"},
		},
		{
			name: "Thumb calls A32, and a veneer leads there too", stripped: true,
			code: `08b5     # 00 push {r3, lr}
				00f006e8 # 02 blx 10
				00f001f8 # 06 bl 0c
				08bd     # 0a pop {r3, pc}
				7847     # 0c bx pc
				00bf     # 0e nop
				70402de9 # 10 push {r4, r5, r6, lr}
				31ff2fe1 # 14 blx r1
				7080bde8 # 18 pop {r4, r5, r6, pc}`,
			before: map[stop]string{{pc: 0x0c, mode: arch.Mode{InThumb: true}}: "cfa=r13 ra=r14"},
			inCall: map[uint64]string{0x07: "cfa=r13+8 ra=[cfa-4]", 0x18: "cfa=r13+16 ra=[cfa-4] r4=[cfa-16] r5=[cfa-12] r6=[cfa-8]"},
		},
		{
			name: "clang saves nothing before abort, which does not make this the outermost frame", stripped: true,
			code: `00b9     # 00 cbnz r0, 04
				7047     # 02 bx lr
				00f000f8 # 04 bl 08
				00de     # 08 udf #0`,
			inCall: map[uint64]string{0x09: "none"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			analyzer := flow.New(arm.ARM, program{Block: memory.Block{Data: fixture.Hex(t, test.code)}, stripped: test.stripped})
			for at, want := range test.before {
				if got := spelled(analyzer.Before(at.pc, at.mode)); got != want {
					t.Errorf("before %+v: got %s, want %s", at, got, want)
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
