package all_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/format/object"
	"corestack/internal/memory"
	"corestack/tools/fixture"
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

// compiledCode returns the code of one test program for each instruction set, in pieces as long as a stub.
func compiledCode(t testing.TB) (pieces [][]byte) {
	programs, _ := filepath.Glob(fixture.Path("*", "chain")) // the pattern is well formed
	for _, path := range append(programs, fixture.Path("arm", "thumb")) {
		file, err := object.Parse(fixture.Read(t, path))
		if err != nil {
			t.Fatal(err)
		}
		pieces = slices.AppendSeq(pieces, slices.Chunk(file.Text(file.EntryCode()).Data, arch.MaxStubSize))
	}
	return pieces
}

// readsSequences gives code to the decoders that read more than one instruction.
func readsSequences(t *testing.T, cpu *arch.Arch, code memory.Block) {
	if cpu.DecodeStub != nil {
		stub, ok := cpu.DecodeStub(code.Data, code.Start, arch.StubBases{PLTGOT: 0x2000, GOT: 0x3000, SymbolSlots: 0x4000})
		if ok && (stub.Size == 0 || stub.Size > arch.MaxStubSize) {
			t.Fatalf("%s: %x is the stub %+v", cpu.Name, code.Data, stub)
		}
	}
	if cpu.NewGOTReader != nil {
		read := cpu.NewGOTReader(code)
		for at := uint64(0); at < uint64(len(code.Data)); at += cpu.CodeAlign {
			read(code.Start + at)
		}
	}
	if cpu.DescribeTarget != nil {
		cpu.DescribeTarget(code.Start, &arch.Regs{}, code.From)
	}
	cpu.CallBefore(code.Start+uint64(len(code.Data)), code.From)
	cpu.InstructionAtFault(code.Start, code.From)
}

func FuzzDecoders(f *testing.F) {
	for i, code := range compiledCode(f) {
		f.Add(code, uint64(0x1000+i%2)) // an odd pc is in Thumb
	}
	f.Add([]byte("\x4e\xfb\x08\x02\x00\x04\x00\x06"), uint64(0x1000))
	f.Add([]byte("\x48\x89\xe5\x53\x48\x29\xc4"), uint64(0x1001))
	f.Fuzz(func(t *testing.T, code []byte, pc uint64) {
		for _, cpu := range all.Arches {
			staysInBounds(t, cpu, code, pc)
			readsSequences(t, cpu, memory.Block{Start: pc, Data: code})
		}
	})
}
