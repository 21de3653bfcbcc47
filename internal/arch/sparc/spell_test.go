package sparc_test

import (
	"debug/elf"
	"testing"

	"corestack/internal/arch/archtest"
	"corestack/internal/arch/sparc"
)

// The texts are objdump's, unless a test says otherwise.

func TestSpellIntegers(t *testing.T) {
	archtest.Spell(t, sparc.V9, []archtest.SpellCase{
		{Code: "92022009", Text: "add %o0, 9, %o1"},
		{Code: "9202200a", Text: "add %o0, 0xa, %o1"},
		{Code: "9de3bf50", Text: "save %sp, -176, %sp"},
		{Code: "90602000", Text: "subc %g0, 0, %o0"},
		{Code: "033fffff", Text: "sethi %hi(0xfffffc00), %g1"},
		{Code: "03000000", Text: "sethi %hi(0), %g1"},
		{Code: "932a3028", Text: "sllx %o0, 0x28, %o1"},
		{Code: "953a0009", Text: "sra %o0, %o1, %o2"},
		{Code: "93700008", Text: "popc %o0, %o1"},
		{Code: "916737ff", Text: "movgu %xcc, -1, %o0"},
		{Code: "91639001", Text: "movule %fcc2, %g1, %o0"},
		{Code: "837a6c10", Text: "movrlz %o1, 0x10, %g1"},
		{Code: "af414000", Text: "rd %pc, %l7"},
		{Code: "81800000", Text: "wr %g0, %y"},
		{Code: "8d802004", Text: "wr %g0, 4, %fprs"},
		{Code: "8143e045", Text: "membar #Sync|#LoadStore|#LoadLoad"},
		{Code: "81580000", Text: "flushw"},
		{Code: "91d0206d", Text: "ta 0x6d"},
		{Code: "93d05008", Text: "tne %xcc, %g1 + %o0"},
		{Code: "95b202c9", Text: "umulxhi %o0, %o1, %o2"},
	})
}

func TestSpellSyntheticInstructions(t *testing.T) {
	archtest.Spell(t, sparc.V9, []archtest.SpellCase{
		{Code: "01000000", Text: "nop"},
		{Code: "90102000", Text: "clr %o0"},
		{Code: "90100000", Text: "mov %g0, %o0"},
		{Code: "90126000", Text: "mov %o1, %o0"},
		{Code: "90102014", Text: "mov 0x14, %o0"},
		{Code: "90022001", Text: "inc %o0"},
		{Code: "90026001", Text: "add %o1, 1, %o0"},
		{Code: "90222001", Text: "dec %o0"},
		{Code: "90a22001", Text: "deccc %o0"},
		{Code: "90200008", Text: "neg %o0"},
		{Code: "90200009", Text: "neg %o1, %o0"},
		{Code: "80a22000", Text: "cmp %o0, 0"},
		{Code: "808a2003", Text: "btst 3, %o0"},
		{Code: "808a0009", Text: "btst %o0, %o1"},
		{Code: "80920000", Text: "tst %o0"},
		{Code: "913a0000", Text: "signx %o0"},
		{Code: "93320000", Text: "clruw %o0, %o1"},
		{Code: "913a2000", Text: "sra %o0, 0, %o0"},
		{Code: "c0722008", Text: "clrx [ %o0 + 8 ]"},
		{Code: "81e80000", Text: "restore"},
		{Code: "91e82001", Text: "restore %g0, 1, %o0"},
		{Code: "81c7e008", Text: "ret"},
		{Code: "81c3e008", Text: "retl"},
		{Code: "81c3e00c", Text: "jmp %o7 + 0xc"},
		{Code: "d5e21109", Text: "casl [ %o0 ], %o1, %o2"},
	})
}

