package ppc_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/archtest"
	"corestack/internal/arch/ppc"
)

// The tables are gcc's and glibc's.
func TestTracebackTablesAreData(t *testing.T) {
	const prologue = " 7c0802a6 f8010010"
	end := func(name, then string, size uint64) archtest.DecodeCase {
		return archtest.DecodeCase{Asm: name, Code: "00000000", Then: then, Flow: arch.Halt, Padding: true, TableSize: size}
	}
	archtest.Decode(t, ppc.PPC64, []archtest.DecodeCase{
		end("short", "00000001 80010000"+prologue, 8),
		end("of C++ at -O0", "00090000 80010001"+prologue, 8),
		end("with the name _start", "000c2040 00000000 00000028 00065f73 74617274"+prologue, 20),
		end("with a parameter and alloca", "00002061 80010101 00000000 0000004c 00046c65 61661f00"+prologue, 24),
		end("one word of padding", prologue, 0),
		end("two words of padding", "00000000"+prologue, 0),
		end("the lazy resolver's offset", "0001f170 7d8802a6 429f0005", 0),
	})
}

// The stubs are GNU ld's and mold's.
func TestStubsThatLoadADescriptor(t *testing.T) {
	const got, toc = 0x1ff00, 0x27f00
	for _, c := range []struct {
		name, code string
		want       arch.Stub
	}{
		{name: "near", code: "f8410028 e9828130 7d8903a6 e8428138 4e800420", want: arch.Stub{Slot: toc - 0x7ed0, Size: 20}},
		{name: "far", code: "f8410028 3d620001 e98b8130 7d8903a6 e84b8138 e96b8140 4e800420", want: arch.Stub{Slot: toc + 0x8130, Size: 28}},
		{name: "thread-safe", code: "f8410028 e9828ea8 7d8903a6 e8428eb0 28220000 4ce20420 481856e4", want: arch.Stub{Slot: toc - 0x7158, Size: 28}},
		{name: "mold's", code: "f8410028 3d820001 398c8100 e84c0008 e98c0000 7d8903a6 4e800420", want: arch.Stub{Slot: toc + 0x8100, Size: 28}},
		{name: "a call through a variable", code: "e9228130 e9490000 7d4903a6 e8490008 4e800420"},
	} {
		if stub, _ := ppc.PPC64.DecodeStub(archtest.Bytes(t, c.code), 0, arch.StubBases{GOT: got}); stub != c.want {
			t.Errorf("%s: got %#x, want %#x", c.name, stub, c.want)
		}
	}
}

func TestLoadsFromADescriptorBeforeACall(t *testing.T) {
	// ld r10,0(r9); ld r11,16(r9); mtctr r10; ld r2,8(r9); bctrl
	const call = "e9490000 e9690010 7d4903a6 e8490008 4e800421"
	for _, c := range []struct {
		name, code string
		want       bool
	}{
		{name: "the code's address", code: call, want: true},
		{name: "the static chain first", code: "e9690010 e9490000 7d4903a6 e8490008 4e800421", want: true},
		{name: "ld r9,0(r9), from a virtual table", code: "e9290000 " + call},
		{name: "ld r3,0(r4), of an argument", code: "e8640000 " + call},
		{name: "a call of ELFv2", code: "e9890000 7d8903a6 4e800421"},
	} {
		if op, _ := ppc.PPC64.Describe(archtest.Bytes(t, c.code), 0); op.ReadsDescriptor != c.want {
			t.Errorf("%s: got %t", c.name, op.ReadsDescriptor)
		}
	}
}

func TestInvalidFormsAreData(t *testing.T) {
	for asm, code := range map[string]string{"lwzu r0,0(0)": "84000000", "lwzu r3,8(r3)": "84630008", "lq r31,0(r1)": "e3e10000"} {
		if got := ppc.PPC64.Spell(archtest.Bytes(t, code), 0, arch.Mode{}); !got.IsData {
			t.Errorf("%s is spelled %q", asm, got.Text)
		}
	}
}
