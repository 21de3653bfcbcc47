package main

import (
	"github.com/spf13/cobra"

	"corestack/internal/lang"
	"corestack/internal/target"
)

func addSkipFlag(command *cobra.Command, options *target.Options) {
	command.Flags().Func("skip-frame", "neither blame nor sign the functions that match this `pattern` (repeatable)", func(text string) error {
		pattern, err := lang.ParsePattern(text)
		options.SkippedFrames = append(options.SkippedFrames, pattern)
		return err
	})
}
