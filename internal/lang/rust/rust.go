// Package rust knows Rust's standard library: its frames, and the message of a panic.
package rust

import (
	"slices"
	"strings"

	"corestack/internal/lang"
	"corestack/internal/report"
)

type library struct{ *lang.Process }

// New returns the standard library of a process.
func New(process *lang.Process) lang.Runtime {
	return lang.Runtime{PartOf: partOf, Explain: library{process}.explain, ContentsOf: contentsOf}
}

func partOf(frame *report.Frame) lang.Part {
	name := lang.PlainName(frame.Function)
	return lang.Part{
		IsLibrary: isLibrary(frame),
		// A distribution's own build of the library lies in a folder of its choice.
		IsDependency:  isLibrarySource(frame.File),
		Reports:       reportedBy(name),
		CallsHandler:  strings.HasPrefix(name, "std::panicking::") && strings.HasSuffix(name, "panic_with_hook"),
		EndsOnRequest: name == "std::process::abort",
		PassesOn: lang.HasAnyPrefix(name,
			"core::option::unwrap_failed", "core::option::expect_failed", "core::result::unwrap_failed", "core::slice::index::slice_"),
		StartsUserCode: frame.Function == "std::rt::lang_start_internal" || strings.HasSuffix(frame.Function, "::new::thread_start"),
	}
}

func isLibrary(frame *report.Frame) bool {
	isLibraryFile := strings.HasPrefix(frame.Module, "libstd-")
	isRelativeSource := strings.HasPrefix(frame.File, "library/") && isLibrarySource(frame.File)
	isOfficialSource := strings.HasPrefix(frame.File, "/rustc/") || isRelativeSource
	// A user's module may be called core or alloc too, but would have its lines.
	isLibraryCrate := frame.File == "" && lang.HasAnyPrefix(frame.Function, "core::", "alloc::", "<std::", "<core::", "<alloc::")
	isStd := strings.HasPrefix(frame.Function, "std::") && strings.HasSuffix(frame.File, ".rs")
	isGenerated := lang.HasAnyPrefix(frame.Function, "__rust", "__rdl_", "__rg_")
	return isLibraryFile || isOfficialSource || isLibraryCrate || isStd || isGenerated
}

// libraryCrates are the folders under library/ in Rust's source.
var libraryCrates = []string{"std", "core", "alloc", "test", "panic_abort", "panic_unwind", "unwind", "backtrace", "stdarch", "proc_macro"}

func isLibrarySource(file string) bool {
	if !strings.HasSuffix(file, ".rs") {
		return false
	}
	return slices.ContainsFunc(libraryCrates, func(crate string) bool { return strings.Contains("/"+file, "/library/"+crate+"/") })
}

func reportedBy(name string) report.Kind {
	switch {
	case name == "std::process::abort":
		return report.Abort
	case name == "rust_panic", name == "rust_begin_unwind":
		return report.Panic
	case lang.HasAnyPrefix(name, "std::panicking::begin_panic", "std::panicking::rust_panic", "std::panicking::panic_with_hook", "core::panicking::"):
		return report.Panic
	}
	return ""
}
