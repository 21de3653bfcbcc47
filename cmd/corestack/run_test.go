package main

import (
	"encoding/json"
	"fmt"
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
		got := corestack(append(append([]string{"run", "--json", "-s", search}, flags...), "--", "sh", "-c", script)...)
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
	expectText(t, got.stdout, string(report.NoCore), "died of SIGKILL")
	expect(t, "the status for no such command", corestack("run", "--", "./missing").status, 127)
}
