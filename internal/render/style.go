package render

import (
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
