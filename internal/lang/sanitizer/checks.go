package sanitizer

import (
	"slices"
	"strings"

	"corestack/internal/lang"
)

// overflows are what an addition, a subtraction, a product or a negation can end in.
var overflows = []string{signedOverflow, unsignedOverflow}

const (
	signedOverflow   = "signed-integer-overflow"
	unsignedOverflow = "unsigned-integer-overflow"
)

// errorsByCheck lists what each function can report. The names are those of ubsan_checks.inc, tsan_report.cpp and msan_report.cpp.
var errorsByCheck = map[string][]string{
	"__ubsan_handle_add_overflow":        overflows,
	"__ubsan_handle_sub_overflow":        overflows,
	"__ubsan_handle_mul_overflow":        overflows,
	"__ubsan_handle_negate_overflow":     overflows,
	"__ubsan_handle_divrem_overflow":     {signedOverflow, "integer-divide-by-zero", "float-divide-by-zero"},
	"__ubsan_handle_type_mismatch_v1":    {"null-pointer-use", "misaligned-pointer-use", "insufficient-object-size"},
	"__ubsan_handle_shift_out_of_bounds": {"invalid-shift-base", "invalid-shift-exponent"},
	"__ubsan_handle_load_invalid_value":  {"invalid-bool-load", "invalid-enum-load"},
	"__ubsan_handle_pointer_overflow":    {"pointer-overflow", "nullptr-with-offset", "nullptr-with-nonzero-offset", "nullptr-after-nonzero-offset"},
	"__ubsan_handle_implicit_conversion": {
		"implicit-unsigned-integer-truncation", "implicit-signed-integer-truncation",
		"implicit-integer-sign-change", "implicit-signed-integer-truncation-or-sign-change",
	},
	"__ubsan_handle_out_of_bounds":           {"out-of-bounds-index"},
	"__ubsan_handle_builtin_unreachable":     {"unreachable-call"},
	"__ubsan_handle_missing_return":          {"missing-return"},
	"__ubsan_handle_vla_bound_not_positive":  {"non-positive-vla-index"},
	"__ubsan_handle_float_cast_overflow":     {"float-cast-overflow"},
	"__ubsan_handle_invalid_builtin":         {"invalid-builtin-use"},
	"__ubsan_handle_nonnull_arg":             {"invalid-null-argument"},
	"__ubsan_handle_nonnull_return_v1":       {"invalid-null-return"},
	"__ubsan_handle_alignment_assumption":    {"alignment-assumption"},
	"__ubsan_handle_function_type_mismatch":  {"function-type-mismatch"},
	"__ubsan_handle_dynamic_type_cache_miss": {"dynamic-type-mismatch"},

	"__tsan::ReportRace":     {"data race", "heap-use-after-free", "data race on vptr (ctor/dtor vs virtual call)", "heap-use-after-free (virtual call vs free)"},
	"__tsan::ReportDeadlock": {"lock-order-inversion (potential deadlock)"},

	"__msan_warning_noreturn":             {"use-of-uninitialized-value"},
	"__msan_warning_with_origin_noreturn": {"use-of-uninitialized-value"},
}

// verdictOfChecks is for the tools that keep no copy of their report. The function that made it says what the error can be.
func (r runtime) verdictOfChecks(failure lang.Failure) string {
	for _, frame := range failure.Frames {
		check := frame.Outer().Function
		possible := errorsByCheck[strings.TrimSuffix(check, "_abort")]
		if caller, ok := failure.CallerOf(check); ok && slices.Equal(possible, overflows) {
			possible = r.overflowsOfType(r.Argument(caller, 0))
		}
		if len(possible) > 1 {
			possible = r.pointedAtBelow(frame, possible)
		}
		if len(possible) == 1 {
			return possible[0]
		}
	}
	return ""
}

// overflowsOfType reads the OverflowData that the compiler passes to the check: a file's name, a line and a column, and then a type.
// The type starts with two halfwords, its kind and its width. The lowest bit of the width says that it is signed.
func (r runtime) overflowsOfType(data uint64) []string {
	const lineAndColumnSize, integerKind = 8, 0
	const kindAt, widthAt, halfword = 0, 2, 2
	typeRecord := r.Words.Field(data+lineAndColumnSize, 1)
	var head [4]byte
	if r.Words.Read(head[:], typeRecord) != nil || r.CPU.UintAt(head[:], kindAt, halfword) != integerKind {
		return overflows
	}
	if isSigned := r.CPU.UintAt(head[:], widthAt, halfword)&1 != 0; isSigned {
		return []string{signedOverflow}
	}
	return []string{unsignedOverflow}
}

// pointedAtBelow returns the names that a word on the stack below a frame still points at. The call that printed the error left one there.
func (r runtime) pointedAtBelow(frame lang.Frame, names []string) (found []string) {
	const searched = 16 << 10
	holder := r.Modules.At(frame.Lookup)
	for slot := max(frame.Stack.Start, frame.SP-searched); slot < frame.CFA; slot += r.PointerAlign() {
		value := r.Words.Field(slot, 0)
		if r.Modules.At(value) != holder {
			continue
		}
		if name := r.CString(value); slices.Contains(names, name) && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return found
}
