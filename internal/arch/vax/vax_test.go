package vax_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/vax"
)

// The bytes follow the VAX Architecture Reference Manual. CALLG is fa and CALLS is fb, and two operands
// follow: the arguments or their count, and the routine. An operand starts with a byte that has its mode
// in the high half and its register in the low one:
//
//	0-3 a short literal   4 indexed, before another operand   5 register   6 register deferred
//	8 autoincrement, or with the pc an immediate   9 the same deferred, or with the pc an absolute address
//	a, c, e a displacement of 1, 2 or 4 bytes   b, d, f the same deferred
//
// A displacement from the pc, register f, counts from its own end.

func TestDecodeCalls(t *testing.T) {
	archtest.Decode(t, vax.VAX, []archtest.DecodeCase{
		{Asm: "calls $2, b^.+0x20", Code: "fb 02 af1c", Flow: arch.Call, Target: 0x10020},
		{Asm: "calls $2, w^.-0x200", Code: "fb 02 cffbfd", Flow: arch.Call, Target: 0xfe00},
		{Asm: "calls $2, l^.+0x20000", Code: "fb 02 eff9ff0100", Flow: arch.Call, Target: 0x30000},
		{Asm: "calls $0, *$0x12340", Code: "fb 00 9f40230100", Flow: arch.Call, Target: 0x12340},
		{Asm: "calls $100, b^.+0x20", Code: "fb 8f64000000 af18", Flow: arch.Call, Target: 0x10020},
		{Asm: "calls r1, b^.+0x20", Code: "fb 51 af1c", Flow: arch.Call, Target: 0x10020},
		{Asm: "callg (ap), b^.+0x20", Code: "fa 6c af1c", Flow: arch.Call, Target: 0x10020},
		{Asm: "callg 8(fp), b^.+0x20", Code: "fa ad08 af1b", Flow: arch.Call, Target: 0x10020},

		{Asm: "calls $1, (r0)", Code: "fb 01 60", Flow: arch.Call},
		{Asm: "calls $1, 8(r6)", Code: "fb 01 a608", Flow: arch.Call},
		{Asm: "calls $1, *-4(fp)", Code: "fb 01 bdfc", Flow: arch.Call},
		{Asm: "calls $1, *l^.+0x20000", Code: "fb 01 fff9ff0100", Flow: arch.Call},
		{Asm: "calls $1, b^.+0x20[r2]", Code: "fb 01 42af1b", Flow: arch.Call},
		{Asm: "calls $1, *$0x12340[r2]", Code: "fb 01 429f40230100", Flow: arch.Call},
	})
}

// Only CALLS and CALLG build a frame, so no other instruction may pass for a call.
func TestDecodeRefusesAllElse(t *testing.T) {
	archtest.Decode(t, vax.VAX, []archtest.DecodeCase{
		{Asm: "jsb (r0)", Code: "16 60", Refused: true},
		{Asm: "bsbb .+0x20", Code: "10 1e", Refused: true},
		{Asm: "brw .+0x200", Code: "31 fd01", Refused: true},
		{Asm: "ret", Code: "04", Refused: true},
		{Asm: "halt", Code: "00", Refused: true},
	})
}
