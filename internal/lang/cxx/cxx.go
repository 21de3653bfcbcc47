// Package cxx knows the C++ libraries, libstdc++ and libc++: their frames, and the exception that was not caught.
package cxx

import (
	"strings"

	"corestack/internal/lang"
	"corestack/internal/report"
)

type library struct{ *lang.Process }

// New returns the C++ library of a process.
func New(process *lang.Process) lang.Runtime {
	return lang.Runtime{PartOf: partOf, Explain: library{process}.explain}
}

// reporters have plain names, with no leading underscores.
var reporters = map[string]report.Kind{
	"cxa_pure_virtual":                     report.Abort,
	"std::terminate":                       report.Abort,
	"cxxabiv1::__terminate":                report.Abort,
	"gnu_cxx::__verbose_terminate_handler": report.Abort,

	"std::__glibcxx_assert_fail": report.Assert,

	"cxa_throw":              report.Exception,
	"cxa_rethrow":            report.Exception,
	"cxa_call_terminate":     report.Exception,
	"clang_call_terminate":   report.Exception,
	"gxx_personality_v0":     report.Exception,
	"Unwind_Resume":          report.Exception,
	"std::rethrow_exception": report.Exception,
}

func partOf(frame *report.Frame) lang.Part {
	name := lang.PlainName(frame.Function)
	part := lang.Part{Reports: reporters[name]}
	if lang.HasAnyPrefix(name, "std::__throw_", "std::__1::__throw_") {
		part.Reports = report.Exception
	}
	isLibraryFile := lang.HasAnyPrefix(frame.Module, "libstdc++.so", "libc++", "libgcc_s.so", "libunwind.so")
	isHeader := strings.Contains(frame.File, "/include/c++/")
	isReservedName := lang.HasAnyPrefix(frame.Function, "std::", "_Unwind_")
	// The user's own operator would have its lines.
	isLinkedDelete := frame.File == "" && (name == "operator delete" || name == "operator delete[]")
	part.IsLibrary = isLibraryFile || isHeader || isReservedName || isLinkedDelete
	return part
}

// explain names the exception that the frames could not deliver. The library's own list of
// them lies in thread-local storage, which not every core leads to. But its frames point to the same headers.
func (l library) explain(failure lang.Failure) (lang.Explanation, bool) {
	if failure.Kind != report.Exception {
		return lang.Explanation{}, false
	}
	live := l.liveExceptions(l.ValuesIn(failure.Frames))
	if len(live) > 1 {
		// A word on the stack can be stale, and a register cannot.
		live = l.liveExceptions(failure.Frames.RegisterValues())
	}
	if len(live) != 1 {
		return lang.Explanation{}, false
	}
	typeName := l.typeName(live[0].typeInfo)
	explanation := lang.Explanation{Kind: report.Exception, Exception: typeName, Message: typeName}
	if what := l.what(live[0], failure.Frames); what != "" {
		explanation.Message += ": " + what
	}
	return explanation, true
}
