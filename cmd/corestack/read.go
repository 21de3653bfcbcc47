package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"corestack/internal/inspect"
	"corestack/internal/inspect/address"
	"corestack/internal/render"
	"corestack/internal/target"
)

func newReadCommand(out *output) *cobra.Command {
	var options target.Options
	command := &cobra.Command{
		Use:   "read DUMP ADDRESS [LENGTH]",
		Short: "Show a dump's memory, and what an address lies in",
		Long: `Show a dump's memory in hex beside its text, and what the address lies in.

LENGTH is in bytes, in decimal or with 0x; the default is 128.

` + addressHelp,
		Example: `  corestack read core.1234 0x7feffd10
  corestack read core.1234 rsp+0x8 8
  corestack read core.1234 '&current_query'
  corestack read PAYROLL.SYSMDUMP 50_082FE3A0 512`,
		RunE: func(command *cobra.Command, args []string) error {
			const longest = 16 << 20
			if len(args) < 2 || len(args) > 3 {
				return errors.New("name a dump, an address, and perhaps a length")
			}
			addr, err := address.Parse(args[1])
			if err != nil {
				return err
			}
			text := append(args, "128")[2]
			length, err := strconv.ParseUint(text, 0, 64)
			if err != nil || length == 0 || length > longest {
				return fmt.Errorf("%.40q is not a length; give a number of bytes from 1 to %d", text, longest)
			}
			memory, err := inspect.Read(args[0], addr, length, options)
			if err != nil {
				return err
			}
			return writeListing(command, out, memory, render.MemoryText)
		},
	}
	addInputFlags(command, &options)
	out.addFormatFlags(command, formatText, formatJSON)
	return command
}
