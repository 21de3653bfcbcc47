package render

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"corestack/internal/report"
)

// Markdown writes the title as a heading, and the text report as a block under it.
func Markdown(w io.Writer, r *report.Report, options TextOptions) error {
	options.Color = false
	_, err := fmt.Fprintf(w, "### %s\n\n%s", codeSpan(plainTitle(r)), fenced(plainText(r, options)))
	return err
}

func plainTitle(r *report.Report) string { return newTextWriter(io.Discard, TextOptions{}).title(r) }

func plainText(r *report.Report, options TextOptions) string {
	var text bytes.Buffer
	_ = Text(&text, r, options) // a buffer takes everything
	return text.String()
}

// ticksAround returns more backticks than text has in a row, so that nothing in it ends the code that they start.
func ticksAround(text string, least int) string {
	for _, run := range regexp.MustCompile("`+").FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// codeSpan is used for all text from a dump, since escapes do not stop links and mentions.
func codeSpan(text string) string {
	ticks := ticksAround(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func fenced(text string) string {
	fence := ticksAround(text, 3)
	return fence + "text\n" + text + fence + "\n"
}
