package main

import (
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"html"
	"os"
	"strconv"
	"strings"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

func deadlockCore() string { return fixture.Path("s390x", "deadlock.core") }

func TestADeadlockNamesItsCycle(t *testing.T) {
	r := backtrace(t, deadlockCore())
	audit, transfer := r.Threads[0], r.Threads[1]
	expectAll(t, "where they wait", []string{places(audit)[0], places(transfer)[0]}, marked(t, "deadlock.c", "audit", "transfer"))
	expect(t, "the main thread", string(transfer.ID), fmt.Sprint(r.Dump.PID))
	expect(t, "the verdict", fmt.Sprint(r.Crash.Kind, " ", r.Crash.Thread, " ", *r.Crash.Frame), fmt.Sprint("deadlock ", audit.ID, " 0"))
	expectAll(t, "the cycle", r.Crash.Cycle, []report.ThreadID{audit.ID, transfer.ID})
	expect(t, "the signature", r.Signature.Text+" "+string(r.Signature.Quality), "deadlock | audit & transfer strong")

	for _, flags := range [][]string{{"--brief"}, {"--hang"}, {"--thread", string(transfer.ID)}} {
		expect(t, fmt.Sprint("the signature with ", flags), backtrace(t, append(flags, deadlockCore())...).Signature.ID, r.Signature.ID)
	}
	expect(t, "the thread that --brief shows", backtrace(t, "--brief", deadlockCore()).Threads[0].ID, audit.ID)
}

func TestEveryFormatSaysWhoHoldsWhat(t *testing.T) {
	lines := []string{"holds mutex journal and waits for mutex accounts, in audit at", "holds mutex accounts and waits for mutex journal, in transfer at"}
	saved := fixture.Write(t, []byte(corestack("triage", "--json", "--brief", deadlockCore()).stdout), t.TempDir(), "1.json")
	for _, format := range []string{"text", "markdown", "junit", "html"} {
		for _, args := range [][]string{{deadlockCore()}, {deadlockCore(), "--brief"}, {saved}} {
			output := corestack(append([]string{"triage", "--format", format}, args...)...).stdout
			expectText(t, html.UnescapeString(output), lines...)
		}
	}
	expectText(t, corestack("bt", "--brief", deadlockCore()).stdout, lines...)
	var suites struct {
		Failure struct {
			Type string `xml:"type,attr"`
		} `xml:"testsuite>testcase>failure"`
	}
	expect(t, "reading JUnit", xml.Unmarshal([]byte(corestack("triage", "--format", "junit", deadlockCore()).stdout), &suites), nil)
	expect(t, "its type", suites.Failure.Type, "deadlock")
}

func TestTheDocsShowTheRealReportOfADeadlock(t *testing.T) {
	const command = "$ corestack bt testdata/cores/s390x/deadlock.core\n"
	_, shown, _ := strings.Cut(string(must(os.ReadFile("../../docs/hangs.md"))), command)
	shown, _, _ = strings.Cut(shown, "```")
	expect(t, "the report", corestack("bt", deadlockCore()).stdout, shown)
}

func TestHangLeavesAFaultAlone(t *testing.T) {
	for _, dump := range []string{fixture.Path("s390x", "threads.core"), fixture.Path("m68k", "trap.core"), zosPath("threads")} {
		expect(t, dump, corestack("bt", "--hang", dump).stdout, corestack("bt", dump).stdout)
	}
}

func TestAConsoleDumpIsAHang(t *testing.T) {
	const sdwaInHeader = 0x1fc
	ran := whatRan(t, "spaces-asid")
	frames := ran.Threads[0].Frames
	want := fmt.Sprintf("hang | %s | %s | %s", frames[1].name(), frames[2].name(), frames[3].name())
	// This job was only dumped with another that failed.
	expect(t, "with --hang", backtrace(t, zosPath("spaces-asid"), "--asid", ran.Args[1], "--hang").Signature.Text, want)

	dump := fixture.ZOS(t, "spaces-asid")
	binary.BigEndian.PutUint32(dump.Header()[sdwaInHeader:], 0)
	r := backtrace(t, dump.Save(), "--asid", ran.Args[1])
	expect(t, "the signature", r.Signature.Text, want)
	expect(t, "the task", fmt.Sprint(r.Crash.Thread, " ", r.Threads[0].Crashed, " ", r.Threads[0].WaitsFor.What), fmt.Sprint(ran.Threads[0].TID, " false condition"))
}

func TestZOSTasksShowTheirWaits(t *testing.T) {
	waits := map[string]report.WaitKind{}
	var system report.Thread
	for _, thread := range backtrace(t, zosPath("threads")).Threads {
		if thread.WaitsFor != nil {
			waits[thread.Frames[0].Function] = thread.WaitsFor.What
			system = thread
		}
	}
	expect(t, "the waits", fmt.Sprint(waits), "map[:event CEEOPCW:condition CEEOPJ:join CEEOPML:mutex]")

	// An ECB is shown only if it names the task's request block. This one is put in the task's saved R2.
	const newestRB, savedR1, savedR2, waitBit = 0, 0x34, 0x38, 1 << 31
	tcb := must(strconv.ParseUint(string(system.ID), 0, 64))
	dump := fixture.ZOS(t, "threads")
	dump.Put(tcb+savedR1, fmt.Sprintf("%08x", tcb+savedR2))
	for ecb, isShown := range map[uint64]bool{waitBit | dump.Word(tcb+newestRB): true, waitBit | tcb: false, dump.Word(tcb + newestRB): false} {
		dump.Put(tcb+savedR2, fmt.Sprintf("%08x", ecb))
		address := backtrace(t, dump.Save(), "--thread", string(system.ID)).Threads[0].WaitsFor.Address
		expect(t, fmt.Sprintf("an ECB of %#x is shown", ecb), address != nil && uint64(*address) == tcb+savedR2, isShown)
	}
}
