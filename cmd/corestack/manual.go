//go:build manual

package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// Only the build that makes the packages has this command, which would add to every run's start-up.
func init() { commands = append(commands, newManualCommand) }

func newManualCommand(*output) *cobra.Command {
	return &cobra.Command{
		Use:    "manual DIR",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			root := command.Root()
			root.DisableAutoGenTag = true
			return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "corestack " + strings.TrimSpace(release), Manual: "User Commands"}, args[0])
		},
	}
}
