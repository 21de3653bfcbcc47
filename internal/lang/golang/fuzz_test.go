package golang_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/lang/golang"
	"corestack/tools/langtest"
)

// FuzzPanic damages a goroutine that is panicking after a fault, its thread, and the panic's value.
func FuzzPanic(f *testing.F) {
	for cpu := range uint8(len(langtest.CPUs)) {
		f.Add(cpu, uint8(kindString), false, []byte{})
		f.Add(cpu, uint8(kindInt), true, []byte{0, 56, 3, 0})
	}
	f.Fuzz(func(t *testing.T, cpu, kind uint8, hasOldRecord bool, edits []byte) {
		p := langtest.New(t, langtest.CPUs[int(cpu)%len(langtest.CPUs)])
		text := p.Text("closed books")
		g := goroutine(p, kind, hasOldRecord, text, 6)
		system := p.Page()
		thread := p.Record(system, p.Page(), g)
		p.Put(p.Word(system, gThread), thread)
		p.Put(p.Word(g, gThread), thread)
		p.Put(p.Word(g, gSavedSP), langtest.StackAt+langtest.FrameSize, p.Program.Function("main.balance"))
		const pageSize = 4096
		value := text + pageSize // the page that goroutine took first
		p.Damage([]uint64{g, system, thread, text, value, langtest.StackAt + 2*langtest.FrameSize}, edits)

		got := p.Abort(append(panicking(g), langtest.Frame{Symbol: "runtime.sigpanic"}, langtest.Frame{Symbol: "main.balance", Interrupted: true})...)
		if got.Blamed != "main.balance" {
			t.Errorf("%q is blamed for %+v", got.Blamed, got.Crash)
		}

		const lastRegister = 15 // any of them may be the one that holds the g
		var regs arch.Regs
		for reg := range arch.Span(0, lastRegister).All {
			regs.Set(reg, system)
		}
		if saved, err := golang.New(p.Open()).FindSavedContext(0, &regs); err == nil && saved.PC == 0 {
			t.Error("the stack goes on at no pc")
		}
	})
}
