package m68k_test

import (
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/m68k"
)

// The texts are objdump's, unless a test says otherwise.

func TestSpellAddresses(t *testing.T) {
	archtest.Spell(t, m68k.M68k, []archtest.SpellCase{
		{Code: "2008", Text: "movel %a0,%d0"},
		{Code: "2018", Text: "movel %a0@+,%d0"},
		{Code: "2020", Text: "movel %a0@-,%d0"},
		{Code: "2028 fff8", Text: "movel %a0@(-8),%d0"},
		{Code: "2030 0812", Text: "movel %a0@(12,%d0:l),%d0"},
		{Code: "2030 96f2", Text: "movel %a0@(fffffffffffffff2,%a1:w:8),%d0"},
		{Code: "2030 0170 0001 2345", Text: "movel %a0@(12345),%d0"},
		{Code: "2030 0db0 0001 2345", Text: "movel @(12345,%d0:l:4),%d0"},
		{Code: "2030 0922 0010 fff0", Text: "movel %a0@(10,%d0:l)@(fffffffffffffff0),%d0"},
		{Code: "2030 0927 0010 0000 0020", Text: "movel %a0@(10)@(20,%d0:l),%d0"},
		{Code: "2030 0161 0010", Text: "movel %a0@(10)@(0),%d0"},
		{Code: "2038 fff0", Text: "movel 0xfffffff0,%d0", Target: 0xfffffff0},
		{Code: "23c0 1234 5678", Text: "movel %d0,0x12345678", Target: 0x12345678},
		{Code: "203a 0010", Text: "movel %pc@(0x10012),%d0", Target: 0x10012},
		{Code: "0c3a 0001 0010", Text: "cmpib #1,%pc@(0x10014)", Target: 0x10014},
		{Code: "303b 0a06", Text: "movew %pc@(0x10008,%d0:l:2),%d0", Target: 0x10008},
		{Code: "4bfb 0170 0001 0000", Text: "lea %pc@(0x20002),%a5", Target: 0x20002},
		{Code: "203b 09b0 0000 1000", Text: "movel %zpc@(1000,%d0:l),%d0"},
		{Code: "203c ffff fff0", Text: "movel #-16,%d0"},
		{Code: "103c 00f0", Text: "moveb #-16,%d0"},
	})
}

func TestSpellIntegers(t *testing.T) {
	archtest.Spell(t, m68k.M68k, []archtest.SpellCase{
		{Code: "70ff", Text: "moveq #-1,%d0"},
		{Code: "5088", Text: "addql #8,%a0"},
		{Code: "5340", Text: "subqw #1,%d0"},
		{Code: "d1c0", Text: "addal %d0,%a0"},
		{Code: "9588", Text: "subxl %a0@-,%a2@-"},
		{Code: "0240 ff00", Text: "andiw #-256,%d0"},
		{Code: "b308", Text: "cmpmb %a0@+,%a1@+"},
		{Code: "48e7 3f3e", Text: "moveml %d2-%d7/%a2-%fp,%sp@-"},
		{Code: "4cdf 0183", Text: "moveml %sp@+,%d0-%d1/%d7-%a0"},
		{Code: "4c00 1802", Text: "mulsl %d0,%d1"},
		{Code: "4c00 1402", Text: "mulul %d0,%d2,%d1"},
		{Code: "4c40 1801", Text: "divsll %d0,%d1,%d1"},
		{Code: "4c40 1c02", Text: "divsl %d0,%d2,%d1"},
		{Code: "49c0", Text: "extbl %d0"},
		{Code: "e188", Text: "lsll #8,%d0"},
		{Code: "e2a1", Text: "asrl %d1,%d1"},
		{Code: "e7d0", Text: "rolw %a0@"},
		{Code: "e9c0 1123", Text: "bfextu %d0,4,%d3,%d1"},
		{Code: "efd0 1208", Text: "bfins %d1,%a0@,8,8"},
		{Code: "0efc 8081 90c2", Text: "cas2l %d1,%d2,%d2,%d3,%a0@,%a1@"},
		{Code: "4ad0", Text: "tas %a0@"},
		{Code: "c388", Text: "exg %d1,%a0"},
		{Code: "8148 0010", Text: "pack %a0@-,%a0@-,#16"},
		{Code: "42c0", Text: "movew %ccr,%d0"},
		{Code: "4808 ffff 0000", Text: "linkl %a0,#-65536"},
		{Code: "57c0", Text: "seq %d0"},
		{Code: "4e40", Text: "trap #0"},
		{Code: "f620 9000", Text: "move16 %a0@+,%a1@+"},
	})
}

