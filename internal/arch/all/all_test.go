package all_test

import (
	"math/rand/v2"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
)

func TestDecodersStayInBoundsOnAnyBytes(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	valid := func(reg arch.Reg) bool { return reg < arch.MaxRegs || reg == arch.NoReg }
	for _, cpu := range all.Arches {
		decoded := 0
		for i := range 30_000 {
			code := make([]byte, i%(arch.MaxInstLen+1))
			_, _ = random.Read(code)
			inst, ok := cpu.Decode(code, 0x1000)
			if !ok {
				continue
			}
			decoded++
			if inst.Len == 0 || inst.Len > uint64(len(code)) {
				t.Fatalf("%s: %x has length %d", cpu.Name, code, inst.Len)
			}
			for _, e := range inst.Effects {
				if !valid(e.Dst) || !valid(e.Src) || !valid(e.Other) {
					t.Fatalf("%s: %x has the effect %+v", cpu.Name, code, e)
				}
			}
		}
		if decoded < 100 {
			t.Errorf("%s decoded only %d", cpu.Name, decoded)
		}
	}
}
