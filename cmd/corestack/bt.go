package main

import (
	"github.com/spf13/cobra"

	"corestack/internal/crash"
	"corestack/internal/report"
	"corestack/internal/target"
)

func newBacktraceCommand(out *output) *cobra.Command {
	var options target.Options
	var strict bool
	command := &cobra.Command{
		Use:   "bt DUMP [EXE | PART...]",
		Short: "Show where a process crashed, and every thread's stack",
		Long: `Show where a process crashed, and every thread's stack.

DUMP is an ELF core, a z/OS dump, a CEEDUMP or a z/OS job's output. It may be
compressed, or inside a bundle or an apport report; - is standard input. EXE is
the program that crashed, and a PART is a further file of a z/OS dump.

A core's executable and libraries are looked for at the paths that it records,
then beside it, then under --search, which also looks inside .deb and .rpm
packages and tar and zip archives. A file that differs from the one that ran is
not used.

The stacks include a Go program's goroutines, and Python's frames. In a process
that is stuck, bt says what each thread waits for, and finds deadlocks.`,
		Example: `  corestack bt core.1234
  corestack bt core.1234 build/app --sysroot /usr/s390x-linux-gnu
  corestack bt core.zst --search artifacts/ --json
  coredumpctl dump | corestack bt -
  corestack bt core.1234 --hang
  corestack bt PAYROLL.SYSMDUMP.TRS --format celqtbck
  corestack bt JOB04417.txt --listing PAYROLL.lst`,
		RunE: func(command *cobra.Command, args []string) error {
			dump, err := sortArguments(args, &options)
			if err != nil {
				return err
			}
			options.ListModules = out.isJSON() || out.format == formatMarkdown
			result, err := crash.Analyze(dump, options)
			if err != nil {
				return err
			}
			if err := out.write(command.OutOrStdout(), result, options.Details.Explanations); err != nil {
				return report.Unwritable.Fail("the report could not be written: %v", err)
			}
			if strict && result.Status == report.Partial {
				return exitPartial
			}
			return nil
		},
	}
	addInputFlags(command, &options)
	flags := command.Flags()
	flags.StringVar((*string)(&options.Thread), "thread", "", "show only the thread with this `id`")
	flags.BoolVar(&options.Brief, "brief", false, "show only the thread that crashed or is stuck")
	flags.BoolVar(&options.NoLines, "no-lines", false, "name frames from symbol tables alone")
	addSkipFlag(command, &options)
	addHangFlag(command, &options)
	addDetailFlags(command, &options)
	flags.Func("sp", "start the walk at this stack pointer or z/OS DSA `address`", setAddress(&options.SP))
	flags.Func("pc", "start the walk at this code `address`", setAddress(&options.PC))
	out.addFlags(command, formatCELQTBCK)
	flags.BoolVar(&strict, "strict", false, "exit 1 when the report is partial")
	command.MarkFlagsMutuallyExclusive("thread", "brief")
	command.MarkFlagsMutuallyExclusive("full", "no-lines")
	return command
}

func addDetailFlags(command *cobra.Command, options *target.Options) {
	flags := command.Flags()
	flags.BoolVar(&options.Details.Registers, "registers", false, "show each thread's registers")
	flags.BoolVar(&options.Details.Values, "full", false, "show arguments and locals, which may hold secrets")
	flags.BoolVar(&options.Details.Explanations, "explain", false, "say why each file, frame and signature was chosen")
	addSourceFlag(command, options)
	addSecretsFlag(command, options, "do not blank the arguments that are plainly secret")
}

func setAddress(address **uint64) func(string) error {
	return func(text string) error {
		addr, err := parseAddress(text)
		*address = &addr
		return err
	}
}
