package cxx_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/lang"
	"corestack/internal/lang/cxx"
	"corestack/internal/report"
	"corestack/tools/langtest"
)

const (
	gnuClass, llvmClass = 0x474e5543432b2b00, 0x434c4e47432b2b00
	runtimeErrorWhat    = "_ZNKSt13runtime_error4whatEv"
)

// layouts are from sizeof and offsetof in libstdc++'s unwind-cxx.h: where the unwinder's header lies
// in __cxa_exception, the size of that, and how far the count of references lies before it.
var layouts = map[arch.Name]struct{ unwinderAt, size, countBefore uint64 }{
	"x86-64": {unwinderAt: 80, size: 112, countBefore: 16},
	"s390x":  {unwinderAt: 80, size: 112, countBefore: 8},
	"m68k":   {unwinderAt: 44, size: 64, countBefore: 4},
	"arm":    {unwinderAt: 32, size: 120, countBefore: 8},
}

func forEachCPU(t *testing.T, test func(*testing.T, *langtest.Process)) {
	for cpu := range layouts {
		t.Run(string(cpu), func(t *testing.T) { test(t, langtest.New(t, cpu)) })
	}
}

type thrown struct{ header, unwinder, object, typeInfo uint64 }

// throw makes an exception that one handler has caught. Its type derives from std::exception, and what is the symbol of that method.
func throw(p *langtest.Process, class uint64, mangledType, what string) thrown {
	const blockSize = 256
	layout := layouts[p.CPU.Name]
	// From libc++abi's cxa_exception.h.
	llvmCount := -1
	if class == llvmClass && p.CPU.Name == "m68k" {
		llvmCount = 11
		layout.unwinderAt = 48
		layout.size = 80
	}
	block := p.Page() + 64
	e := thrown{header: block + layout.countBefore}
	e.unwinder = e.header + layout.unwinderAt
	e.object = e.header + layout.size
	standard := p.Record(0, p.Program.Constant("St9exception"))
	e.typeInfo = p.Record(0, p.Program.Constant(mangledType), standard)
	table := p.Word(p.Record(0, e.typeInfo, 0, 0, p.Program.Function(what)), 2)

	p.Put(p.Word(block, -1), blockSize|1)
	p.PutInt(block, 4, 1)
	if class == llvmClass {
		p.Put(p.Word(e.header, llvmCount), 1)
	}
	p.Put(e.header, e.typeInfo)
	p.PutInt(p.Word(e.header, 5), 4, 1)
	p.PutInt(e.unwinder, 8, class)
	if class == gnuClass && p.CPU.Name == "arm" {
		p.PutText(e.unwinder, "GNUCC++\x00")
	}
	p.Put(e.object, table)
	return e
}

// terminate gives libstdc++'s handler these registers, and __cxa_throw these words.
func terminate(p *langtest.Process, handlerRegisters []uint64, words ...uint64) langtest.Result {
	return p.Abort(
		langtest.Frame{Symbol: "abort"},
		langtest.Frame{Symbol: "_ZN9__gnu_cxx27__verbose_terminate_handlerEv", Registers: handlerRegisters},
		langtest.Frame{Symbol: "_ZSt9terminatev"},
		langtest.Frame{Symbol: "__cxa_throw", Words: words},
		langtest.Frame{Symbol: "_ZN4bank4postEv"})
}

func TestAStandardException(t *testing.T) {
	for _, class := range []uint64{gnuClass, llvmClass} {
		forEachCPU(t, func(t *testing.T, p *langtest.Process) {
			e := throw(p, class, "N4bank9OverdrawnE", runtimeErrorWhat)
			p.Put(p.Word(e.object, 1), p.Text("by 12 pounds"))
			// A frame may point at any of its parts.
			for _, pointer := range []uint64{e.header, e.unwinder, e.object} {
				got := terminate(p, nil, pointer)
				got.Expect(t, report.Exception, "bank::Overdrawn: by 12 pounds", "bank::post")
				if got.Exception != "bank::Overdrawn" {
					t.Errorf("the type is %q", got.Exception)
				}
			}
		})
	}
}

