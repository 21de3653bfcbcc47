package ceedump

import (
	"strings"

	"corestack/internal/format/mvs"
	"corestack/internal/lang/langenv"
	"corestack/internal/report"
)

// This file compares one field of two accounts, allowing for the ways in which z/OS prints one value.
// A field that either account lacks is neither equal nor different.

// knownToBeEqual takes nil for a value that is not known.
func knownToBeEqual[T comparable](a, b *T) bool {
	return a != nil && b != nil && *a == *b
}

// knownToDiffer takes nil for a value that is not known.
func knownToDiffer[T comparable](a, b *T) bool {
	return a != nil && b != nil && *a != *b
}

// valuesDiffer takes the zero value for one that is not known.
func valuesDiffer[T comparable](a, b T) bool {
	var unknown T
	return a != unknown && b != unknown && a != b
}

// withoutModeBit clears the top bit of a 31-bit address, which tells the addressing mode.
func withoutModeBit(address report.Address) report.Address {
	const modeBit = 1 << 31
	if address >= 2*modeBit {
		return address
	}
	return address &^ modeBit
}

func addressesAreEqual(a, b *report.Address) bool {
	return a != nil && b != nil && withoutModeBit(*a) == withoutModeBit(*b)
}

func addressesDiffer(a, b *report.Address) bool {
	return a != nil && b != nil && !addressesAreEqual(a, b)
}

// abendsDiffer ignores the reason of a program check, which is the interruption code in one account and may be another code in the next.
func abendsDiffer(a, b mvs.Abend) bool {
	if !a.Occurred() || !b.Occurred() {
		return false
	}
	if a.System != b.System || a.User != b.User {
		return true
	}
	haveReasons := a.HasReason && b.HasReason && !a.IsProgramCheck()
	return haveReasons && a.Reason != b.Reason
}

// cutMark stands for the part of a long name that LE leaves out.
const cutMark = "..."

// isSameEntry reports whether two names, of which neither is empty, are one routine's.
func isSameEntry(a, b string) bool {
	return a == b || isCutFrom(a, b) || isCutFrom(b, a)
}

// isCutFrom reports whether a routine's name is what is left when another is cut.
func isCutFrom(short, long string) bool {
	// The single table cuts a name at this width with no mark. A line that is cut at 72 or 80 characters keeps more.
	const entryWidth = 60
	kept, hasMark := strings.CutSuffix(short, cutMark)
	isCut := hasMark || len(kept) >= entryWidth
	return isCut && strings.HasPrefix(long, kept)
}

// fileNamesDiffer compares the names of compile units or of load modules.
// A table has only the file or the member, where a message has the whole path or data set.
func fileNamesDiffer(a, b string) bool {
	if a == "" || b == "" || a == b {
		return false
	}
	return !isPartOfPath(a, b) && !isPartOfPath(b, a)
}

// isPartOfPath reports whether a name is made of whole parts of a path, or is what is left when the path is cut.
func isPartOfPath(name, path string) bool {
	// loadModuleWidth is the narrower of the two columns that hold such names.
	const loadModuleWidth = 20
	kept := strings.TrimSuffix(strings.TrimPrefix(name, cutMark), cutMark)
	isCut := kept != name || len(name) >= loadModuleWidth
	if isCut {
		return strings.Contains(path, kept)
	}
	return strings.Contains(spacedParts(path), spacedParts(name))
}

// spacedParts puts one blank around each part of a path or of a data set's name. It ignores case, as the system's messages do.
func spacedParts(path string) string {
	isSeparator := func(r rune) bool { return strings.ContainsRune("/:()' ", r) }
	parts := strings.FieldsFunc(strings.ToUpper(path), isSeparator)
	return " " + strings.Join(parts, " ") + " "
}

// modulesDiffer allows for the words that stand in for the path of a module in a z/OS UNIX file.
func modulesDiffer(a, b string) bool {
	isStandIn := func(name string) bool { return name == "*PATHNAM" || name == "SPECIALNAME" }
	return !isStandIn(a) && !isStandIn(b) && fileNamesDiffer(a, b)
}

// gistsDiffer compares two messages with one id, which may name different files or tables. Either may be cut short.
func gistsDiffer(a, b string) bool {
	return !strings.HasPrefix(a, b) && !strings.HasPrefix(b, a)
}

// isRuntimeName reports whether the name of a routine or a load module is one that LE keeps for itself.
func isRuntimeName(name string) bool {
	return langenv.Owns(&report.Frame{Symbol: name})
}
