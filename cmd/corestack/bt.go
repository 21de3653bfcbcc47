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
		Use:   "bt CORE [EXE]",
		Short: "Show where a process crashed, and every thread's stack",
		Long: `Show where a process crashed, and every thread's stack.

The executable and libraries are looked for at the paths that the core records,
then beside the core. A file that differs from the one that ran is not used.`,
		Example: `  corestack bt core.1234
  corestack bt core.1234 build/app --sysroot /usr/s390x-linux-gnu
  corestack bt core.1234 --search artifacts/ --json`,
		RunE: func(command *cobra.Command, args []string) error {
			dump, err := sortArguments(args, &options.Files.Exe)
			if err != nil {
				return err
			}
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
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&options.Files.Exe, "exe", "e", "", "the program that crashed; the `file` is still checked against the core")
	flags.StringVar(&options.Files.Sysroot, "sysroot", "", "the target's root `dir`; with it, this machine's libraries are never used")
	flags.StringArrayVarP(&options.Files.Search, "search", "s", nil, "a `dir` tree of binaries and debug files (repeatable)")
	flags.StringArrayVar(&options.Files.DebugDirs, "debug-dir", nil, "a `dir` of separate debug files, besides /usr/lib/debug (repeatable)")
	flags.StringVar((*string)(&options.Thread), "thread", "", "show only the thread with this `id`")
	flags.BoolVar(&options.Brief, "brief", false, "show only the crashed thread")
	flags.BoolVar(&options.NoLines, "no-lines", false, "name frames from symbol tables alone")
	out.addFlags(command)
	flags.BoolVar(&strict, "strict", false, "exit 1 when the report is partial")
	command.MarkFlagsMutuallyExclusive("thread", "brief")
	return command
}

// sortArguments returns the dump, and sets exe if one is given too. The files' headers settle the order.
func sortArguments(args []string, exe *string) (dump string, err error) {
	switch {
	case len(args) == 0:
		return "", errors.New("name a core file")
	case len(args) > 2:
		return "", errors.New("name one core file, and at most its executable")
	case len(args) == 2 && *exe != "":
		return "", errors.New("the executable is named twice, with --exe and as an argument")
	case len(args) == 1:
		dump = args[0]
	case load.IsProgram(args[0]):
		dump, *exe = args[1], args[0]
	default:
		dump, *exe = args[0], args[1]
	}
	if dump == "-" {
		return "", report.Unsupported.Fail("a core cannot be read from standard input; save it to a file and name that")
	}
	return dump, nil
}
