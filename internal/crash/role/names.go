package role

import (
	"slices"
	"strings"

	"corestack/internal/report"
)

// Names are compared without their leading underscores, which differ between libraries.
func plain(frame *report.Frame) string {
	return strings.TrimLeft(strings.TrimPrefix(frame.Function, "__GI_"), "_")
}

func startsWithAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Announces returns the kind of failure that a function of a runtime exists to report, or nothing.
func Announces(frame *report.Frame) report.Kind {
	switch name := plain(frame); name {
	case "abort", "libc_message", "libc_message_impl", "libc_fatal", "fortify_fail", "chk_fail", "cxa_pure_virtual",
		"std::terminate", "cxxabiv1::__terminate", "gnu_cxx::__verbose_terminate_handler", "std::process::abort":
		return report.Abort
	case "assert_fail", "assert_perror_fail", "assert", "assert2", "assert13", "assert_c99", "assfail", "std::__glibcxx_assert_fail":
		return report.Assert
	case "malloc_printerr", "malloc_assert":
		return report.HeapCorruption
	case "stack_chk_fail", "stack_chk_fail_local", "stack_smash_handler":
		return report.StackSmashing
	case "cxa_throw", "cxa_rethrow", "cxa_call_terminate", "clang_call_terminate", "gxx_personality_v0", "Unwind_Resume", "std::rethrow_exception":
		return report.Exception
	case "rust_panic", "rust_begin_unwind", "runtime.gopanic", "panic", "runtime.throw", "runtime.fatal", "runtime.sigpanic":
		return report.Panic
	default:
		if startsWithAny(name, "std::__throw_", "std::__1::__throw_") {
			return report.Exception
		}
		if startsWithAny(name, "std::panicking::begin_panic", "std::panicking::rust_panic", "std::panicking::panic_with_hook", "core::panicking::") {
			return report.Panic
		}
	}
	return ""
}

// assists reports whether a library's function only passes a failure on.
func assists(frame *report.Frame) bool {
	name := plain(frame)
	return slices.Contains([]string{"raise", "gsignal", "kill", "tgkill", "lwp_kill", "thr_kill", "thrkill", "runtime.raise", "runtime.sigtramp"}, name) ||
		startsWithAny(name, "pthread_kill", "runtime.panic", "runtime.goPanic", "core::option::unwrap_failed", "core::option::expect_failed",
			"core::result::unwrap_failed", "core::slice::index::slice_")
}

// IsAllocator reports whether a function is one of the heap's.
func IsAllocator(frame *report.Frame) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(plain(frame), "libc_"), "int_")
	return slices.Contains([]string{"malloc", "free", "cfree", "calloc", "realloc", "memalign", "aligned_alloc", "posix_memalign", "operator delete", "operator delete[]"}, name)
}

// InCLibrary goes by the module's name, and so is false in a static program.
func InCLibrary(frame *report.Frame) bool {
	return startsWithAny(frame.Module, "libc.so", "libc-2.", "libpthread", "libthr.so", "ld-musl")
}

// IsLibrary reports whether a frame is known to be the system's or the language's, and not the user's own.
func IsLibrary(frame *report.Frame) bool {
	return InCLibrary(frame) || Announces(frame) != "" ||
		startsWithAny(frame.Module, "libstdc++.so", "libc++", "libgcc_s.so", "libunwind.so", "libm.so", "libstd-", "ld-linux", "ld64.so", "ld.so", "[vdso]") ||
		startsWithAny(frame.File, "/usr/include/", "/rustc/", "library/", "../sysdeps/") || strings.Contains(frame.File, "/include/c++/") || strings.Contains(frame.File, "/include/bits/") ||
		startsWithAny(frame.Function, "__", "_IO_", "_Unwind_", "std::", "runtime.", "internal/") ||
		frame.File == "" && (assists(frame) || IsAllocator(frame) || startsWithAny(frame.Function, "core::", "alloc::", "<std::", "<core::", "<alloc::"))
}

func isStartup(frame *report.Frame) bool {
	switch frame.Function {
	case "_start", "__libc_start_main", "__libc_start_call_main", "libc_start_main_stage2",
		"start_thread", "thread_start", "__thread_start", "clone", "__clone", "clone3", "__clone3", "generic_start_main",
		"_start_crt", "_lwp_start", "_thrp_setup", "_thr_setup", // Solaris
		"__start", "___start", "__libc_start1", "_lwp_exit", "pthread__create_tramp", "_rthread_start", "__tfork_thread", // the BSDs
		"runtime.main", "runtime.goexit":
		return true
	}
	// A stripped C library does not name these.
	return frame.Function == "" && InCLibrary(frame)
}

// startsRust reports whether a frame is the one with which Rust's runtime starts main or a thread.
func startsRust(frame *report.Frame) bool {
	return frame.Function == "std::rt::lang_start_internal" || strings.HasSuffix(frame.Function, "::new::thread_start")
}
