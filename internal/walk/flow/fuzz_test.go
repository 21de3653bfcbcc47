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
	codeOf := func(cpu *arch.Arch, name string) []byte {
		file, err := object.Parse(fixture.Read(f, fixture.Path(string(cpu.Name), name)))
		if err != nil {
			f.Fatal(err)
		}
		return file.Text(file.EntryCode()).Data
	}
	for i, cpu := range all.Arches {
		if !cpu.CanAnalyze() || cpu.Name == "x32" {
			continue
		}
		f.Add(uint8(i), false, false, codeOf(cpu, "chain"))
		f.Add(uint8(i), true, false, codeOf(cpu, "orders"))
		if cpu.HasThumb() {
			f.Add(uint8(i), false, true, codeOf(cpu, "thumb"))
			f.Add(uint8(i), true, true, codeOf(cpu, "exidx"))
		}
	}
	f.Fuzz(func(t *testing.T, choice uint8, stripped, inThumb bool, code []byte) {
		cpu := all.Arches[int(choice)%len(all.Arches)]
		mode := arch.Mode{InThumb: cpu.HasThumb() && inThumb}
		analyzer := flow.New(cpu, program{Block: memory.Block{Data: code}, stripped: stripped})
		analyzer.Budget = 20_000
		for pc := uint64(0); pc < uint64(len(code)); pc += max(cpu.CodeAlign, uint64(len(code))/64*4) {
			analyzer.Reaches(0, pc)
			for _, frame := range []*flow.Frame{analyzer.Before(pc, mode), analyzer.InCall(arch.CodePointer(pc, mode.InThumb))} {
				if frame != nil && frame.Row.CFA.Source >= arch.MaxRegs {
					t.Fatalf("the row at %#x is %v", pc, frame.Row)
				}
			}
		}
	})
}
