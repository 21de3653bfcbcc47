package all_test

import (
	"math/rand/v2"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
)

// staysInBounds gives code to all of a CPU's decoders, and reports whether it starts with an instruction.
func staysInBounds(t *testing.T, cpu *arch.Arch, code []byte, pc uint64) bool {
	check := func(regs ...arch.Reg) {
		for _, reg := range regs {
			if reg >= arch.MaxRegs && reg != arch.NoReg {
				t.Fatalf("%s: %x uses register %d", cpu.Name, code, reg)
			}
		}
	}
	checkLength := func(length uint64, ok bool) {
		if ok && (length == 0 || length > uint64(len(code))) {
			t.Fatalf("%s: %x has length %d", cpu.Name, code, length)
		}
	}
	inst, ok := cpu.Decode(code, pc)
	if checkLength(inst.Len, ok); !ok {
		inst.Effects = nil
	}
	for _, part := range inst.Parts {
		inst.Effects = append(inst.Effects, part.Effects...)
	}
	for _, e := range inst.Effects {
		check(e.Dst, e.Src, e.Other)
	}
	if cpu.CanAnalyze() && len(code) > 0 {
		cpu.FarTransfer(code, pc)
	}
	operation, _ := cpu.Operation(code, cpu.CodeAddress(pc), arch.Mode{InThumb: cpu.IsThumb(pc)})
	for _, operand := range operation.Operands {
		check(operand.Base, operand.Index)
	}
	return ok
}

func TestDecodersStayInBoundsOnAnyBytes(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, cpu := range all.Arches {
		decoded := 0
		for i := range 30_000 {
			code := make([]byte, i%(arch.MaxInstLen+1))
			if _, _ = random.Read(code); staysInBounds(t, cpu, code, 0x1000+uint64(i%2)) {
				decoded++
			}
		}
		if decoded < 100 {
			t.Errorf("%s decoded only %d", cpu.Name, decoded)
		}
	}
}

func FuzzDecoders(f *testing.F) {
	f.Add([]byte("\x4e\xfb\x08\x02\x00\x04\x00\x06"), uint64(0x1000))
	f.Add([]byte("\x48\x89\xe5\x53\x48\x29\xc4"), uint64(0x1001))
	f.Fuzz(func(t *testing.T, code []byte, pc uint64) {
		for _, cpu := range all.Arches {
			staysInBounds(t, cpu, code, pc)
		}
	})
}