func TestSpellBranches(t *testing.T) {
	archtest.Spell(t, m68k.M68k, []archtest.SpellCase{
		{Code: "60fe", Text: "bras 0x10000", Target: 0x10000},
		{Code: "6700 0100", Text: "beqw 0x10102", Target: 0x10102},
		{Code: "6eff ffff ff00", Text: "bgtl 0xff02", Target: 0xff02},
		{Code: "6110", Text: "bsrs 0x10012", Target: 0x10012},
		{Code: "61ff 0001 0000", Text: "bsrl 0x20002", Target: 0x20002},
		{Code: "4eb9 8000 1000", Text: "jsr 0x80001000", Target: 0x80001000},
		{Code: "51c8 fffc", Text: "dbf %d0,0xfffe", Target: 0xfffe},
		{Code: "f292 0010", Text: "fbgt 0x10012", Target: 0x10012},
		{Code: "f2c1 0000 0010", Text: "fbeql 0x10012", Target: 0x10012},
		{Code: "f248 0001 0010", Text: "fdbeq %d0,0x10014", Target: 0x10014},
	})
}

func TestSpellFloats(t *testing.T) {
	archtest.Spell(t, m68k.M68k, []archtest.SpellCase{
		{Code: "f200 0520", Text: "fdivx %fp1,%fp2"},
		{Code: "f210 54e6", Text: "fdaddd %a0@,%fp1"},
		{Code: "f200 4000", Text: "fmovel %d0,%fp0"},
		{Code: "f200 043a", Text: "ftstx %fp1"},
		{Code: "f210 48b2", Text: "fsincosx %a0@,%fp2,%fp1"},
		{Code: "f200 5c32", Text: "fmovecrx #50,%fp0"},
		{Code: "f227 7480", Text: "fmoved %fp1,%sp@-"},
		{Code: "f210 6c7f", Text: "fmovep %fp0,%a0@{#-1}"},
		{Code: "f227 e00c", Text: "fmovemx %fp2-%fp3,%sp@-"},
		{Code: "f21f d030", Text: "fmovemx %sp@+,%fp2-%fp3"},
		{Code: "f21f d830", Text: "fmovemx %sp@+,%d3"},
		{Code: "f200 b000", Text: "fmovel %fpcr,%d0"},
		{Code: "f210 bc00", Text: "fmoveml %fpiar/%fpsr/%fpcr,%a0@"},
		{Code: "f240 0001", Text: "fseq %d0"},
		{Code: "f280 0000", Text: "fnop"},
		{Code: "f23c 4400 3fc0 0000", Text: "fmoves #0e1.5,%fp0"},
		{Code: "f23c 4438 ff80 0000", Text: "fcmps #0e-inf,%fp0"},
		{Code: "f23c 5400 3fb9 9999 9999 999a", Text: "fmoved #0e0.1,%fp0"},
		{Code: "f23c 5438 54b2 49ad 2594 c37d", Text: "fcmpd #0e1e+100,%fp0"},
		{Code: "f23c 4800 4000 0000 c90f daa2 2168 c235", Text: "fmovex #0e3.14159,%fp0"},
		{Code: "f23c 4800 7fff 0000 ffff ffff ffff ffff", Text: "fmovex #0enan,%fp0"},
	})
}

// This is LDBL_MAX of float.h, which objdump shows as inf.
func TestExtendedConstantsKeepTheirRange(t *testing.T) {
	archtest.Spell(t, m68k.M68k, []archtest.SpellCase{
		{Code: "f23c 4800 7ffe 0000 ffff ffff ffff ffff", Text: "fmovex #0e1.18973e+4932,%fp0"},
	})
}

// The manual gives these no meaning.
func TestUnknownWordsAreData(t *testing.T) {
	archtest.Spell(t, m68k.M68k, []archtest.SpellCase{
		{Code: "a000", Text: ".short 0xa000"},               // line A
		{Code: "1008", Text: ".short 0x1008"},               // a byte from an address register
		{Code: "29c0", Text: ".short 0x29c0"},               // a move to an immediate
		{Code: "4e80", Text: ".short 0x4e80"},               // a call of a data register
		{Code: "f200", Rest: "0505", Text: ".short 0xf200"}, // no such operation
		{Code: "f200", Rest: "5480", Text: ".short 0xf200"}, // a double in a data register
		{Code: "2030", Rest: "0908", Text: ".short 0x2030"}, // a reserved form of index
	})
}
