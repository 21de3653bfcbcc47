package main

import (
	"errors"

	"github.com/spf13/cobra"

	"corestack/internal/format/debuginfo"
	"corestack/internal/inspect"
	"corestack/internal/render"
	"corestack/internal/target"
)

func newDWARFCommand(out *output) *cobra.Command {
	var options target.Options
	var attribute debuginfo.Name
	command := &cobra.Command{
		Use:   "dwarf FILE ADDRESS",
		Short: "Show the DWARF entries and the unwind row behind an address, with their offsets",
		Long: `Show the DWARF entries and the unwind row behind an address, with their offsets.

Each attribute has the offsets of its name and its form in .debug_abbrev, and
the section, offset and length of its value.`,
		Example: `  corestack dwarf build/app 0x1190
  corestack dwarf build/app 0x1190 --attr DW_AT_producer --json`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("name a file and one address")
			}
			addr, err := parseAddress(args[1])
			if err != nil {
				return err
			}
			entries, err := inspect.DWARF(args[0], addr, attribute, options)
			if err != nil {
				return err
			}
			return writeListing(command, out, entries, render.DWARFText)
		},
	}
	command.Flags().Func("attr", "show only the attribute of this `name`", func(text string) error {
		var known bool
		if attribute, known = debuginfo.ParseAttribute(text); !known {
			return errors.New("use a name such as DW_AT_low_pc")
		}
		return nil
	})
	addSearchFlags(command, &options)
	out.addFormatFlags(command, formatText, formatJSON)
	return command
}
