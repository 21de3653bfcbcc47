package all_test

import (
	"debug/elf"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/arch/archtest"
	"corestack/internal/memory"
)

var (
	unsupported = all.Find(elf.EM_SH, memory.Layout{Order: memory.BigEndian, WordSize: 4})
	// spellers adds a dialect, and a CPU of which nothing is known.
	spellers = append(slices.Clone(all.Arches), all.Find(elf.EM_SPARC, unsupported.Layout).Dialect(elf.EM_SPARC), unsupported)
)

// keepsInStep checks what a listing relies on.
func keepsInStep(t *testing.T, cpu *arch.Arch, code []byte, addr uint64, mode arch.Mode) {
	got := cpu.Spell(code, addr, mode)
	if len(code) == 0 {
		return
	}
	isPrintable := !strings.ContainsFunc(got.Text, func(r rune) bool { return r < ' ' || r > '~' })
	switch {
	case got.Len == 0 || got.Len > uint64(len(code)):
		t.Fatalf("%s: %x has length %d", cpu.Name, code, got.Len)
	case got.Text == "" || !isPrintable || got.IsData != (got.Text[0] == '.'):
		t.Fatalf("%s: %x is spelled %+v", cpu.Name, code, got)
	case got.IsData && got.HasTarget:
		t.Fatalf("%s: the data %x has a target", cpu.Name, code)
	}
	if alone := cpu.Spell(code[:got.Len], addr, mode); !got.IsData && alone != got {
		t.Fatalf("%s: %x is %+v, but its own bytes alone are %+v", cpu.Name, code, got, alone)
	}
}

func TestAnyBytesAreSpelled(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, cpu := range spellers {
		for i := range 10_000 {
			code := make([]byte, i%(arch.MaxInstLen+1))
			_, _ = random.Read(code)
			keepsInStep(t, cpu, code, 0x1000, arch.Mode{InThumb: cpu.HasThumb() && i%2 == 0})
		}
	}
}

func TestCPUsWithoutSpellersShowBytes(t *testing.T) {
	vax := all.Find(elf.EM_VAX, memory.Layout{Order: memory.LittleEndian, WordSize: 4})
	for _, cpu := range []*arch.Arch{vax, unsupported} {
		archtest.Spell(t, cpu, []archtest.SpellCase{{Code: "d0", Rest: "5051", Text: ".byte 0xd0"}})
	}
}

func FuzzSpell(f *testing.F) {
	for _, seed := range []string{
		"\x91\xa2\x09\xca", // SPARC's fdivd
		"\xf2\x3c\x48\x00\x40\x00\x00\x00\xc9\x0f\xda\xa2\x21\x68\xc2\x35", // an extended constant of m68k
		"\x20\x30\x09\x27\x00\x10\x00\x00\x00\x20",                         // its longest kind of address
		"\x62\xf1\x7f\xc9\x6f\x0f",                                         // AVX-512
		"\xe7\x06\x00\xa0\x0d\x5c",                                         // a vector instruction of s390
		"\x07\x00\x10\x06\xf0\xfb\x80\x39",                                 // a prefixed one of POWER
	} {
		f.Add([]byte(seed), uint64(0x1000), uint8(0))
	}
	for _, code := range compiledCode(f) {
		f.Add(code, uint64(0x1000), uint8(0))
	}
	f.Fuzz(func(t *testing.T, code []byte, addr uint64, ifThen uint8) {
		for _, cpu := range spellers {
			keepsInStep(t, cpu, code, addr, arch.Mode{})
			if cpu.HasThumb() {
				keepsInStep(t, cpu, code, addr, arch.Mode{InThumb: true, IfThen: ifThen})
			}
		}
	})
}
