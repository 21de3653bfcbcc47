// Package libc knows the C libraries of Linux, Solaris and the BSDs: their frames, the message that glibc aborts with,
// and on Linux what each thread waits for.
package libc

import (
	"slices"
	"strings"

	"corestack/internal/lang"
	"corestack/internal/report"
)

type library struct{ *lang.Process }

// New returns the C library of a process.
func New(process *lang.Process) lang.Runtime {
	l := library{process}
	names := newReservedNames(process)
	runtime := lang.Runtime{
		PartOf:        func(frame *report.Frame) lang.Part { return partOf(frame, names) },
		Explain:       l.explain,
		IsWaking:      isWaking,
		CountLinkedIn: countLinkedIn,
	}
	if process != nil {
		waits := newWaits(process)
		runtime.WaitOf = waits.of
		runtime.ThreadLocalBlock = (&threadLocals{Process: process, threads: waits.threads}).block
		runtime.StackOf = (&stackFinder{Process: process}).stackOf
	}
	return runtime
}

// These three have plain names, with no leading underscores.
var (
	reporters = map[string]report.Kind{
		"abort":                report.Abort,
		"libc_message":         report.Abort,
		"libc_message_impl":    report.Abort,
		"libc_message_wrapper": report.Abort,
		"libc_fatal":           report.Abort,
		"fortify_fail":         report.Abort,
		"chk_fail":             report.Abort,

		// Many Arm CPUs cannot divide, and the routines that do it for them raise SIGFPE through these.
		"aeabi_idiv0": report.Arithmetic,
		"aeabi_ldiv0": report.Arithmetic,

		"assert_fail":        report.Assert,
		"assert_fail_base":   report.Assert,
		"assert_perror_fail": report.Assert,
		"assert":             report.Assert,
		"assert2":            report.Assert,
		"assert13":           report.Assert,
		"assert_c99":         report.Assert,
		"assfail":            report.Assert,

		"malloc_printerr": report.HeapCorruption,
		"malloc_assert":   report.HeapCorruption,

		"stack_chk_fail":       report.StackSmashing,
		"stack_chk_fail_local": report.StackSmashing,
		"stack_smash_handler":  report.StackSmashing,
	}
	signalSenders = []string{"raise", "gsignal", "kill", "tgkill", "lwp_kill", "thr_kill", "thrkill"}
	allocators    = []string{"malloc", "free", "cfree", "calloc", "realloc", "memalign", "aligned_alloc", "posix_memalign"}
)

var startupFunctions = []string{
	"_start", "_start_c", "__libc_start_main", "__libc_start_call_main", "libc_start_main_stage2", "generic_start_main",
	"start_thread", "thread_start", "__thread_start", "clone", "__clone", "clone3", "__clone3",
	// Solaris
	"_start_crt", "_lwp_start", "_thrp_setup", "_thr_setup",
	// The BSDs
	"__start", "___start", "__libc_start1", "_lwp_exit", "pthread__create_tramp", "_rthread_start", "__tfork_thread",
}

func partOf(frame *report.Frame, names *reservedNames) lang.Part {
	name := lang.PlainName(frame.Function)
	isCLibrary := inCLibrary(frame)
	// A stripped C library does not name its start-up functions.
	isNameless := isCLibrary && frame.Function == ""
	return lang.Part{
		IsLibrary:     isCLibrary || isSystemCode(frame) || names.isToolchains(frame),
		IsCLibrary:    isCLibrary,
		Reports:       reporters[name],
		PassesOn:      slices.Contains(signalSenders, name) || strings.HasPrefix(name, "pthread_kill"),
		EndsOnRequest: name == "abort" || name == "raise",
		// What the library was doing when it noticed a failure belongs to the report.
		JoinsReport: isCLibrary || frame.Function == "abort",
		IsStartup:   isNameless || slices.Contains(startupFunctions, frame.Function),
		IsMain:      frame.Function == "main",
	}
}

// inCLibrary goes by the module's name, and so is false in a static program.
func inCLibrary(frame *report.Frame) bool {
	return isCLibraryFile(frame.Module)
}

func isCLibraryFile(name string) bool {
	return lang.HasAnyPrefix(name, "libc.so", "libc-2.", "libpthread", "libthr.so", "ld-musl")
}

// isSystemCode covers the files that come with the C library, and its code in other files.
func isSystemCode(frame *report.Frame) bool {
	isCompanion := lang.HasAnyPrefix(frame.Module, "libm.so", "ld-linux", "ld64.so", "ld.so", "[vdso]")
	isSystemSource := lang.HasAnyPrefix(frame.File, "/usr/include/", "../sysdeps/") || strings.Contains(frame.File, "/include/bits/")
	// The user's own allocator would have its lines.
	isLinkedAllocator := frame.File == "" && isAllocator(frame.Function)
	return isCompanion || isSystemSource || isLinkedAllocator
}

func isAllocator(function string) bool {
	name := strings.TrimPrefix(lang.PlainName(function), "libc_")
	return slices.Contains(allocators, strings.TrimPrefix(name, "int_"))
}
