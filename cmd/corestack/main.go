// Corestack prints the backtraces in a core dump, on any machine.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	_ "corestack/cmd/corestack/startup"
	"corestack/internal/render"
	"corestack/internal/report"
)

// exitStatus is part of the command-line contract.
type exitStatus int

const (
	exitReport   exitStatus = 0
	exitPartial  exitStatus = 1
	exitNoReport exitStatus = 2
	exitGate     exitStatus = 3
	exitUsage    exitStatus = 64
	exitInternal exitStatus = 70
)

// Error lets a command that has printed its report end with a status.
func (s exitStatus) Error() string { return "" }

func main() {
	delayCollection()
	os.Exit(int(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)))
}

var commands = []func(*output) *cobra.Command{
	newBacktraceCommand, newInfoCommand, newModulesCommand, newTriageCommand, newRunCommand, newBundleCommand,
	newPrintCommand, newReadCommand, newDisassembleCommand, newSymbolizeCommand, newSymbolsCommand, newDWARFCommand,
}

func newRootCommand(out *output) *cobra.Command {
	root := &cobra.Command{
		Use:   "corestack",
		Short: "Print the backtraces in a core dump, on any machine",
		Long: `Print the cause and the backtraces in an ELF core, a z/OS dump, a CEEDUMP or a
z/OS job's output. It needs no debugger, and no toolchain for the system that
the dump is from. It uses no network unless DEBUGINFOD_URLS names a server.

The exit status is 0 if a report was printed, 1 if --strict finds it partial,
2 if there is no report, 3 if the gate of --fail-on has failed, 64 if the
command line is wrong, and 70 after an internal error.

The manual starts at README.md, which is installed in share/doc/corestack.`,
		Example: `  corestack bt core.1234
  corestack triage cores/ --search build/
  corestack run --timeout 30m -- make test`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, newCommand := range commands {
		root.AddCommand(newCommand(out))
	}
	return root
}

// addCompletionCommand must follow SetOut, which cobra reads at this point.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if command, _, err := root.Find([]string{"completion"}); err == nil {
		command.Example = "  source <(corestack completion bash)"
	}
}

func execute(root *cobra.Command) (command *cobra.Command, err error) {
	defer report.Recover(&err)
	return root.ExecuteC()
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) exitStatus {
	var out output
	root := newRootCommand(&out)
	root.SetIn(stdin)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	addCompletionCommand(root)
	command, err := execute(root)
	if err == nil {
		return exitReport
	}
	status, isStated := errors.AsType[exitStatus](err)
	if _, failed := errors.AsType[*report.Failure](err); isStated && !failed {
		return status
	}
	failure := describeFailure(command, err)
	if failure.Code == report.Internal {
		fmt.Fprintln(stderr, "corestack:", failure.Message)
	} else {
		fmt.Fprintln(stderr, "corestack:", render.Printable(failure.Message))
	}
	if out.isJSON() && !out.hasEnded {
		_ = render.FailureJSON(stdout, failure) // the message is on stderr too
	}
	switch {
	case isStated:
		return status
	case failure.Code == report.Usage:
		return exitUsage
	case failure.Code == report.Internal:
		return exitInternal
	}
	return exitNoReport
}

// describeFailure treats an error that is not one of ours as cobra's, which is always about usage.
func describeFailure(command *cobra.Command, err error) *report.Failure {
	if cause, ok := errors.AsType[*report.Failure](err); ok {
		return &report.Failure{Code: cause.Code, Message: strings.TrimSpace(err.Error())}
	}
	message := strings.Join(strings.Fields(err.Error()), " ")
	return &report.Failure{Code: report.Usage, Message: fmt.Sprintf("%s; see `%s --help`", message, command.CommandPath())}
}
