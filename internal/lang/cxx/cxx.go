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
	return lang.Runtime{PartOf: partOf, Explain: library{process}.explain, ContentsOf: contentsOf}
}

// reporters have plain names, with no leading underscores.
var reporters = map[string]report.Kind{
	"cxa_pure_virtual":                     report.Abort,
	"cxa_deleted_virtual":                  report.Abort,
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
	// In a stripped library, only the throw may have a name.
	part.CallsHandler = part.Reports == report.Exception || name == "std::terminate" || name == "cxxabiv1::__terminate" || name == "std::__terminate"
	part.IsLibrary = isLibrary(frame)
	return part
}

func isLibrary(frame *report.Frame) bool {
	isLibraryFile := lang.HasAnyPrefix(frame.Module, "libstdc++.so", "libc++", "libgcc_s.so", "libunwind.so")
	isHeader := strings.Contains(frame.File, "/include/c++/")
	isReservedName := lang.HasAnyPrefix(frame.Function, "_Unwind_", "__cxa_", "__cxxabiv1::", "__gxx_", "__gthread", "__dynamic_cast", "__clang_", "__pstl::")
	isStandard := strings.HasPrefix(frame.Function, "std::") && !isSpecialization(frame)
	// The user's own operator would have its lines.
	isLinkedDelete := frame.File == "" && (frame.Function == "operator delete" || frame.Function == "operator delete[]")
	return isLibraryFile || isHeader || isReservedName || isStandard || isLinkedDelete
}

// isSpecialization reports whether a function of std is the program's own version of one of the templates that are meant for that.
func isSpecialization(frame *report.Frame) bool {
	isLibrarySource := frame.Line == 0 || lang.ContainsAny(frame.File, "c++", "libcxx")
	return !isLibrarySource && lang.ContainsAny(frame.Function, "::hash<", "::less<", "::equal_to<", "::formatter<", "::default_delete<", "::swap<")
}

// explain gives what the library printed as it aborted.
func (l library) explain(failure lang.Failure) (lang.Explanation, bool) {
	// The arguments are the file, the line, the function and the condition.
	const conditionArgument = 3
	if caller, ok := failure.CallerOf("std::__glibcxx_assert_fail"); ok {
		// One condition, such as !empty(), serves many calls. So the signature has the program's line in its place.
		return lang.Explanation{Kind: report.Assert, Message: l.TextArgument(caller, conditionArgument)}, true
	}
	for function, message := range fixedMessages {
		if failure.Frames.IndexOf(lang.Named(function)) >= 0 {
			return lang.Explanation{Kind: report.Abort, Message: message}, true
		}
	}
	if failure.Kind != report.Exception {
		return lang.Explanation{}, false
	}
	return l.explainException(failure), true
}

// fixedMessages are libstdc++'s words, by the function that prints them.
var fixedMessages = map[string]string{
	"__cxa_pure_virtual":    "pure virtual method called",
	"__cxa_deleted_virtual": "deleted virtual method called",
}

// explainException names the exception that the frames could not deliver. The library's own list of
// them lies in thread-local storage, which not every core leads to. But its frames point to the same headers.
func (l library) explainException(failure lang.Failure) lang.Explanation {
	live := l.liveExceptions(l.ValuesIn(failure.Frames))
	if len(live) > 1 {
		// A word on the stack can be stale, and a register cannot.
		live = l.liveExceptions(failure.Frames.RegisterValues())
	}
	if len(live) != 1 {
		return lang.Explanation{Kind: report.Exception, Doubt: "the exception that was not caught cannot be found"}
	}
	typeName := l.typeName(live[0].typeInfo)
	explanation := lang.Explanation{Kind: report.Exception, Exception: typeName, Message: typeName}
	if what := l.what(live[0], failure.Frames); what != "" {
		explanation.Message += ": " + what
	}
	return explanation
}
