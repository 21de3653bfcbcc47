package langenv

import (
	"path"
	"slices"
	"strings"

	"corestack/internal/format/le"
	"corestack/internal/lang"
	"corestack/internal/report"
)

// libraryModules are patterns for the load modules that hold the run-time libraries, and nothing of the user's.
var libraryModules = []string{
	// Language Environment itself, and the event handler that each language has in it.
	"CEEPLPKA", "CEEBINIT", "CEEBPICI", "CEECCICS", "CEEOLVD", "CEEPIPI", "CEEEV[0-9][0-9][0-9]", "CELQLIB", "CELQV[0-9][0-9][0-9]", "CELHV[0-9][0-9][0-9]",
	// C and C++.
	"EDCZ24", "C128", "C128N", "C64", "CRT[DE][CQH]128", "CRT[DE][CQH]CX[AE]", "CRT[DE][CQH]XLA", "CRT[DE][CQH]ABI", "CRT[DE][CQH]UNW",
	// COBOL.
	"IGZCPAC", "IGZCPCO", "IGZX*", "IGZE*",
	// PL/I. Those of its older compilers have eight letters, of which the last is A.
	"IBM?V[0-9][0-9][0-9]", "IBM?EV[0-9][0-9]", "IBMRLIB1", "IBMRCOMP", "IBMRSAP", "IBM[BRS]???A",
}

// Owns reports whether a frame belongs to the run-time libraries. A user may call a program CELLGET or IBMPAY,
// so a name counts only where the frame's load module and compiler do not settle it.
func Owns(frame *report.Frame) bool {
	switch {
	case le.Member(frame.Member) == le.MemberLE:
		return true
	case frame.Statement != "":
		return false // IBM ships its libraries without statement numbers
	case frame.Language == "COBOL":
		// Only COBOL's own library shares its member, and that keeps to one prefix.
		return strings.HasPrefix(frame.Symbol, "IGZ") || strings.HasPrefix(frame.Module, "IGZ")
	case isLibraryModule(frame.Module):
		return true
	case frame.Module == "":
		return isCoreName(frame.Symbol) || isLanguageLibraryName(frame.Symbol)
	}
	// The binder puts a few of LE's stubs into the user's module. They are in no high-level language.
	isCompiled := !slices.Contains([]string{"", "Assembler", "PL/X"}, frame.Language)
	return isCoreName(frame.Symbol) && !isCompiled
}

func isLibraryModule(name string) bool {
	return slices.ContainsFunc(libraryModules, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // the patterns are valid
		return matches
	})
}

// isCoreName knows the prefixes of LE and of COBOL's library, with which hardly any word starts.
func isCoreName(name string) bool {
	return isShortName(name) && lang.HasAnyPrefix(name, "CEE", "CELQ", "CELH", "CEL4", "IGZ")
}

// isLanguageLibraryName knows the routines of C and PL/I. After the prefix they have a letter for their part of the library, and three or four more.
func isLanguageLibraryName(name string) bool {
	const shortest = 7
	hasPrefix := lang.HasAnyPrefix(name, "EDC", "IBMB", "IBMH", "IBMP", "IBMQ", "IBMR", "IBMS")
	return hasPrefix && isShortName(name) && len(name) >= shortest
}

func isShortName(name string) bool {
	const longest = 8
	return len(name) <= longest && name == strings.ToUpper(name)
}
