package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"corestack/internal/core/load"
	"corestack/internal/inspect"
	"corestack/internal/render"
	"corestack/internal/report"
	"corestack/internal/target"
)

func newSymbolizeCommand(out *output) *cobra.Command {
	var options target.Options
	command := &cobra.Command{
		Use:   "symbolize FILE [ADDRESS...]",
		Short: "Name addresses in a program or a dump, with inlined calls and lines",
		Long: `Name addresses in a program or a dump, with inlined calls and lines.

A number is an address as the file was linked, or as the process had it. In a
z/OS program object it is a file offset. With no ADDRESS, they are read from
standard input, which may be a log with glibc's backtrace_symbols in it.

` + addressHelp,
		Example: `  corestack symbolize build/app 0x1190 parse_header+0x24
  corestack symbolize core.1234 libc.so.6+0x2724a --json
  corestack symbolize build/app <server.log`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) == 1 && args[0] == load.StandardInput {
				return errors.New("name a file, and then addresses")
			}
			return inspect.Symbolize(args[0], options, func(symbolizer *inspect.Symbolizer) error {
				var shown []report.Warning
				answer := func() error {
					places := symbolizer.Flush()
					places.Warnings = slices.DeleteFunc(places.Warnings, func(w report.Warning) bool { return slices.Contains(shown, w) })
					shown = append(shown, places.Warnings...)
					return writeListing(command, out, places, render.PlacesText)
				}
				input := &addressInput{symbolizer: symbolizer, answer: answer}
				if len(args) > 1 && args[1] != load.StandardInput {
					return input.readArguments(args[1:])
				}
				if !out.isJSON() {
					input.complaints = command.ErrOrStderr()
				}
				return input.readLines(command.InOrStdin())
			})
		},
	}
	addInputFlags(command, &options)
	addListingFlag(command)
	command.Flags().BoolVar(&options.NoLines, "no-lines", false, "use symbol tables alone")
	out.addFormatFlags(command, formatText, formatJSON)
	return command
}
