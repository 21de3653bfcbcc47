package triage

import (
	"bytes"
	"fmt"
	"testing"

	"corestack/internal/crash"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/internal/triage/run"
	"corestack/tools/fixture"
)

func TestCoreOfTheEmulatorIsNoBug(t *testing.T) {
	options := Options{Known: knownList(t, string(idA)), FailOn: report.FailOnNew}
	result := batchOf(options, dump{path: "core", program: "/usr/bin/qemu-sparc64-static"}).conclude()
	expectAll(t, "the bugs", bugsOf(result), nil)
	expectAll(t, "the failures", failuresOf(result.Failed), []string{"core: no-core"})
	expect(t, "whether the gate passes", result.Gate.Passed, false)

	result = batchOf(options, dump{path: "core", program: "/srv/qemu-arm-tests"}).conclude()
	expectAll(t, "the bugs of a program with a similar name", bugsOf(result), []string{"core"})
}

func TestCoreOfTheGuestStandsForTheEmulators(t *testing.T) {
	original, err := crash.Analyze(fixture.Path("x86-64", "orders.core"), target.Options{})
	check(t, err)
	emulator := string(bytes.ReplaceAll(fixture.Read(t, fixture.Path("x86-64", "orders.core")), []byte("/srv/app/orders"), []byte("/bin/qemu-s390x")))
	guest := string(fixture.Read(t, fixture.Path("s390x", "hook.core")))
	name := fmt.Sprintf("qemu_app_20260101-120000_%d.core", original.Dump.PID)

	writeTree(t, map[string]string{"core": emulator, name: guest})
	for _, paths := range [][]string{{"."}, {"core"}, {"core", "./" + name}} {
		result := triaged(t, Options{}, paths...)
		expect(t, fmt.Sprint("the bugs and failures in ", paths), fmt.Sprint(len(result.Groups), result.Groups[0].Count, len(result.Failed)), "1 1 0")
		expect(t, "the bug's CPU", result.Groups[0].Report.Dump.Arch, "s390x")
	}

	result, err := Command(&run.Outcome{Cores: []string{"core"}}, Options{})
	check(t, err)
	expectAll(t, "the failures if the guest's core is an earlier run's", failuresOf(result.Failed), []string{name + ": no-core"})

	writeTree(t, map[string]string{name: emulator})
	expectAll(t, "the failures if the emulator's core has that name", failuresOf(triaged(t, Options{}, ".").Failed), []string{name + ": no-core"})
}
