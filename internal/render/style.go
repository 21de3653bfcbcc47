package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fatih/color"
)

// palette colours the parts of a text report.
type palette struct {
	alarm, heading, function, place, doubt, aside *color.Color
}

func newPalette(enabled bool) palette {
	pen := func(attributes ...color.Attribute) *color.Color {
		c := color.New(attributes...)
		if enabled {
			c.EnableColor()
		} else {
			c.DisableColor()
		}
		return c
	}
	return palette{
		alarm:    pen(color.FgRed, color.Bold),
		heading:  pen(color.Bold),
		function: pen(color.FgCyan, color.Bold),
		place:    pen(color.FgGreen),
		doubt:    pen(color.FgYellow),
		aside:    pen(color.Faint),
	}
}

// Printable escapes whatever in text could break a line or command a terminal.
func Printable(text string) string {
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r != utf8.RuneError && unicode.IsPrint(r) {
			safe.WriteString(text[:size])
		} else {
			quoted := strconv.Quote(text[:size])
			safe.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return safe.String()
}
