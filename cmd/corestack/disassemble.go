package main

import (
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"corestack/internal/core/load"
	"corestack/internal/inspect"
	"corestack/internal/inspect/address"
	"corestack/internal/render"
	"corestack/internal/report"
	"corestack/internal/target"
)

func newDisassembleCommand(out *output) *cobra.Command {
	var options target.Options
	var frame int
	command := &cobra.Command{
		Use:   "disassemble DUMP [ADDRESS]",
		Short: "Show the instructions of the function that failed, or of another",
		Long: `Show the instructions of the function that failed, or of the one at an address.

The current instruction is marked with =>, and source lines stand between the
instructions. With an ADDRESS, DUMP may also be a program or a library.

` + addressHelp,
		Example: `  corestack disassemble core.1234 --exe build/app
  corestack disassemble core.1234 --frame 2
  corestack disassemble core.1234 libc.so.6+0x2724a --json`,
		RunE: func(command *cobra.Command, args []string) error {
			var selection inspect.Selection
			if command.Flags().Changed("frame") {
				selection.Frame = &frame
			}
			switch {
			case len(args) == 0 || len(args) > 2:
				return errors.New("name a dump, and perhaps an address")
			case len(args) == 2 && selection.Frame != nil:
				return errors.New("give an address or --frame, and not both")
			case len(args) == 2 && isProgramPath(args[1]):
				return errors.New("what follows the dump is an address; name the program with --exe")
			case len(args) == 2:
				wanted, err := address.Parse(args[1])
				if err != nil {
					return err
				}
				selection.Address = &wanted
			}
			listing, err := inspect.Disassemble(args[0], selection, options)
			if err != nil {
				return err
			}
			return writeListing(command, out, listing, func(w io.Writer, d *report.Disassembly) error { return render.DisassemblyText(w, d, out.textOptions()) })
		},
	}
	addInputFlags(command, &options)
	flags := command.Flags()
	flags.StringVar((*string)(&options.Thread), "thread", "", "take the frames and registers from the thread with this `id`")
	flags.IntVar(&frame, "frame", 0, "show the function of the frame with this `number`")
	addSkipFlag(command, &options)
	addHangFlag(command, &options)
	addSourceFlag(command, &options)
	addSecretsFlag(command, &options, "do not blank the literals in source lines that are plainly secret")
	out.addFormatFlags(command, formatText, formatJSON)
	out.addColorFlag(command)
	return command
}

// isProgramPath is for one who names the program as bt takes it. A bare name may be a function's.
func isProgramPath(arg string) bool {
	return filepath.Base(arg) != arg && load.IsProgram(arg)
}
