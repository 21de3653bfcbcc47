package all_test

import (
	"slices"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/tools/fixture"
)

// The stubs are from GNU ld and mold, and their slots are those that readelf lists.
func TestStubsLeadToTheirSlots(t *testing.T) {
	for _, c := range []struct {
		cpu            arch.Name
		code           string
		pc, slot, size uint64
		bases          arch.StubBases
	}{
		{cpu: "x86-64", code: "ff25c22f0000 6801000000 e9d0ffffff", pc: 0x1040, slot: 0x4008, size: 16},
		{cpu: "x86-64", code: "f30f1efa 41bb00000000 ff2598230000", pc: 0x15b0, slot: 0x3958, size: 16},
		{cpu: "i386", code: "ffa314000000 6810000000 e9c0ffffff", pc: 0x1050, slot: 0x4008, size: 16, bases: arch.StubBases{PLTGOT: 0x3ff4}},
		{cpu: "s390x", code: "c01000000cd8 e31010000004 07f1 0d10", pc: 0x668, slot: 0x2018, size: 32},
		{cpu: "s390", code: "5810c018 07f1 000000000000 0d10 5810", pc: 0x4d0, slot: 0x2018, size: 32, bases: arch.StubBases{PLTGOT: 0x2000}},
		{cpu: "m68k", code: "4efb0171 00003c5a", pc: 0x800003bc, slot: 0x80004018, size: 20},
		{cpu: "sparc64", code: "03000100 306fffc7", pc: 0x200200, slot: 0x200200, size: 32},
		{cpu: "aarch64", code: "5f2403d5 10010090 110a40f9 10420091 9f2103d5 20021fd6", pc: 0x400610, slot: 0x420010, size: 24},
		{cpu: "riscv64", code: "172e0000 033e8ea3 67030e00 13000000", pc: 0x5f0, slot: 0x2028, size: 16},
		{cpu: "ppc", code: "3d601002 816b000c 7d6903a6 4e800420", pc: 0x100004b0, slot: 0x1002000c, size: 16},
		{cpu: "mipsel", code: "41000f3c 1409f98d 08002003 1409f825", pc: 0x4008f0, slot: 0x410914, size: 16},
		{cpu: "mipsel", code: "1080998f 2578e003 09f82003 0d001824", pc: 0x9b0, slot: 0x10ab4, size: 16, bases: arch.StubBases{SymbolSlots: 0x10a80}},
		{cpu: "arm", code: "00c68fe2 01ca8ce2 f4fbbce5", pc: 0x420, slot: 0x201c, size: 12},
	} {
		cpu := all.Arches[slices.IndexFunc(all.Arches, func(cpu *arch.Arch) bool { return cpu.Name == c.cpu })]
		code := fixture.Hex(t, c.code)
		if got, ok := cpu.DecodeStub(code, c.pc, c.bases); !ok || got != (arch.Stub{Slot: c.slot, Size: c.size}) {
			t.Errorf("%s: got %#x, %t", c.cpu, got, ok)
		}
		// A file may end in the middle of a stub.
		for length := range code {
			if got, ok := cpu.DecodeStub(code[:length], c.pc, c.bases); ok && got.Slot != c.slot {
				t.Errorf("%s: %d bytes give %#x", c.cpu, length, got)
			}
		}
	}
}
