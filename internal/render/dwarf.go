package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"corestack/internal/report"
)

// DWARFText writes each entry with a table of its attributes, and then the unwind row.
func DWARFText(w io.Writer, d *report.DWARF) error {
	t, file := newTextWriter(w, TextOptions{}), ""
	for _, entry := range d.Entries {
		if entry.File != file {
			file = entry.File
			t.line("In " + Printable(file))
		}
		size := "no fixed size"
		if entry.FixedSize != nil {
			size = fmt.Sprintf("fixed size %d", *entry.FixedSize)
		}
		t.line(fmt.Sprintf("%s at %v, %s", entry.Tag, entry.Offset, size))
		for _, a := range entry.Attributes {
			t.line(fmt.Sprintf("  %-22s at %-7v %-22s at %-7v %-23s %s", a.Name, a.AttrOffset, a.Form, a.FormOffset,
				fmt.Sprintf("%s %v+%d", strings.TrimSuffix(a.ValueSection, ".dwo"), a.ValueOffset, a.ValueLength), Printable(cmp.Or(a.Value, `""`))))
		}
	}
	if len(d.Entries) == 0 {
		t.line("No entry covers " + d.Address.String())
	}
	switch u := d.Unwind; {
	case u == nil:
		t.line("No unwind row covers " + d.Address.String())
	case u.Offset == nil:
		t.line(fmt.Sprintf("Unwind row, from %s: %s", u.Section, u.Row))
	default:
		t.line(fmt.Sprintf("Unwind row, from the FDE at %s %v for %v-%v: %s", u.Section, u.Offset, u.Start, u.End, u.Row))
	}
	return t.finish(d.Warnings)
}
