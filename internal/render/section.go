package render

import (
	"fmt"

	"corestack/internal/report"
)

// section names the control section of a z/OS frame that has no other name.
func (t *textWriter) section(frame *report.Frame) string {
	if frame.CSECT == "" || frame.Function != "" || frame.CompileUnitOffset == nil {
		return ""
	}
	return " " + t.aside.Sprint(Printable(fmt.Sprintf("(section %s+%v)", frame.CSECT, frame.CompileUnitOffset)))
}
