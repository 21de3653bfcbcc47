package main

import (
	"errors"

	"github.com/spf13/cobra"

	"corestack/internal/core/load"
	"corestack/internal/crash"
	"corestack/internal/report"
)

func newBacktraceCommand(out *output) *cobra.Command {
	var options crash.Options
	var strict bool
	command := &cobra.Command{
		Use:   "bt DUMP [EXE | PART...]",
		Short: "Show where a process crashed, and every thread's stack",
		Long: `Show where a process crashed, and every thread's stack.

DUMP is an ELF core, a z/OS dump, or a CEEDUMP or job log. It may be compressed
or inside an apport report; - is standard input.

A core's executable and libraries are looked for at the paths that it records,
then beside it. A file that differs from the one that ran is not used.`,
		Example: `  corestack bt core.1234
  corestack bt core.1234 build/app --sysroot /usr/s390x-linux-gnu
  corestack bt core.zst --search artifacts/ --json
  coredumpctl dump | corestack bt -
  corestack bt PAYROLL.SYSMDUMP.TRS --format celqtbck`,
		RunE: func(command *cobra.Command, args []string) error {
			dump, further, err := sortArguments(args)
			if err != nil {
				return err
			}
			options.Further = further
			options.ListModules = out.isJSON()
			result, err := crash.Analyze(dump, options)
			if err != nil {
				return err
			}
			if err := out.write(command.OutOrStdout(), result); err != nil {
				return report.Unwritable.Fail("the report could not be written: %v", err)
			}
			if strict && result.Status == report.Partial {
				return errPartial
			}
			return nil
		},
	}
	addInputFlags(command, &options)
	flags := command.Flags()
	flags.StringVar((*string)(&options.Thread), "thread", "", "show only the thread with this `id`")
	flags.BoolVar(&options.Brief, "brief", false, "show only the crashed thread")
	flags.BoolVar(&options.NoLines, "no-lines", false, "name frames from symbol tables alone")
	out.addFlags(command)
	flags.BoolVar(&strict, "strict", false, "exit 1 when the report is partial")
	command.MarkFlagsMutuallyExclusive("thread", "brief")
	return command
}

// sortArguments returns the dump, and the other files. An executable may come first.
func sortArguments(args []string) (dump string, further []string, err error) {
	switch {
	case len(args) == 0:
		return "", nil, errors.New("name a core file, a z/OS dump or a CEEDUMP")
	case len(args) == 2 && load.IsProgram(args[0]):
		dump, further = args[1], args[:1]
	default:
		dump, further = args[0], args[1:]
	}
	return dump, further, nil
}
