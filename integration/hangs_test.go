//go:build integration

package integration

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// hangingJob is a job with testdata/hangs.c built as ./hangs.
type hangingJob struct{ job }

func newHangingJob(t *testing.T) hangingJob {
	if fixture.Read(t, "/proc/sys/kernel/core_pattern")[0] == '|' {
		t.Skip("the kernel pipes its cores to a program")
	}
	j := hangingJob{newJob(t)}
	j.build("-O2")
	return j
}

func (j hangingJob) build(flags ...string) {
	j.tool("gcc", append(flags, "-g", "-pthread", "testdata/hangs.c", "-o", filepath.Join(j.dir, "hangs"))...)
}

// expectTimeout runs a command in a folder of its own, and then triages a copy of that folder.
func (j hangingJob) expectTimeout(command string, want ...string) report.Triage {
	j.Helper()
	const gate = 3
	j.expectBugs("rm -rf ran copy; mkdir ran; cd ran; corestack run --json --timeout .4 -- "+command+" 2>/dev/null; exit $(($? != 0))", 1, want...)
	return j.expectBugs("cp -r ran copy; corestack triage --json --fail-on new copy", gate, want...)
}

func TestAHangHasOneSignatureWhicheverThreadStartedFirst(t *testing.T) {
	j := newHangingJob(t)
	for way, want := range map[string]string{
		"deadlock":       "deadlock | audit & transfer",
		"chain":          "hang | rebuild",
		"idle_and_fetch": "hang | consume & fetch",
		"idle_and_reply": "hang | await_reply & consume",
	} {
		j.expectTimeout("hangs "+way, want)
		j.expectTimeout("hangs "+way+" swapped", want)
	}
	j.tool("gcc", "-O2", "-static", "-pthread", "testdata/hangs.c", "-o", filepath.Join(j.dir, "no-lines"))
	j.expectTimeout("no-lines deadlock", "deadlock | audit & transfer")
	j.expectTimeout("no-lines idle_and_fetch", "hang | consume & fetch")
	j.expectTimeout("hangs chain", "hang | rebuild")
	j.expectBugs("corestack bundle copy/core* -o hang.zip >/dev/null; corestack triage --json hang.zip", 0, "hang | rebuild")
}

func TestABusyLoopIsSignedWhereverItIsCaught(t *testing.T) {
	j := newHangingJob(t)
	for _, level := range []string{"-O0", "-O2"} {
		j.build(level)
		for way, want := range map[string]string{
			"with_two_loops": "with_two_loops", "two_busy": "with_two_loops", "with_naps": "with_naps",
			"with_one_loop": "checksum | with_one_loop", "handled": "with_helpers | handled",
		} {
			j.expectTimeout("hangs "+way, "hang | "+want)
		}
		// These need no watching, so a plain signal will do.
		for way, want := range map[string]string{
			"with_helpers": "with_helpers", "with_inlined": "with_inlined", "with_switch": "with_switch", "with_recursion": "fibonacci | with_recursion",
		} {
			const dump = `rm -rf ran; mkdir ran; cd ran; ulimit -c unlimited
				for n in 1 2 3 4 5 6 7 8 9; do mkdir $n; (cd $n; timeout -s QUIT .1$n hangs %s) 2>/dev/null; done
				corestack triage --json --hang .`
			j.expectBugs(fmt.Sprintf(dump, way), 0, "hang | "+want)
		}
	}
}

func TestParentsThatOnlyWaitedAreNoBug(t *testing.T) {
	j := newHangingJob(t)
	for _, harness := range []string{
		`sh -c 'TEST; echo done'`, `sh -c 'out=$(TEST); echo done'`, `sh -c 'TEST | cat | cat'`, `sh -c 'TEST & while kill -0 $!; do sleep 1; done'`,
		`sh -c '(sleep 60; kill $$) & TEST'`, `timeout 60 TEST`, `hangs in_a_thread TEST`,
		`hangs reading TEST`, `hangs polling TEST`, `hangs polling hangs reading TEST`,
	} {
		result := j.expectTimeout(strings.ReplaceAll(harness, "TEST", "hangs await_reply"), "hang | await_reply")
		if len(result.Failed) > 0 {
			t.Errorf("%s: the failures are %v", harness, result.Failed)
		}
	}
	// The gate must not pass without the core of the one that hung.
	const loseIt = `rm $(corestack triage --json copy | sed -n 's/.*"example": "\(.*\)".*/\1/p'); `
	if output, status := j.sh(loseIt + "corestack triage copy --known known --write-known; corestack triage copy --known known --fail-on new"); status != 3 {
		t.Errorf("exit %d:\n%s", status, output)
	}
	if output, _ := j.sh("corestack run --json --timeout .4 --ignore-program hangs --fail-on new -- hangs fetch"); !strings.Contains(output, `"passed": false`) {
		t.Errorf("a timeout with no bug passes:\n%s", output)
	}
}

// A helper looks the same in every such hang, so it would hide a new one if it stood in for the test.
func TestAStuckTestWithAHelperIsABug(t *testing.T) {
	j := newHangingJob(t)
	j.expectTimeout("hangs napping hangs fetch", "hang | fetch", "hang | napping")
	j.expectTimeout("hangs watching hangs fetch", "hang | fetch", "hang | watching")
	j.expectTimeout("hangs asking_by_socket hangs fetch", "hang | asking_by_socket", "hang | fetch")
	j.expectTimeout("hangs asking_by_pipe hangs serving", "hang | asking_by_pipe", "hang | serving")
}

func TestAFaultBesideADeadlockStaysThatFault(t *testing.T) {
	j := newHangingJob(t)
	j.expectBugs("mkdir ran; cd ran; ulimit -c unlimited; hangs fault_beside_deadlock; corestack triage --json --hang .", 0, "null-dereference | crash_later")
}

func TestRunDumpsAGoProgram(t *testing.T) {
	j := newHangingJob(t)
	fixture.Write(t, []byte("package main\n\nimport \"time\"\n\nfunc main() { time.Sleep(time.Minute) }\n"), j.dir, "nap.go")
	j.sh("go build nap.go")
	t.Setenv("GOTRACEBACK", "")
	napped := j.expectTimeout("nap", "hang | main.main in nap.go")
	if wait := napped.Groups[0].Report.Threads[0].WaitsFor; wait == nil || *wait != (report.Wait{What: report.Sleep, Timed: true}) {
		t.Errorf("time.Sleep is the wait %+v", wait)
	}
	t.Setenv("GOTRACEBACK", "single")
	if result := j.expectBugs("corestack run --json --timeout .4 -- nap 2>/dev/null", 2); len(result.Failed) != 1 {
		t.Errorf("with GOTRACEBACK set, the failures are %v", result.Failed)
	}
}

func TestATimeoutUnderQEMU(t *testing.T) {
	j := newHangingJob(t)
	s390x := target{ABI: abisNamed("s390x")[0], T: t}
	s390x.tool("gcc", "-O2", "-g", "-static", "-pthread", "testdata/hangs.c", "-o", filepath.Join(j.dir, "guest"))
	j.expectTimeout("sh -c 'qemu-s390x $PWD/../guest with_helpers; echo done'", "hang | with_helpers")
}
