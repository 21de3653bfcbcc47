package lang_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/lang"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
	"corestack/tools/langtest"
)

func TestPartsAddUp(t *testing.T) {
	saying := func(part lang.Part) lang.Runtime {
		return lang.Runtime{PartOf: func(*report.Frame) lang.Part { return part }}
	}
	runtimes := lang.NewRuntimes(lang.Runtime{}, saying(lang.Part{PassesOn: true}), saying(lang.Part{IsStartup: true}))
	if got := runtimes.PartOf(&report.Frame{}); got != (lang.Part{IsLibrary: true, PassesOn: true, IsStartup: true}) {
		t.Errorf("with no lines: got %+v", got)
	}
	if runtimes.PartOf(&report.Frame{File: "raise.c"}).IsLibrary {
		t.Error("a function with lines of its own is a library's, only for passing a failure on")
	}
}

func TestTheFirstRuntimeWithAnAnswerGivesIt(t *testing.T) {
	answering := func(from uint64, message string) lang.Runtime {
		return lang.Runtime{
			Explain: func(f lang.Failure) (lang.Explanation, bool) {
				return lang.Explanation{Message: message}, uint64(f.Start) >= from
			},
			HandledSignal: func(_ *lang.Thread, i int) (core.Signal, bool) { return core.Signal{Address: from}, uint64(i) >= from },
			UnwindRow:     func(addr uint64) (*cfi.Row, bool) { return nil, addr >= from },
			FindSavedContext: func(uint64, *arch.Regs) (walk.SavedContext, error) {
				return walk.SavedContext{}, errors.New(message)
			},
		}
	}
	runtimes := lang.NewRuntimes(lang.Runtime{}, answering(20, "high"), answering(10, "low"))
	for at, want := range map[int]string{25: "high 20 high", 15: "low 10 low"} {
		signal, _ := runtimes.HandledSignal(nil, at)
		_, err := runtimes.FindSavedContext(uint64(at), nil)
		if got := fmt.Sprint(runtimes.Explain(lang.Failure{Start: at}).Message, " ", signal.Address, " ", err); got != want {
			t.Errorf("at %d: got %s, want %s", at, got, want)
		}
	}
	_, isHandled := runtimes.HandledSignal(nil, 5)
	_, isUnwound := runtimes.UnwindRow(5)
	if got := runtimes.Explain(lang.Failure{Start: 5, Kind: report.Assert}); isHandled || isUnwound || got != (lang.Explanation{Kind: report.Assert}) {
		t.Errorf("with no answer: got %t, %t and %+v", isHandled, isUnwound, got)
	}
}

func TestReadingAProcess(t *testing.T) {
	langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) {
		const unmapped, lastByte = 0x100, langtest.StackAt + langtest.StackSize - 1
		short, long, number := p.Text("ledger"), p.Text(strings.Repeat("x", 3000)), p.Page()
		p.PutInt(number, 4, 0xfffffffe)
		p.PutText(lastByte, "y")
		function := p.Program.Function("_ZN4bank4postEv")
		process := p.Open()
		got := []string{
			process.CString(short), process.Text(short, 3), process.CString(lastByte), process.Text(unmapped, 3), process.FunctionAt(function),
			fmt.Sprint(len(process.CString(long)), process.Int32At(number), process.Int32At(unmapped)),
		}
		if want := []string{"ledger", "led", "", "", "bank::post", "2049 -2 0"}; !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	})
}

func TestAThreadsFrames(t *testing.T) {
	p := langtest.New(t, "s390x")
	pc := p.Program.Function("post")
	p.Put(langtest.StackAt, 7, 5, 9)
	process := p.Open()
	activation := walk.Activation{SP: langtest.StackAt, CFA: langtest.StackAt + 16}
	activation.Regs.Set(6, 5)
	activation.Regs.Set(7, 3)
	physical := walk.Stack{Frames: slices.Repeat([]*walk.Frame{{PC: pc, Lookup: pc}}, 3), Activations: []walk.Activation{{}, activation}}
	names := symbolize.NewNames(process.Modules, false)
	names.Add(physical)
	stack := names.Stack(physical, 10)
	script := &report.Frame{Function: "max", ZOSFrame: report.ZOSFrame{Language: report.Python}}
	stack.Splice(symbolize.Insertion{Before: 1, Frames: []*report.Frame{{Function: "handle"}, script}})

	frames := lang.NewThread(stack).Frames
	got := fmt.Sprintln(len(frames), frames[1].Index, frames[1].Outer().Function, frames.IndexOf(lang.Named("handle")), frames.IndexOf(lang.EndsWith("x")), process.ValuesIn(frames))
	if want := "2 1 post 1 -1 [3 5 7]\n"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestPlainName(t *testing.T) {
	if got := lang.PlainName("__GI___assert_fail"); got != "assert_fail" || !lang.HasAnyPrefix(got, "x", "assert") {
		t.Errorf("got %s", got)
	}
}
