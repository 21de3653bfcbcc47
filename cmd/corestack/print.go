package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"corestack/internal/inspect"
	"corestack/internal/render"
	"corestack/internal/report"
	"corestack/internal/target"
)

func newPrintCommand(out *output) *cobra.Command {
	var options target.Options
	var frame int
	command := &cobra.Command{
		Use:   "print DUMP EXPRESSION...",
		Short: "Show the values of variables in a core",
		Long: `Show what expressions stand for in an ELF core. Nothing is ever run.

An EXPRESSION has names, members, ->, *, &, subscripts and casts, in C's syntax.
A name is looked for among the frame's locals, then among its file's statics,
and then among the globals. One that has only a symbol needs a cast.`,
		Example: `  corestack print core.1234 'order->customer->name' 'totals[2]'
  corestack print core.1234 --thread 1240 --frame 3 '*request'
  corestack print core.1234 '(char *)current_query' --json`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("name a core, and at least one expression")
			}
			question := inspect.Question{Expressions: args[1:]}
			if command.Flags().Changed("frame") {
				question.Frame = &frame
			}
			values, err := inspect.Print(args[0], question, options)
			if err != nil {
				return err
			}
			return writeListing(command, out, values, func(w io.Writer, values *report.Values) error {
				return render.ValuesText(w, values, out.textOptions())
			})
		},
	}
	addInputFlags(command, &options)
	flags := command.Flags()
	flags.StringVar((*string)(&options.Thread), "thread", "", "the `id` of the thread (default: the one that crashed or is stuck)")
	flags.IntVar(&frame, "frame", 0, "the frame's `number`, as bt shows it (default: the blamed one)")
	addSkipFlag(command, &options)
	addHangFlag(command, &options)
	out.addFormatFlags(command, formatText, formatJSON)
	out.addColorFlag(command)
	return command
}
