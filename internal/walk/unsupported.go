package walk

import (
	"errors"

	"corestack/internal/report"
)

// unsupportedError ends a walk in a file for a variant of the CPU. No search follows, since it would miss that file's return addresses.
type unsupportedError struct{ error }

func (e unsupportedError) Unwrap() error { return e.error }

// unsupportedAt returns nil unless addr lies in such a file.
func (w *Walker) unsupportedAt(addr uint64) error {
	variant := w.program.UnsupportedVariant(addr)
	if variant == "" {
		return nil
	}
	return unsupportedError{report.NoUnwindRule.Because(
		"the code at %#x is built for %s, which is not supported; a debugger for that CPU can go on", addr, variant)}
}

func isUnsupported(err error) bool { return errors.As(err, &unsupportedError{}) }
