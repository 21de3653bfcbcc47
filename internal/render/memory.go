package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"corestack/internal/report"
)

// MemoryText writes what the memory lies in, and then its bytes in hex beside their text.
func MemoryText(w io.Writer, m *report.Memory) error {
	const perLine, perGroup = 16, 4
	t, place := newTextWriter(w, TextOptions{}), m.Region
	if m.Symbol != "" && m.Offset != nil {
		place = fmt.Sprintf("%s+%v, in %s", m.Symbol, m.Offset, place)
	}
	t.line(fmt.Sprintf("%v is in %s", m.Address, Printable(place)))
	for _, run := range m.Runs {
		if run.Missing != "" {
			t.line(fmt.Sprintf("%v  %d bytes are %s", run.Address, run.Length, run.Missing))
		}
		at := 0
		for text := range slices.Chunk([]rune(run.Text), perLine) {
			var groups []string
			for group := range slices.Chunk([]byte(run.Bytes[2*at:][:2*len(text)]), 2*perGroup) {
				groups = append(groups, string(group))
			}
			t.line(fmt.Sprintf("%v  %-*s |%s|", run.Address+report.Address(at), 2*perLine+perLine/perGroup, strings.Join(groups, " "), string(text)))
			at += perLine
		}
	}
	return t.finish(m.Warnings)
}
