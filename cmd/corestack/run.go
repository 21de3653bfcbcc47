package main

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"corestack/internal/disk"
	"corestack/internal/triage"
	runner "corestack/internal/triage/run"
)

func newRunCommand(out *output) *cobra.Command {
	b, options := &batch{out: out}, runner.Options{}
	command := &cobra.Command{
		Use:   "run [flags] -- COMMAND...",
		Short: "Run a command with cores enabled, then triage those that it left",
		Long: `Run a command with cores enabled, then triage those that it left.

The exit status is the command's if that is not 0, and else as for triage. Unless
the format is text, the command's standard output goes to standard error.`,
		Example: `  corestack run -- make test
  corestack run --timeout 10m --format junit -- ctest >crashes.xml`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 || options.Timeout < 0 {
				return errors.New("name a command to run, after --, and a timeout that is not negative")
			}
			if err := b.prepare(command); err != nil {
				return err
			}
			options.Stdin, options.Stdout, options.Stderr = command.InOrStdin(), command.OutOrStdout(), command.ErrOrStderr()
			if out.isJSON() || out.format != formatText {
				options.Stdout = options.Stderr
			}
			outcome, err := runner.Command(args, options)
			if failure, ok := errors.AsType[*runner.StartError](err); ok {
				return errors.Join(err, exitStatus(failure.Status))
			} else if err != nil {
				return err
			}
			result, err := triage.Command(outcome, b.options)
			if err == nil {
				err = b.conclude(command.OutOrStdout(), result)
			}
			if outcome.Interrupt != nil {
				disk.EndBy(outcome.Interrupt)
			}
			if outcome.ExitStatus != 0 {
				return errors.Join(exitStatus(outcome.ExitStatus), err)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.Func("timeout", "after this `time`, such as 90s or 10m, make the command's processes dump", func(text string) (err error) {
		if strings.Trim(text, "0123456789.") == "" {
			text += "s"
		}
		options.Timeout, err = time.ParseDuration(text)
		return err
	})
	flags.StringArrayVar(&options.CoreDirs, "cores", nil, "a `dir` where cores may be left, besides the current one (repeatable)")
	b.addFlags(command)
	return command
}
