package main

import (
	"io"

	"github.com/fatih/color"
	"github.com/spf13/cobra"

	"corestack/internal/render"
	"corestack/internal/report"
)

type format string

const (
	formatText     format = "text"
	formatJSON     format = "json"
	formatMarkdown format = "markdown"
	formatJUnit    format = "junit"
	formatSARIF    format = "sarif"
	formatHTML     format = "html"
	formatCELQTBCK format = "celqtbck"
)

type colorMode string

const (
	colorAuto   colorMode = "auto"
	colorAlways colorMode = "always"
	colorNever  colorMode = "never"
)

// output holds the flags that shape a report.
type output struct {
	format    format
	color     colorMode
	json, raw bool
	// hasEnded says that a command has written a whole JSON object, which tells of any failure.
	hasEnded bool
}

func (o *output) addFormatFlags(command *cobra.Command, formats ...format) {
	addChoice(command, &o.format, "format", "the output's `form`", formats...)
	command.Flags().BoolVar(&o.json, "json", false, "short for --format json")
}

func (o *output) addFlags(command *cobra.Command, more ...format) {
	o.addFormatFlags(command, append([]format{formatText, formatJSON, formatMarkdown}, more...)...)
	command.Flags().BoolVar(&o.raw, "raw", false, "one line for every frame, with nothing folded or merged")
	o.addColorFlag(command)
}

func (o *output) addColorFlag(command *cobra.Command) {
	addChoice(command, &o.color, "color", "`when` to use colour, where auto honours NO_COLOR and pipes", colorAuto, colorAlways, colorNever)
}

func (o *output) isJSON() bool { return o.json || o.format == formatJSON }

func (o *output) textOptions() render.TextOptions {
	return render.TextOptions{Raw: o.raw, Color: o.color == colorAlways || o.color == colorAuto && !color.NoColor}
}

func (o *output) write(w io.Writer, r *report.Report, explain bool) error {
	options := o.textOptions()
	switch options.Explain = explain; {
	case o.isJSON():
		return render.JSON(w, r)
	case o.format == formatCELQTBCK:
		return render.CELQTBCK(w, r)
	case o.format == formatMarkdown:
		return render.Markdown(w, r, options)
	}
	return render.Text(w, r, options)
}

func writeListing[T render.Listing](command *cobra.Command, out *output, listing *T, write func(io.Writer, *T) error) error {
	if out.isJSON() {
		write = render.ListingJSON
	}
	return cannotWriteOutput(write(command.OutOrStdout(), listing))
}

// cannotWriteOutput returns nil if err is nil.
func cannotWriteOutput(err error) error {
	if err == nil {
		return nil
	}
	return report.Unwritable.Fail("the output could not be written: %v", err)
}
