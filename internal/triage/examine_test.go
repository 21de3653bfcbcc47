package triage

import (
	"testing"

	"corestack/internal/report"
)

// textWithThreeFailures is the report of a job log. Its first CEEDUMP has a thread that did not fail, and so has its second.
func textWithThreeFailures() *report.Report {
	thread := func(id report.ThreadID, inReport int, crashed bool) report.Thread {
		return report.Thread{ThreadHead: report.ThreadHead{ID: id, Crashed: crashed, ZOSThread: report.ZOSThread{Report: inReport}}}
	}
	second := dump{id: idB}.report()
	third := dump{id: idC}.report()
	r := dump{}.report()
	r.Dump.Format = report.ZOSText
	r.Dump.Job = "PAYRUN"
	r.Threads = []report.Thread{thread("first", 1, true), thread("second", 2, true), thread("waits", 1, false), thread("waits too", 2, false)}
	r.OtherFailures = []report.OtherFailure{
		{Status: report.Partial, Job: "SORT", Crash: second.Crash, Signature: second.Signature, ThreadIndex: new(1)},
		{Status: report.Complete, Job: "PRINT", Crash: third.Crash, Signature: third.Signature, ThreadIndex: new(len(r.Threads))},
	}
	r.Warnings = []report.Warning{{Code: report.SeveralReports}, {Code: report.AmbiguousText}}
	return r
}

func TestEachFailureInATextIsADumpOfItsOwn(t *testing.T) {
	wants := []struct {
		member  report.Member
		id      report.SignatureID
		threads []report.ThreadID
	}{
		{
			member: report.Member{Path: "log", Executable: "PAYRUN", Status: report.Complete, Quality: report.Strong},
			id:     idA, threads: []report.ThreadID{"first", "waits"},
		},
		{
			member: report.Member{Path: "log#2", Executable: "SORT", Status: report.Partial, Quality: report.Strong},
			id:     idB, threads: []report.ThreadID{"second"},
		},
		{
			member: report.Member{Path: "log#3", Executable: "PRINT", Status: report.Complete, Quality: report.Strong},
			id:     idC, // its thread is not among the report's
		},
	}
	var found finding
	found.addReport("log", textWithThreeFailures())
	expectAll(t, "the failures", failuresOf(found.Failed), nil)
	if len(found.Groups) != len(wants) {
		t.Fatalf("got %d groups, want %d", len(found.Groups), len(wants))
	}
	for i, want := range wants {
		g := found.Groups[i]
		var threads []report.ThreadID
		for _, thread := range g.Report.Threads {
			threads = append(threads, thread.ID)
		}
		expect(t, "the id", g.Signature.ID, want.id)
		expectAll(t, "the members", g.Members, []report.Member{want.member})
		expectAll(t, "the threads", threads, want.threads)
		expectAll(t, "the warnings", g.Report.Warnings, []report.Warning{{Code: report.AmbiguousText}})
	}
}

func TestIgnoringAJobLeavesTheOthersInItsText(t *testing.T) {
	b := newBatch(Options{Ignored: []string{"PAYRUN"}})
	addTo(b, "log", textWithThreeFailures())
	result := b.conclude()
	expectAll(t, "the bugs", bugsOf(result), []string{"log#2", "log#3"})
	expectAll(t, "the skipped", skippedOf(result), []string{"log"})
}
