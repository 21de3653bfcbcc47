package ceedump

import (
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
)

func TestPageHeading(t *testing.T) {
	const sampleTime = "2025-05-06T07:08:09"
	inBatch := report.Occasion{Time: sampleTime, JobID: "JOB00001", Step: "RUN"}
	tests := []struct {
		name, heading           string
		release, title, dumpJob string
		asid                    report.Address
		pid                     uint64
		occasion                report.Occasion
	}{
		{
			name:    "batch",
			heading: samplePageHeading("Asked for by the program", "SHOPJOB", 1),
			release: "3.1", title: "Asked for by the program", dumpJob: "SHOPJOB", asid: 0x2a, occasion: inBatch,
		},
		{
			name: "UNIX",
			heading: "CEE3DMP V2 R4.0: A snapshot      Tue May 06 07:08:09 2025     Page:    1\n" +
				"ASID: 00F0   PID: 4321   Parent PID: 99   User name: OPER\n",
			release: "2.4", title: "A snapshot", asid: 0xf0, pid: 4321, occasion: report.Occasion{Time: sampleTime},
		},
		{
			name:    "the first heading of a paste need not be page 1",
			heading: samplePageHeading("Later", "SHOPJOB", 7),
			release: "3.1", title: "Later", dumpJob: "SHOPJOB", asid: 0x2a, occasion: inBatch,
		},
		{
			name:    "CICS, in the afternoon",
			heading: "CEE3DMP V2 R4.0: A snapshot   05/06/25 7:08:09 PM   Page: 1\nTask Number: 57   Transaction ID: SHOP\n",
			release: "2.4", title: "A snapshot", occasion: report.Occasion{Time: "2025-05-06T19:08:09", Transaction: "SHOP", Task: "57"},
		},
		{
			name:    "a date of another country, and a step with no name",
			heading: "CEE3DMP V2 R4.0: A snapshot   06.05.25 19:08:09   Page: 1\nJob name: SHOPJOB   Step name:     UserID: OPER\n",
			release: "2.4", title: "A snapshot", dumpJob: "SHOPJOB", occasion: report.Occasion{TimeOfDay: "19:08:09"},
		},
		{
			name: "cut before the step's name", heading: "CEE3DMP V2 R4.0: A snap\nJob name: SHOPJOB   Step name:\nInformation for thread\n",
			release: "2.4", dumpJob: "SHOPJOB",
		},
		{name: "cut before the page number", heading: "CEE3DMP V1 R13.0: A snap\n", release: "1.13"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			want := report.Dump{Format: report.ZOSText, OS: arch.ZOS, Arch: "s390", PID: test.pid}
			want.Release = test.release
			want.Title = test.title
			want.Job = test.dumpJob
			want.ASID = test.asid
			want.Occasion = test.occasion
			expectEqual(t, "dump", readSample(t, test.heading+sampleTraceback).Dump, want)
		})
	}
}

func TestThreads(t *testing.T) {
	const first, second = "Information for thread 1111000000000000\n", "Information for thread 2222000000000001\n"
	waiting := entryHeading + callRow(1, "wait")
	tests := []struct {
		name, text string
		want       []string
		wantIDs    []report.ThreadID
	}{
		{name: "no heading", text: waiting, want: []string{"wait"}, wantIDs: []report.ThreadID{"1"}},
		{
			name:    "the thread that failed leads",
			text:    first + waiting + second + sampleTraceback + sampleBlock(protection),
			want:    []string{"CEEHDSP price main: CEE3204S S0C4", "wait"},
			wantIDs: []report.ThreadID{"2222000000000001", "1111000000000000"},
		},
		{
			name: "an empty thread is left out", text: first + second + waiting,
			want: []string{"wait"}, wantIDs: []report.ThreadID{"2222000000000001"},
		},
		{
			name: "a TCB names its thread", text: first + "TCB Address: 007FF000\n" + waiting,
			want: []string{"wait"}, wantIDs: []report.ThreadID{"0x7ff000"},
		},
		{
			name: "numbers that start again are another thread", text: waiting + callRow(1, "poll"),
			want: []string{"wait", "poll"}, wantIDs: []report.ThreadID{"1", "1"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			var ids []report.ThreadID
			for _, traceback := range text.Tracebacks {
				ids = append(ids, traceback.Thread.ID)
			}
			expectEqual(t, "tracebacks", summarize(text), test.want)
			expectEqual(t, "ids", ids, test.wantIDs)
			expectWarnings(t, text)
		})
	}
}

func TestTheMainProgramIsTheOldestFrameWithTheEnclavesName(t *testing.T) {
	text := "Information for enclave SHOP\nInformation for thread 1111000000000000\n" +
		entryHeading + callRow(1, "SHOP") + callRow(2, "SHOP") + callRow(3, "CEEBBEXT")
	var got []*bool
	for _, f := range soleTraceback(t, readSample(t, text)).Thread.Frames {
		got = append(got, f.MainProgram)
	}
	expectEqual(t, "main program", got, []*bool{new(false), new(true), new(false)})
}

