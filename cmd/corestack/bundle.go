package main

import (
	"errors"

	"github.com/spf13/cobra"

	"corestack/internal/inspect"
	"corestack/internal/render"
	"corestack/internal/target"
)

func newBundleCommand(out *output) *cobra.Command {
	var options target.Options
	var path string
	var noFiles bool
	command := &cobra.Command{
		Use:   "bundle DUMP [EXE | PART...] -o FILE",
		Short: "Write a small zip from which bt gives the same stacks anywhere",
		Long: `Write a small zip from which bt gives the same stacks anywhere.

It holds the dump, cut down to its stacks and the pages that the report read, and
the files that the stacks run through. The environment's values and secret
arguments are blanked, but the stacks can hold other secrets.`,
		Example: `  corestack bundle core.1234 -o crash.zip
  corestack bt crash.zip`,
		RunE: func(command *cobra.Command, args []string) error {
			dump, err := sortArguments(args, &options)
			if err != nil {
				return err
			}
			if path == "" || path == "-" {
				return errors.New("name the file to write, with -o")
			}
			written, err := inspect.Bundle(dump, path, !noFiles, options)
			if err != nil {
				return err
			}
			return writeListing(command, out, written, render.BundleText)
		},
	}
	command.Flags().StringVarP(&path, "output", "o", "", "the `file` to write")
	command.Flags().BoolVar(&noFiles, "no-files", false, "leave out executables, libraries and debug files")
	addSecretsFlag(command, &options, "keep the environment's values, and the arguments that are plainly secret")
	addInputFlags(command, &options)
	out.addFormatFlags(command, formatText, formatJSON)
	return command
}
