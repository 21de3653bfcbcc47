package render

import (
	"github.com/docker/go-units"

	"fmt"
	"io"

	"corestack/internal/report"
)

// BundleText says what a bundle holds.
func BundleText(w io.Writer, b *report.Bundle) error {
	t := newTextWriter(w, TextOptions{})
	t.line(fmt.Sprintf("Wrote %s, %s. It holds:", Printable(b.Path), units.BytesSize(float64(b.Size))))
	t.line(fmt.Sprintf("  %s of the dump's %s: its registers, command line, stacks, and the pages that the report read", units.BytesSize(float64(b.KeptSize)), units.BytesSize(float64(b.DumpSize))))
	for _, file := range b.Files {
		t.line("  " + Printable(file))
	}
	t.line("That memory can hold secrets, such as passwords and the environment. Share it as you would the dump.")
	return t.finish(b.Warnings)
}