func TestAThrownString(t *testing.T) {
	forEachCPU(t, func(t *testing.T, p *langtest.Process) {
		e := throw(p, gnuClass, "PKc", "")
		p.Put(e.object, p.Program.Constant("no such account"))
		terminate(p, nil, e.object).Expect(t, report.Exception, "char const*: no such account", "bank::post")
	})
}

func TestAWhatOfTheProgramsOwn(t *testing.T) {
	forEachCPU(t, func(t *testing.T, p *langtest.Process) {
		e := throw(p, gnuClass, "6Frozen", "_ZNK6Frozen4whatEv")
		constant, member, stranger := p.Program.Constant("it is frozen"), p.Text("a member"), p.Text("another's text")
		p.Put(p.Word(e.object, 2), member)
		for _, test := range []struct {
			registers []uint64
			want      string
		}{
			{registers: []uint64{constant, stranger, p.Program.Constant("  what():  ")}, want: "Frozen: it is frozen"},
			{registers: []uint64{member}, want: "Frozen: a member"},
			{registers: []uint64{constant, member}, want: "Frozen"},
			{registers: []uint64{stranger}, want: "Frozen"},
		} {
			terminate(p, test.registers, e.header).Expect(t, report.Exception, test.want, "bank::post")
		}
	})
}

func TestWhichExceptionIsTheLiveOne(t *testing.T) {
	forEachCPU(t, func(t *testing.T, p *langtest.Process) {
		first, second := throw(p, gnuClass, "5First", ""), throw(p, gnuClass, "6Second", "")
		terminate(p, nil, first.header, second.header).Expect(t, report.Exception, "", "bank::post")
		terminate(p, []uint64{first.header}, first.header, second.header).Expect(t, report.Exception, "First", "bank::post")

		// The second was thrown while the first was being handled.
		p.Put(p.Word(second.header, 4), first.header)
		terminate(p, nil, first.header, second.header).Expect(t, report.Exception, "Second", "bank::post")

		// The second has been freed.
		p.PutInt(second.header-layouts[p.CPU.Name].countBefore, 4, 0)
		terminate(p, nil, first.header, second.header).Expect(t, report.Exception, "First", "bank::post")
	})
}

func TestAnExceptionThatWasThrownAgain(t *testing.T) {
	forEachCPU(t, func(t *testing.T, p *langtest.Process) {
		primary, dependent := throw(p, gnuClass, "7Primary", ""), throw(p, gnuClass|1, "5Other", "")
		p.Put(dependent.header, primary.object)
		terminate(p, nil, primary.header, dependent.header).Expect(t, report.Exception, "Primary", "bank::post")
	})
}

func TestParts(t *testing.T) {
	partOf := cxx.New(nil).PartOf
	for _, test := range []struct {
		frame report.Frame
		want  lang.Part
	}{
		{frame: report.Frame{Function: "bank::post", File: "post.cc"}},
		{frame: report.Frame{Function: "operator delete", File: "arena.cc"}},
		{frame: report.Frame{Function: "operator delete"}, want: lang.Part{IsLibrary: true}},
		{frame: report.Frame{Module: "libstdc++.so.6"}, want: lang.Part{IsLibrary: true}},
		{frame: report.Frame{Function: "at", File: "/opt/gcc/include/c++/12/vector"}, want: lang.Part{IsLibrary: true}},
		{frame: report.Frame{Function: "std::__throw_length_error"}, want: lang.Part{IsLibrary: true, Reports: report.Exception, CallsHandler: true}},
		{frame: report.Frame{Function: "std::hash<Key>::operator()", File: "key.h", Line: 4}},
		{frame: report.Frame{Function: "std::hash<int>::operator()"}, want: lang.Part{IsLibrary: true}},
	} {
		if got := partOf(&test.frame); got != test.want {
			t.Errorf("%s in %s: got %+v", test.frame.Function, test.frame.File, got)
		}
	}
}
