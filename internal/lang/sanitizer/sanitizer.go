// Package sanitizer knows the runtimes of gcc's and clang's -fsanitize: their frames, and the verdict that they abort with.
package sanitizer

import (
	"strconv"
	"strings"

	"corestack/internal/lang"
	"corestack/internal/report"
)

type runtime struct{ *lang.Process }

// New returns the sanitizers of a process.
func New(process *lang.Process) lang.Runtime {
	r := runtime{process}
	return lang.Runtime{PartOf: r.partOf, Explain: r.explain}
}

// tool is one sanitizer.
type tool struct {
	name report.SanitizerTool
	// title is what it calls itself, and short is in the names of its functions and its file.
	title, short string
}

var (
	address = tool{name: report.AddressSanitizer, title: "AddressSanitizer", short: "asan"}
	leak    = tool{name: report.LeakSanitizer, title: "LeakSanitizer", short: "lsan"}
	// Those that can run inside another come first.
	tools = []tool{
		{name: report.UndefinedSanitizer, title: "UndefinedBehaviorSanitizer", short: "ubsan"},
		leak,
		address,
		{name: report.ThreadSanitizer, title: "ThreadSanitizer", short: "tsan"},
		{name: report.MemorySanitizer, title: "MemorySanitizer", short: "msan"},
	}
)

// namesFunction reports whether a function is in the tool's namespace, or is one that instrumented code calls.
func (t tool) namesFunction(function string) bool {
	rest, ok := strings.CutPrefix(function, "__"+t.short)
	return ok && lang.HasAnyPrefix(rest, "_", "::")
}

func (t tool) namesFile(module string) bool {
	return lang.HasAnyPrefix(module, "lib"+t.short+".so", "libclang_rt."+t.short)
}

func (t tool) owns(frame *report.Frame) bool {
	return t.namesFunction(frame.Function) || t.namesFile(frame.Module)
}

func (r runtime) partOf(frame *report.Frame) lang.Part {
	hasReservedName := lang.HasAnyPrefix(frame.Function, "__sanitizer", "__interceptor_", "___interceptor_", "__interception::", "__hwasan")
	isInFile := false
	// Every tool's short name has these letters, so most frames are spared the loop.
	if strings.Contains(frame.Function, "san") || strings.Contains(frame.Module, "san") {
		for _, t := range tools {
			hasReservedName = hasReservedName || t.namesFunction(frame.Function)
			isInFile = isInFile || t.namesFile(frame.Module)
		}
	}
	isSource := lang.ContainsAny(frame.File, "/libsanitizer/", "compiler-rt/lib/")
	isSanitizers := hasReservedName || isInFile || isSource || r.isLinkedInterceptor(frame)
	return lang.Part{
		IsLibrary:    hasReservedName,
		IsDependency: isSanitizers,
		JoinsReport:  isSanitizers,
		CallsHandler: frame.Function == "__sanitizer::Die",
	}
}

// isLinkedInterceptor is for the sanitizer's own memset or free in the program's file, which has a second name.
func (r runtime) isLinkedInterceptor(frame *report.Frame) bool {
	if frame.File != "" || frame.Symbol == "" {
		return false
	}
	m := r.ModuleOf(frame)
	if m == nil || m.File() == nil {
		return false
	}
	// Few other programs have this section, so most are spared the search.
	startsEarly := m.File().Section(".preinit_array").Size != 0
	return startsEarly && m.File().HasSymbolName("__interceptor_"+frame.Symbol)
}

func (r runtime) explain(failure lang.Failure) (lang.Explanation, bool) {
	t, at := toolOf(failure.Frames)
	if !failure.IsUnspecific() || at < 0 {
		return lang.Explanation{}, false
	}
	var verdict string
	if t == address {
		verdict = r.printedVerdict(failure.Frames, failure.Frames[at])
	} else {
		verdict = r.verdictOfChecks(failure)
	}
	// AddressSanitizer sums up its check for leaks with a count of bytes.
	if _, err := strconv.Atoi(verdict); err == nil {
		t = leak
		verdict = ""
	}
	explanation := lang.Explanation{Kind: report.Abort, Message: t.title, Sanitizer: &report.Sanitizer{Tool: t.name, Error: verdict}}
	if verdict != "" {
		explanation.Message += ": " + verdict
	}
	return explanation, true
}

// toolOf returns the sanitizer that some frames belong to, and the first of them; or -1.
func toolOf(frames lang.Frames) (tool, int) {
	for _, t := range tools {
		for i, frame := range frames {
			if t.owns(frame.Outer()) {
				return t, i
			}
		}
	}
	return tool{}, -1
}
