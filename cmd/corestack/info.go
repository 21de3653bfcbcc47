package main

import (
	"io"

	"github.com/spf13/cobra"

	"corestack/internal/inspect"
	"corestack/internal/render"
	"corestack/internal/target"
)

func newInfoCommand(out *output) *cobra.Command {
	var options target.Options
	command := describing(out, &options, inspect.Info, render.InfoText, &cobra.Command{
		Use:   "info DUMP [PART...]",
		Short: "Show a dump's process, CPU, system and cause, and whether it is whole",
		Example: `  corestack info core.zst
  corestack info PAYROLL.SYSMDUMP --json`,
	})
	addSecretsFlag(command, &options, "do not blank the arguments that are plainly secret")
	return command
}

func newModulesCommand(out *output) *cobra.Command {
	return describing(out, &target.Options{}, inspect.Modules, render.ModulesText, &cobra.Command{
		Use:   "modules DUMP [EXE | PART...]",
		Short: "List the files that a dump needs, and what was found for each",
		Example: `  corestack modules core.1234
  corestack modules core.1234 --search artifacts/ --json`,
	})
}

// describing completes a command that takes a dump as bt does, and prints one listing.
func describing[T render.Listing](out *output, options *target.Options, describe func(string, target.Options) (*T, error), asText func(io.Writer, *T) error, command *cobra.Command) *cobra.Command {
	command.RunE = func(command *cobra.Command, args []string) error {
		dump, err := sortArguments(args, options)
		if err != nil {
			return err
		}
		listing, err := describe(dump, *options)
		if err != nil {
			return err
		}
		return writeListing(command, out, listing, asText)
	}
	addInputFlags(command, options)
	out.addFormatFlags(command, formatText, formatJSON)
	return command
}
