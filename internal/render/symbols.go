package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"corestack/internal/report"
)

// SymbolsText writes one function on each line: its entry point, its size and its name.
func SymbolsText(w io.Writer, list *report.Symbols) error {
	t := newTextWriter(w, TextOptions{})
	for _, s := range list.Symbols {
		size, name := "-", Printable(cmp.Or(s.Function, "??"))
		if s.Size != 0 {
			size = strconv.FormatUint(s.Size, 10)
		}
		if s.Module != "" {
			name += " from " + Printable(s.Module)
		}
		t.line(fmt.Sprintf("%14v %7s %s", s.Entry, size, name))
	}
	if len(list.Symbols) == 0 {
		t.line("no functions found")
	}
	return t.finish(list.Warnings)
}

// SymbolsJSON writes the list as one object.
func SymbolsJSON(w io.Writer, list *report.Symbols) error {
	whole := *list
	whole.Symbols, whole.Warnings = orEmpty(whole.Symbols), orEmpty(whole.Warnings)
	return writeListing(w, whole)
}
