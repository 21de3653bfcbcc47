package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"

	"corestack/internal/report"
)

// SymbolsText writes one function on each line: its entry point, its size and its name.
func SymbolsText(w io.Writer, list *report.Symbols) error {
	out := bufio.NewWriterSize(w, bufferSize)
	for _, s := range list.Symbols {
		size, name := "-", Printable(cmp.Or(s.Function, "??"))
		if s.Size != 0 {
			size = strconv.FormatUint(s.Size, 10)
		}
		if s.Module != "" {
			name += " from " + Printable(s.Module)
		}
		fmt.Fprintln(out, fmt.Sprintf("%14v %7s", s.Entry, size), name)
	}
	if len(list.Symbols) == 0 {
		fmt.Fprintln(out, "no functions found")
	}
	for _, warning := range list.Warnings {
		fmt.Fprintln(out, "warning:", Printable(warning.Message))
	}
	return out.Flush()
}

// SymbolsJSON writes the list as one object.
func SymbolsJSON(w io.Writer, list *report.Symbols) error {
	whole := *list
	whole.Symbols, whole.Warnings = orEmpty(whole.Symbols), orEmpty(whole.Warnings)
	_, err := w.Write(append(encode(whole, "  "), '\n'))
	return err
}
