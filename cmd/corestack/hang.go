package main

import (
	"github.com/spf13/cobra"

	"corestack/internal/target"
)

func addHangFlag(command *cobra.Command, options *target.Options) {
	command.Flags().BoolVar(&options.Hang, "hang", false, "the dump was taken because the process was stuck (implied for those of run --timeout)")
}