func TestSpellBranches(t *testing.T) {
	archtest.Spell(t, sparc.V9, []archtest.SpellCase{
		{Code: "7fffffc0", Text: "call 0xff00", Target: 0xff00},
		{Code: "30800002", Text: "b,a 0x10008", Target: 0x10008},
		{Code: "12bffffe", Text: "bne 0xfff8", Target: 0xfff8},
		{Code: "38600010", Text: "bgu,a,pn %xcc, 0x10040", Target: 0x10040},
		{Code: "024fffff", Text: "be %icc, 0xfffc", Target: 0xfffc},
		{Code: "1d800004", Text: "fbule 0x10010", Target: 0x10010},
		{Code: "13700004", Text: "fbe,pn %fcc3, 0x10010", Target: 0x10010},
		{Code: "0af22000", Text: "brnz,pn %o0, 0x8000", Target: 0x8000},
		{Code: "2eda0000", Text: "brgez,a %o0, 0x20000", Target: 0x20000},
		{Code: "12fa3fc5", Text: "cxbe %o0, 5, 0xfff8", Target: 0xfff8},
		{Code: "32ca0009", Text: "cwbne %o0, %o1, 0x10400", Target: 0x10400},
		{Code: "81cfe008", Text: "return %i7 + 8"},
	})
}

func TestSpellFloats(t *testing.T) {
	archtest.Spell(t, sparc.V9, []archtest.SpellCase{
		{Code: "91a209ca", Text: "fdivd %f8, %f10, %f8"},
		{Code: "8ba04823", Text: "fadds %f1, %f3, %f5"},
		{Code: "bba54979", Text: "fmulq %f52, %f56, %f60"},
		{Code: "87a04d23", Text: "fsmuld %f1, %f3, %f34"},
		{Code: "87a01a43", Text: "fdtoi %f34, %f3"},
		{Code: "87a01083", Text: "fxtos %f34, %f3"},
		{Code: "81a80ac2", Text: "fcmped %f0, %f2"},
		{Code: "83a84a23", Text: "fcmps %fcc1, %f1, %f3"},
		{Code: "93a8f042", Text: "fmovdl %xcc, %f2, %f40"},
		{Code: "87ab1821", Text: "fmovsuge %fcc3, %f1, %f3"},
		{Code: "81a854c8", Text: "fmovrdne %g1, %f8, %f0"},
		{Code: "8db80b42", Text: "fnmsubd %f0, %f2, %f36, %f6"},
		{Code: "83b00c00", Text: "fzerod %f32"},
		{Code: "87b04ea0", Text: "fsrc1s %f1, %f3"},
		{Code: "87b02308", Text: "movxtod %o0, %f34"},
		{Code: "91b00502", Text: "fpcmpgt16 %f0, %f2, %o0"},
		{Code: "81b01025", Text: "siam 5"},
		{Code: "c19a1e00", Text: "ldda [ %o0 ] #ASI_BLK_P, %f0"},
		{Code: "eb6a2040", Text: "prefetch [ %o0 + 0x40 ], #one_read_strong"},
	})
}

func TestPlainV8KeepsItsOwnNames(t *testing.T) {
	archtest.Spell(t, sparc.V8.Dialect(elf.EM_SPARC), []archtest.SpellCase{
		{Code: "92422000", Text: "addx %o0, 0, %o1"},
		{Code: "d41a0000", Text: "ldd [ %o0 ], %o2"},
		{Code: "00000008", Text: "unimp 0x8"},
		{Code: "81da0000", Text: "flush %o0"},
		{Code: "913a0000", Text: "sra %o0, %g0, %o0"},
		{Code: "91444000", Text: "rd %asr17, %o0"},
	})
}

func TestV8PlusHasTheNamesOfV9(t *testing.T) {
	archtest.Spell(t, sparc.V8.Dialect(elf.EM_SPARC32PLUS), []archtest.SpellCase{
		{Code: "92422000", Text: "addc %o0, 0, %o1"},
		{Code: "d41a0000", Text: "ldtw [ %o0 ], %o2"},
		{Code: "7fff8000", Text: "call 0xffff0000", Target: 0xffff0000},
	})
}

// objdump calls these unknown.
func TestUnknownWordsAreData(t *testing.T) {
	archtest.Spell(t, sparc.V9, []archtest.SpellCase{
		{Code: "80e80000", Text: ".long 0x80e80000"}, // an op3 that is not assigned
		{Code: "90020029", Text: ".long 0x90020029"}, // an add with a reserved bit set
		{Code: "81a04020", Text: ".long 0x81a04020"}, // an fmovs with a second source
		{Code: "c0600000", Text: ".long 0xc0600000"}, // no such load
		{Code: "ffffffff", Text: ".long 0xffffffff"}, // nothing at all
	})
}
