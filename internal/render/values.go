package render

import (
	"io"
	"strings"

	"corestack/internal/report"
)

// ValuesText writes each expression with its value, and under that its type and where its name was found.
func ValuesText(w io.Writer, values *report.Values, options TextOptions) error {
	t := newTextWriter(w, options)
	for _, v := range values.Values {
		name := v.Expression
		if strings.HasPrefix(name, "::") {
			name = "(" + name + ")" // a line that starts with :: would have to be escaped, for a CI service's log
		}
		variable := report.Variable{Name: name, Value: v.Value, Unavailable: v.Unavailable, MayBeUnset: v.MayBeUnset}
		t.line(t.assignment(variable))
		about := v.Type
		if v.Type != "" && v.Origin != "" {
			about += ", "
		}
		if v.Origin != "" {
			about += "from " + v.Origin
		}
		if about != "" {
			t.line(t.aside.Sprint("    " + Printable(about)))
		}
	}
	return t.finish(values.Warnings)
}

// assignment spells a variable with its value, or with the reason why it has none.
func (t *textWriter) assignment(v report.Variable) string {
	value := Printable(v.Value)
	if v.Unavailable != "" {
		value = t.aside.Sprint("<unavailable: " + Printable(v.Unavailable) + ">")
	} else if v.MayBeUnset {
		value += t.doubt.Sprint(" (perhaps not yet set)")
	}
	return Printable(v.Name) + " = " + value
}
