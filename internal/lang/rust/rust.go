// Package rust knows Rust's standard library: its frames, and the message of a panic.
package rust

import (
	"strings"

	"corestack/internal/lang"
	"corestack/internal/report"
)

type library struct{ *lang.Process }

// New returns the standard library of a process.
func New(process *lang.Process) lang.Runtime {
	return lang.Runtime{PartOf: partOf, Explain: library{process}.explain}
}

func partOf(frame *report.Frame) lang.Part {
	name := lang.PlainName(frame.Function)
	return lang.Part{
		IsLibrary: isLibrary(frame),
		Reports:   reportedBy(name),
		PassesOn: lang.HasAnyPrefix(name,
			"core::option::unwrap_failed", "core::option::expect_failed", "core::result::unwrap_failed", "core::slice::index::slice_"),
		StartsUserCode: frame.Function == "std::rt::lang_start_internal" || strings.HasSuffix(frame.Function, "::new::thread_start"),
	}
}

func isLibrary(frame *report.Frame) bool {
	isLibraryFile := strings.HasPrefix(frame.Module, "libstd-")
	isLibrarySource := lang.HasAnyPrefix(frame.File, "/rustc/", "library/")
	// A user's module may be called core or alloc too, but would have its lines.
	isLibraryCrate := frame.File == "" && lang.HasAnyPrefix(frame.Function, "core::", "alloc::", "<std::", "<core::", "<alloc::")
	return isLibraryFile || isLibrarySource || isLibraryCrate || strings.HasPrefix(frame.Function, "std::")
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
