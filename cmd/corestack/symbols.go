package main

import (
	"errors"

	"github.com/spf13/cobra"

	"corestack/internal/inspect"
	"corestack/internal/render"
	"corestack/internal/target"
)

func newSymbolsCommand(out *output) *cobra.Command {
	var options target.Options
	command := &cobra.Command{
		Use:   "symbols FILE [PART...]",
		Short: "List the functions in an ELF file, a z/OS program object or a dump",
		Long: `List the functions in an ELF file, a z/OS program object or a dump.

Each line has an entry point, a size in bytes and a name. In a z/OS program
object the entry point is a file offset.`,
		Example: `  corestack symbols build/app
  corestack symbols PAYROLL.SYSMDUMP --json`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a file")
			}
			options.ExtraFiles = args[1:]
			list, err := inspect.Symbols(args[0], options)
			if err != nil {
				return err
			}
			return writeListing(command, out, list, render.SymbolsText)
		},
	}
	addInputFlags(command, &options)
	out.addFormatFlags(command, formatText, formatJSON)
	return command
}