func TestCutReports(t *testing.T) {
	const isCut = "the CEEDUMP is cut short"
	whole := sampleCEEDUMP("SHOPJOB", protection)
	withoutEnd := cutBefore(t, whole, endMessage)
	oldRelease := strings.Replace(withoutEnd, startMessage, "", 1)
	waiting := entryHeading + callRow(1, "wait")
	tests := []struct {
		name, text    string
		wantTruncated bool
		wantDoubt     string
		wantWarnings  []string
	}{
		{name: "whole", text: whole},
		{name: "an old release has no end message", text: oldRelease},
		{name: "a snapshot needs no failure", text: samplePageHeading("Snapshot", "SHOPJOB", 1) + waiting},
		{
			name: "no end message", text: withoutEnd,
			wantTruncated: true, wantDoubt: isCut, wantWarnings: []string{truncatedWarning},
		},
		{
			name: "a run-time message makes up for the cut", text: sampleMessage(protection, "price") + withoutEnd,
			wantTruncated: true, wantWarnings: []string{truncatedWarning},
		},
		{
			name: "the title tells of a failure that no thread shows", text: samplePageHeading(failureTitle, "SHOPJOB", 1) + waiting,
			wantTruncated: true, wantDoubt: isCut, wantWarnings: []string{truncatedWarning},
		},
		{
			name: "a second report ends before its traceback", text: whole + cutBefore(t, whole, "  Traceback:"),
			wantTruncated: true,
			wantWarnings:  []string{unreadFailureWarning("a CEEDUMP that ends before its traceback"), truncatedWarning},
		},
		{
			name: "a second report has only its heading", text: whole + samplePageHeading("Snapshot", "SHOPJOB", 1),
			wantWarnings: []string{unreadFailureWarning("a CEEDUMP that ends before its traceback")},
		},
		{
			name: "the first report ends before its traceback", text: startMessage + startMessage + sampleTraceback + sampleBlock(protection) + endMessage,
			wantTruncated: true,
			wantWarnings:  []string{unreadFailureWarning("a CEEDUMP that ends before its traceback"), truncatedWarning},
		},
		{
			name: "a second report ends before its failure", text: whole + startMessage + waiting,
			wantTruncated: true,
			wantWarnings:  []string{unreadFailureWarning("a CEEDUMP that ends before the thread that failed"), truncatedWarning, twoReportsWarning},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			expectEqual(t, "truncated", text.Dump.Truncated, test.wantTruncated)
			expectEqual(t, "doubt", text.Tracebacks[0].Doubt, test.wantDoubt)
			expectWarnings(t, text, test.wantWarnings...)
		})
	}
}

func TestSeveralReports(t *testing.T) {
	snapshot := samplePageHeading("Snapshot", "FIRST", 1) + startMessage + entryHeading + callRow(1, "wait") + endMessage
	three := snapshot + sampleCEEDUMP("SECOND", protection) + sampleCEEDUMP("THIRD", dataException)
	tests := []struct {
		name, text string
	}{
		{name: "with start and end messages", text: three},
		{name: "with page headings alone", text: strings.NewReplacer(startMessage, "", endMessage, "").Replace(three)},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			var jobs []string
			var numbers []int
			for _, traceback := range text.Tracebacks {
				jobs = append(jobs, traceback.Job)
				numbers = append(numbers, traceback.Thread.Report)
			}
			expectEqual(t, "tracebacks", summarize(text), []string{"CEEHDSP price main: CEE3204S S0C4", "wait", "CEEHDSP price main: CEE3207S S0C7"})
			expectEqual(t, "the job of the failure that leads", text.Dump.Job, "SECOND")
			expectEqual(t, "jobs", jobs, []string{"SECOND", "FIRST", "THIRD"})
			expectEqual(t, "numbers", numbers, []int{2, 1, 3})
			expectWarnings(t, text, "several-reports: the text holds 3 reports; the threads of all are shown, and the cause is that of number 2")
		})
	}
}

func TestErrnoGoesToItsOwnThread(t *testing.T) {
	text := readSample(t, "Information for thread 1111000000000000\n"+sampleTraceback+
		"Information for thread 2222000000000001\n"+entryHeading+callRow(1, "wait")+
		"Thread Id .... 2222000000000001 Errno ...... 129 Errnojr .... 05620062\n")
	expectEqual(t, "the first thread's", text.Tracebacks[0].Thread.Errno, nil)
	expectEqual(t, "errno", text.Tracebacks[1].Thread.Errno, new(129))
	expectEqual(t, "errnojr", text.Tracebacks[1].Thread.Errnojr, new(report.Address(0x05620062)))
}
