package libc

import (
	"regexp"
	"slices"
	"sync"

	"corestack/internal/lang"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// C reserves the names that start with two underscores for the toolchain, but programs use them too.

// toolchainPrefixes start the names of what compilers generate, and of the C library's parts that are linked into every program.
var toolchainPrefixes = []string{
	"__GI_", "__libc_", "__stack_chk_", "__aeabi_", "__gnu_", "__gcov", "__llvm_", "__do_global_", "__x86.", "__vdso_", "__kernel_",
	"__static_initialization_and_destruction", "__cxx_global_", "__tls_init", "__tcf_",
}

// arithmeticHelper matches libgcc's functions, whose names end in machine modes, such as __udivdi3.
var arithmeticHelper = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^__[a-z]+([qhsdt]i|[hsdxtk][fc])(\d|[sdt]i|[sdxt]f)$`)
})

// reservedNames tells whose a function with such a name is.
type reservedNames struct {
	*lang.Process
	// Both concern the C library, and are worked out when they are first needed.
	isCLibraryLinkedIn, cLibraryHasLines func() bool
}

func newReservedNames(process *lang.Process) *reservedNames {
	return &reservedNames{
		Process:            process,
		isCLibraryLinkedIn: sync.OnceValue(func() bool { return !hasSharedCLibrary(process) }),
		cLibraryHasLines:   sync.OnceValue(func() bool { return entryHasLines(process) }),
	}
}

// isToolchains reports whether a frame has a reserved name, and is not shown to be the program's.
func (r *reservedNames) isToolchains(frame *report.Frame) bool {
	name := frame.Function
	if !lang.HasAnyPrefix(name, "__", "_IO_") {
		return false
	}
	isToolchainSource := lang.ContainsAny(frame.File, "/libgcc/", "compiler-rt/")
	isCompanion := lang.HasAnyPrefix(frame.Module, "libm-2.", "libmvec", "librt", "libdl", "libresolv", "libnss_", "libanl", "libutil", "libcrypt.", "ld-")
	if isToolchainSource || isCompanion || lang.HasAnyPrefix(name, toolchainPrefixes...) {
		return true
	}
	// On z/OS the load module says whose a routine is, and only the user's own code has statement numbers.
	if r.Process == nil {
		return frame.Module == "" && frame.Statement == ""
	}
	if frame.File == "" {
		return r.isCLibraryLinkedIn() || arithmeticHelper().MatchString(name)
	}
	return r.isCLibraryLinkedIn() && r.cLibraryHasLines()
}

func hasSharedCLibrary(process *lang.Process) bool {
	return slices.ContainsFunc(process.Modules.All, func(m *module.Module) bool { return isCLibraryFile(m.Name) })
}

// entryHasLines asks about the program's entry point, which is the C library's code.
func entryHasLines(process *lang.Process) bool {
	entry, _ := symbolize.Addresses([]uint64{process.Modules.EntryCode()}, process.Modules, true)
	return entry[0].Frames[0].File != ""
}
