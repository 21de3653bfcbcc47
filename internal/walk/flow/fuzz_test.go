package flow_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/format/object"
	"corestack/internal/memory"
	"corestack/internal/walk/flow"
	"corestack/tools/fixture"
)

func FuzzAnalysis(f *testing.F) {
	for i, cpu := range all.Arches {
		if !cpu.CanAnalyze() || cpu.Name == "x32" {
			continue
		}
		file, err := object.Parse(fixture.Read(f, fixture.Path(string(cpu.Name), "chain")))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(i), i%2 == 0, file.Text(file.Entry).Data)
	}
	f.Fuzz(func(t *testing.T, choice uint8, stripped bool, code []byte) {
		cpu := all.Arches[int(choice)%len(all.Arches)]
		analyzer := flow.New(cpu, program{Block: memory.Block{Data: code}, stripped: stripped})
		analyzer.Budget = 20_000
		for pc := uint64(0); pc < uint64(len(code)); pc += max(cpu.CodeAlign, uint64(len(code))/64*4) {
			mode := arch.Mode{InThumb: cpu.HasThumb() && choice >= 128}
			analyzer.Reaches(0, pc)
			for _, frame := range []*flow.Frame{analyzer.Before(pc, mode), analyzer.InCall(arch.CodePointer(pc, mode.InThumb))} {
				if frame != nil && frame.Row.CFA.Source >= arch.MaxRegs {
					t.Fatalf("the row at %#x is %v", pc, frame.Row)
				}
			}
		}
	})
}
