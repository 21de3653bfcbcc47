package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/docker/go-units"

	"corestack/internal/report"
)

// BundleText says what a bundle holds.
func BundleText(w io.Writer, b *report.Bundle) error {
	size := func(bytes uint64) string { return units.BytesSize(float64(bytes)) }
	t := newTextWriter(w, TextOptions{})
	t.line(fmt.Sprintf("Wrote %s, %s. It holds:", Printable(b.Path), size(b.Size)))
	t.line(fmt.Sprintf("  %s of the dump's %s: %s", size(b.KeptSize), size(b.DumpSize), strings.Join(b.Holds, "; ")))
	for _, file := range b.Files {
		t.line("  " + Printable(file))
	}
	if len(b.LeftOut) > 0 {
		t.line("Left out: " + strings.Join(b.LeftOut, "; ") + ".")
	}
	t.line("What the program was working on can still hold secrets, such as a password that it had read.")
	return t.finish(b.Warnings)
}
