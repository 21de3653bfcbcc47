//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// The kernel's own cores are left to the integration tests, since where they go is a setting of the machine.
func TestRunTriagesOnlyWhatTheCommandLeft(t *testing.T) {
	orders, search := fixture.Path("m68k", "orders.core"), fixture.Path("m68k")
	t.Chdir(t.TempDir())
	fixture.Write(t, fixture.Read(t, fixture.Path("m68k", "hook.core")), "core.1")
	ran := func(script string, flags ...string) (result, report.Triage) {
		got := corestack(append(append([]string{"run", "--json", "--cores", ".", "-s", search}, flags...), "--", "sh", "-c", script)...)
		var left report.Triage
		if err := json.Unmarshal([]byte(got.stdout), &left); err != nil {
			t.Fatalf("%v in %q", err, got.stdout)
		}
		return got, left
	}
	got, left := ran("echo testing; mkdir deep; cp "+orders+" deep/dump", "--fail-on", "any")
	expectAll(t, "the bugs", bugs(&left), []string{"1 " + ordersID + " " + ordersText})
	expect(t, "the status and the command's output", fmt.Sprint(int(got.status), " ", got.stderr), "3 testing\n")

	got, _ = ran("cp "+orders+" again; exit 9", "--fail-on", "any")
	expect(t, "the status of a command that failed", got.status, 9)
	got, left = ran("true", "--fail-on", "any")
	expect(t, "a clean run", fmt.Sprint(int(got.status), len(left.Groups)), "0 0")

	got, left = ran("kill -KILL $$")
	expect(t, "a command that was killed", fmt.Sprint(int(got.status), " ", left.Run.Signal), "137 SIGKILL")
	expect(t, "its failure", left.Failed[0].Error.Code, report.LostCore)
	expectText(t, left.Warnings[0].Message, "died of SIGKILL")
	expect(t, "the status for no such command", corestack("run", "--", "./missing").status, 127)
}

// shell is `sh -c script`, in which $CS is corestack.
func shell(t *testing.T, script string) *exec.Cmd {
	command := process(t)
	command.Env = append(command.Env, "CS="+command.Path, "ORDERS="+fixture.Path("m68k", "orders.core"), "FILES="+fixture.Path("m68k"))
	command.Path, command.Args, command.Dir = "/bin/sh", []string{"sh", "-c", script}, t.TempDir()
	return command
}

// Each of these shards must be red in its own JSON, in JUnit and in a merge, even where the one core that was left is known.
func TestARunThatMayHaveMissedACrashFails(t *testing.T) {
	const run = `"$CS" run --json --fail-on new --known known -s "$FILES" `
	for name, test := range map[string]struct {
		script string
		want   report.FailureCode
	}{
		"a crash with no core":          {script: run + `sh -c 'ulimit -c 0; kill -SEGV $$'`, want: report.LostCore},
		"that behind a known one":       {script: run + `sh -c 'cp "$ORDERS" first; ulimit -c 0; kill -SEGV $$'`, want: report.LostCore},
		"a shell's status":              {script: run + `sh -c 'cp "$ORDERS" first; exit 134'`, want: report.LostCore},
		"an orphan's crash":             {script: run + `sh -c 'ulimit -c 0; sh -c "sleep .2; kill -BUS \$\$" &'`, want: report.LostCore},
		"a timeout with no core":        {script: run + `--timeout .2 sh -c 'ulimit -c 0; exec sleep 30'`, want: report.LostCore},
		"a hard limit of zero":          {script: `ulimit -c 0; ` + run + `true`, want: report.CannotWatch},
		"a directory that is not there": {script: run + `--cores coers true`, want: report.CannotWatch},
		"an empty core":                 {script: run + `touch core.12.app`, want: report.NotADump},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := shell(t, test.script)
			known := fixture.Write(t, []byte(ordersID), command.Dir, "known")
			saved, _ := command.Output() // the report says more
			var result report.Triage
			expect(t, "reading the report", json.Unmarshal(saved, &result), nil)
			hasCode := slices.ContainsFunc(result.Failed, func(f report.FailedDump) bool { return f.Error.Code == test.want })
			if !hasCode || result.Gate.Passed || command.ProcessState.Success() {
				t.Errorf("%v, with the failures %v", command.ProcessState, result.Failed)
			}
			merged := corestack("triage", fixture.Write(t, saved, t.TempDir(), "1.json"), "--known", known, "--fail-on", "new", "--format", "junit")
			expect(t, "the merge", merged.status, exitGate)
			expectText(t, merged.stdout, `<error message=`)
		})
	}
}

func TestRunEndsByItsSignalAndLeavesNothing(t *testing.T) {
	for _, ending := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		// The command ends well when it is told to, and has started a daemon that does not.
		command := process(t, "run", "--json", "--", "sh", "-c",
			`trap 'exit 0' TERM HUP; setsid sh -c 'trap "" TERM HUP; echo $$ >&2; exec sleep 60' & while :; do sleep .05; done`)
		var saved bytes.Buffer
		command.Dir, command.Stdout = t.TempDir(), &saved
		stderr := must(command.StderrPipe())
		signal.Notify(make(chan os.Signal, 1), ending) // a child inherits a signal that is ignored, but not one that is caught
		expect(t, "starting", command.Start(), nil)
		signal.Reset(ending)
		var daemon int
		must(fmt.Fscan(stderr, &daemon))
		expect(t, "sending the signal", command.Process.Signal(ending), nil)
		expect(t, "the end", fmt.Sprint(command.Wait()), "signal: "+ending.String())
		expect[error](t, "the daemon", syscall.Kill(daemon, 0), syscall.ESRCH)
		expectText(t, saved.String(), `"code": "interrupted"`)
	}
}

func TestRunBlanksItsCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	got := corestack("run", "--json", "--", "sh", "-c", "exit 139", "--password", "open sesame")
	expect(t, "the secret", strings.Contains(got.stdout, "sesame"), false)
	expectText(t, got.stdout, "exit 139 --password ***")
}

func TestTheReportsOwnFileIsNoShard(t *testing.T) {
	command := shell(t, `"$CS" triage . --json --fail-on any >crashes.json`)
	expect(t, "the gate", command.Run(), nil)
}
