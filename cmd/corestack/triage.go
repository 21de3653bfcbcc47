package main

import (
	"errors"

	"github.com/spf13/cobra"

	"corestack/internal/triage"
)

func newTriageCommand(out *output) *cobra.Command {
	b := &batch{out: out}
	command := &cobra.Command{
		Use:   "triage PATH...",
		Short: "Group the dumps and saved reports under these paths by bug",
		Long: `Group the dumps and saved reports under these paths by bug.

Dumps are told by their content. What bt --json and triage --json have saved is
merged in, so shards of a job add up to the result of one run.`,
		Example: `  corestack triage cores/ --search build/
  corestack triage cores/ --known known-crashes.txt --fail-on new
  corestack triage shard-*.json --known known-crashes.txt --prune-known
  corestack triage shard-*.json --format html >crashes.html`,
		RunE: func(command *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name the files or directories to search for dumps")
			}
			if err := b.prepare(command); err != nil {
				return err
			}
			result, err := triage.Paths(paths, b.options)
			if err != nil {
				return err
			}
			return b.conclude(command.OutOrStdout(), result)
		},
	}
	b.addFlags(command)
	addHangFlag(command, &b.options.Crash)
	return command
}
