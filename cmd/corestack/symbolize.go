package main

import (
	"cmp"
	"errors"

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
			return symbolize(command, out, options, args[0], args[1:])
		},
	}
	addInputFlags(command, &options)
	addListingFlag(command)
	command.Flags().BoolVar(&options.NoLines, "no-lines", false, "use symbol tables alone")
	out.addFormatFlags(command, formatText, formatJSON)
	return command
}

func symbolize(command *cobra.Command, out *output, options target.Options, path string, addresses []string) error {
	input := &addressInput{answers: render.PlacesText(command.OutOrStdout()), complaints: command.ErrOrStderr()}
	if out.isJSON() {
		input.answers = render.PlacesJSON(command.OutOrStdout())
	}
	err := inspect.Symbolize(path, options, func(symbolizer *inspect.Symbolizer) error {
		input.symbolizer = symbolizer
		if len(addresses) > 0 && addresses[0] != load.StandardInput {
			return input.readArguments(addresses)
		}
		return input.readLines(command.InOrStdin())
	})
	if !input.hasAnswered {
		return err
	}

	// The answers are on their way, so a failure has to go in their JSON object.
	var failure *report.Failure
	if cause := cmp.Or(err, input.firstComplaint()); cause != nil {
		failure = describeFailure(command, cause)
	}
	out.hasEnded = true
	err = cmp.Or(err, cannotWriteOutput(input.answers.End(failure)))
	if err == nil && failure != nil {
		return exitUsage // the user has been told of the bad lines
	}
	return err
}
