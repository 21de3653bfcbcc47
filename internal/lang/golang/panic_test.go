package golang_test

import (
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/lang/golang"
	"corestack/internal/report"
	"corestack/tools/langtest"
)

// Words of a g, and the kinds of type, as runtime2.go and abi/type.go have them.
const (
	gPanic, gThread, gSavedSP, gSavedPC, gSavedLink = 4, 6, 7, 8, 11
	kindInt, kindFloat, kindString                  = 2, 14, 24
)

// goroutine returns a g that owns the stack, and is panicking with a value of this kind.
func goroutine(p *langtest.Process, kind byte, hasOldRecord bool, value ...uint64) uint64 {
	typeRecord := p.Program.Constant(strings.Repeat("\x00", 2*p.CPU.WordSize+7) + string([]byte{kind}))
	fields := []uint64{typeRecord, p.Record(value...)}
	if hasOldRecord {
		fields = slices.Insert(fields, 0, langtest.StackAt)
	}
	record := uint64(langtest.StackAt + 2*langtest.FrameSize + 0x40) // in the frame of gopanic
	p.Put(record, fields...)
	g := p.Record(langtest.StackAt, langtest.StackAt+langtest.StackSize)
	p.Put(p.Word(g, gPanic), record)
	return g
}

func panicking(g uint64) []langtest.Frame {
	return []langtest.Frame{{Symbol: "runtime.raise"}, {Symbol: "runtime.fatalpanic"}, {Symbol: "runtime.gopanic", Words: []uint64{g}}}
}

func TestPanicValues(t *testing.T) {
	for _, hasOldRecord := range []bool{false, true} {
		langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) {
			for _, test := range []struct {
				kind  byte
				value []uint64
				want  string
			}{
				{kind: kindString, value: []uint64{p.Text("closed books"), 6}, want: "closed"},
				{kind: kindInt, value: []uint64{p.CPU.WordMask() - 6}, want: "-7"},
				{kind: kindFloat, value: []uint64{1}},
			} {
				frames := append(panicking(goroutine(p, test.kind, hasOldRecord, test.value...)), langtest.Frames("main.audit", "runtime.main", "runtime.goexit")...)
				p.Abort(frames...).Expect(t, report.Panic, test.want, "main.audit")
			}
		})
	}
}

func TestFatalErrors(t *testing.T) {
	for message, kind := range map[string]report.Kind{"concurrent map writes": report.Panic, "stack overflow": report.StackOverflow} {
		langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) {
			// A closure may capture a pointer before the string.
			for _, captured := range [][]uint64{nil, {0}, {p.Page()}} {
				closure := slices.Concat([]uint64{0, p.Program.Function("runtime.throw.func1")}, captured, []uint64{p.Program.Constant(message), uint64(len(message))})
				p.Abort(langtest.Frame{Symbol: "runtime.raise"}, langtest.Frame{Symbol: "runtime.throw", Words: closure}, langtest.Frame{Symbol: "main.audit"}).
					Expect(t, kind, message, "main.audit")
			}
		})
	}
}

func TestAFaultThatBecameAPanic(t *testing.T) {
	const sigpc, segv, address = 30, 11, 0x18
	langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) {
		g := goroutine(p, kindString, false, p.Text("nil pointer"), 11)
		// sig lies before the three words of writebuf, and those before the code, the address and the pc.
		p.PutInt(p.Word(g, sigpc-6), 4, segv)
		p.Put(p.Word(g, sigpc-2), 1, address, p.Program.Function("main.balance"))
		got := p.Abort(append(panicking(g), langtest.Frame{Symbol: "runtime.sigpanic"}, langtest.Frame{Symbol: "main.balance", Interrupted: true})...)
		got.Expect(t, report.NullDereference, "nil pointer", "main.balance")
		if got.Original == nil || got.Original.Signal != arch.SIGSEGV || *got.Original.Address != address {
			t.Errorf("the original fault is %+v", got.Original)
		}
	})
}

func TestTheWayBackToTheGoroutine(t *testing.T) {
	const gRegister, sp = 13, langtest.StackAt + 0x200
	for _, test := range []struct {
		function      string
		linkAt        int
		isPlaceholder bool
	}{
		{function: "main.recurse", linkAt: gSavedLink},
		{function: "runtime.systemstack_switch", linkAt: gSavedLink + 1, isPlaceholder: true},
	} {
		p := langtest.New(t, "s390x")
		pc, link := p.Program.Function(test.function), p.Program.Function("main.main")
		system, idle, running := p.Page(), p.Page(), p.Record(langtest.StackAt, langtest.StackAt+langtest.StackSize)
		thread := p.Record(system, idle, running)
		for _, g := range []uint64{system, idle, running} {
			p.Put(p.Word(g, gThread), thread)
		}
		p.Put(p.Word(system, gSavedPC), link)
		p.Put(p.Word(running, gSavedSP), sp, pc)
		p.Put(p.Word(running, test.linkAt), link)

		var regs arch.Regs
		regs.Set(gRegister, system)
		find := golang.New(p.Open()).FindSavedContext
		got, err := find(0, &regs)
		if err != nil || got.PC != pc || got.Regs.Value[p.CPU.SP] != sp || got.Regs.Value[p.CPU.Link] != link || got.IsPlaceholder != test.isPlaceholder {
			t.Errorf("%s: got %+v, %v", test.function, got, err)
		}
		p.Put(p.Word(running, gSavedSP), langtest.StackAt-8)
		if _, err := find(0, &regs); err == nil {
			t.Error("a stack pointer outside the goroutine's stack is taken")
		}
	}
}

func TestWhoIsBlamed(t *testing.T) {
	for stack, want := range map[string]string{
		"log.Panicf main.find main.main":                                       "main.find",
		"slices.Sort[example.com/a.T] main.find":                               "main.find",
		"runtime.link/api.Call main.find":                                      "runtime.link/api.Call",
		"shop/log.Fail main.find":                                              "shop/log.Fail",
		"net/http.(*conn).serve runtime.goexit":                                "net/http.(*conn).serve",
		"testing.tRunner.func1 runtime.gopanic runtime.goPanicIndex shop.pick": "shop.pick",
		"main.guard.func1 runtime.gopanic shop.pick":                           "shop.pick",
		"runtime.goPanicIndex main.guard.func1 runtime.gopanic shop.pick":      "main.guard.func1",
		"a.a a.b a.c a.d a.e a.f a.g a.h a.restart runtime.gopanic shop.pick":  "a.a",
	} {
		frames := langtest.Frames(strings.Fields("runtime.raise runtime.fatalpanic runtime.gopanic " + stack)...)
		langtest.New(t, "s390x").Abort(frames...).Expect(t, report.Panic, "", want)
	}
}
