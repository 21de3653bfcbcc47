package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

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
}

func (o *output) addFormatFlags(command *cobra.Command, formats ...format) {
	command.Flags().Var(newChoice(&o.format, formats...), "format", "the output's form")
	command.Flags().BoolVar(&o.json, "json", false, "short for --format json")
}

func (o *output) addFlags(command *cobra.Command, more ...format) {
	o.addFormatFlags(command, append([]format{formatText, formatJSON, formatMarkdown}, more...)...)
	flags := command.Flags()
	flags.BoolVar(&o.raw, "raw", false, "one line for every frame, with nothing folded or merged")
	flags.Var(newChoice(&o.color, colorAuto, colorAlways, colorNever), "color", "auto honours NO_COLOR and pipes")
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

func writeListing[T render.Listing](command *cobra.Command, out *output, listing *T, asText, asJSON func(io.Writer, *T) error) error {
	write := asText
	if out.isJSON() {
		write = asJSON
	}
	if err := write(command.OutOrStdout(), listing); err != nil {
		return report.Unwritable.Fail("the output could not be written: %v", err)
	}
	return nil
}

// choice is a flag that takes one of a few words; the first is the default.
type choice[T ~string] struct {
	value   *T
	allowed []T
}

func newChoice[T ~string](value *T, allowed ...T) choice[T] {
	*value = allowed[0]
	return choice[T]{value: value, allowed: allowed}
}

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string {
	words := make([]string, len(c.allowed))
	for i, word := range c.allowed {
		words[i] = string(word)
	}
	return strings.Join(words, "|")
}

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.allowed, T(word)) {
		return fmt.Errorf("use %s", c.Type())
	}
	*c.value = T(word)
	return nil
}
