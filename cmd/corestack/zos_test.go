package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// ran is what was noted while the code in a z/OS test dump ran.
type ran struct {
	Args             []string
	Abend, Condition string
	// Decoys had returned, and left their frames on the stack.
	Decoys  []string
	Threads []struct {
		TID     report.ThreadID
		Crashed bool
		// Tail is "none", or "startup" if up to six frames of the system may follow.
		Tail   string
		Frames []ranFrame
	}
}

// ranFrame lacks the fields that the dump gives no way to know.
type ranFrame struct {
	Function       json.RawMessage
	PC, DSA, Entry *report.Address
	Offset         *report.Offset
	Module         string
	MinRepeat      int `json:"min_repeat"`
}

func (f ranFrame) name() (name string) {
	_ = json.Unmarshal(f.Function, &name) // it is null or absent for a frame with no name
	return name
}

func (f ranFrame) matches(got *report.Frame) bool {
	return (f.Function == nil || f.name() == got.Function) && (f.Module == "" || f.Module == got.Module) &&
		agrees(f.PC, got.PC) && agrees(f.DSA, got.DSA) && agrees(f.Entry, got.Entry) && agrees(f.Offset, got.Offset)
}

func agrees[T comparable](want, got *T) bool { return want == nil || got != nil && *got == *want }

func whatRan(t testing.TB, name string) (r ran) {
	t.Helper()
	if err := json.Unmarshal(fixture.Read(t, fixture.Path("zos", name+".json")), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

// crashedFrames returns the frames of the task that failed.
func (r ran) crashedFrames() []ranFrame {
	for _, thread := range r.Threads {
		if thread.Crashed {
			return thread.Frames
		}
	}
	return nil
}

// expectFrames requires the stack to start with these frames, and returns the rest of it.
func expectFrames(t *testing.T, got []*report.Frame, want []ranFrame) []*report.Frame {
	t.Helper()
	for i, frame := range want {
		count := max(1, frame.MinRepeat)
		if len(got) < count || slices.ContainsFunc(got[:count], func(f *report.Frame) bool { return !frame.matches(f) }) {
			wanted, _ := json.Marshal(frame)
			found, _ := json.Marshal(got[:min(1, len(got))])
			t.Fatalf("frame %d:\n got %s\nwant %s", i, found, wanted)
		}
		got = got[count:]
	}
	return got
}

func zosPath(name string) string {
	if name == "multi-part" {
		name += ".X002" // the others are found beside it
	}
	return fixture.Path("zos", name+".gz")
}

func TestZOSStacksAreTheCallsThatRan(t *testing.T) {
	cases, _ := filepath.Glob(fixture.Path("zos", "*.json"))
	expect(t, "the number of dumps", len(cases), 43)
	for _, path := range cases {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := whatRan(t, name)
			r := backtrace(t, append(want.Args, zosPath(name))...)
			if expect(t, "whether it failed", r.Crash != nil, want.Abend != ""); r.Crash != nil {
				expect(t, "the abend and condition", r.Crash.Code+r.Crash.Condition, want.Abend+want.Condition)
			}
			expect(t, "the number of tasks", len(r.Threads), len(want.Threads))
			for _, thread := range want.Threads {
				got := r.Threads[slices.IndexFunc(r.Threads, func(got report.Thread) bool { return got.ID == thread.TID })]
				expect(t, "crashed", got.Crashed, thread.Crashed)
				rest := expectFrames(t, got.Frames, thread.Frames)
				if len(rest) > map[string]int{"startup": 6}[thread.Tail] || slices.ContainsFunc(rest, func(f *report.Frame) bool { return slices.Contains(want.Decoys, f.Function) }) {
					t.Errorf("task %s goes on: %v", got.ID, functions(got))
				}
			}
			damaged := slices.Contains([]string{"truncated", "missing-code", "broken-chain", "loop", "smashed"}, name)
			expect(t, "whether the report is partial", r.Status == report.Partial, damaged)
		})
	}
}

func TestZOSFrameHasWhatCELQTBCKReturns(t *testing.T) {
	frames, want := backtrace(t, zosPath("le31-u4039")).Threads[0].Frames, whatRan(t, "le31-u4039").crashedFrames()
	fault, main := frames[2], frames[len(frames)-2]
	expect(t, "the fault's frame", fmt.Sprintln(fault.Method, fault.Trust, fault.DSAFormat, fault.Member, fault.Language, fault.Compiled, *fault.MainProgram),
		"signal exact up 4 COBOL 2025-06-15 false\n")
	expect(t, "its instruction", *fault.CallInstruction, *want[2].Entry+report.Address(*want[2].Offset))
	expect(t, "its CIB, in CEEHDSP's frame", fault.CIB, *want[1].DSA+0x7f8)
	expect(t, "the main program", *main.MainProgram, true)
	expectAll(t, "the roles", []report.Role{frames[1].Role, fault.Role, frames[len(frames)-1].Role}, []report.Role{report.Runtime, report.Program, report.Startup})

	formats := project(backtrace(t, zosPath("le31-mixed")).Threads[0], func(f *report.Frame) report.DSAFormat { return f.DSAFormat })
	expectAll(t, "the stacks passed through", slices.Compact(formats), []report.DSAFormat{"up", "down", "up", "down", "up"})
}

func TestU4039LeadsWithTheFault(t *testing.T) {
	want := whatRan(t, "u4039-leaf").crashedFrames()
	original := backtrace(t, zosPath("u4039-leaf")).Crash.Original
	expect(t, "the original fault", fmt.Sprint(original.Code, " ", original.Reason, " ", *original.Frame), "S0C9 0x9 4")
	text := corestack("bt", zosPath("u4039-leaf")).stdout
	headline, _, _ := strings.Cut(text, "\n")
	expect(t, "the headline", headline, fmt.Sprintf("Fixed-point divide exception in %s from %s (S0C9, reason 0x9, CEE3209S)", want[4].name(), want[4].Module))
	expectText(t, text, "then ended by U4039", "4 frames of condition handling")
}

func TestU4039WithoutLEsCodeStillReachesTheFault(t *testing.T) {
	dump, want := fixture.ZOS(t, "u4039"), whatRan(t, "u4039").crashedFrames()
	dump.Drop(uint64(*want[0].PC))
	dump.Put(uint64(*want[0].DSA)+0x800, "0000000000000000")
	r := backtrace(t, dump.Save())
	frames := r.Threads[0].Frames
	expect(t, "the fault", fmt.Sprint(r.Crash.Condition, " ", *r.Crash.Original.Frame, " ", frames[1].MayFollowGap, " ", r.Status), "CEE3204S 1 true partial")
	expectFrames(t, frames[1:], want[4:len(want)-1])
	expectText(t, warning(r, report.MissingCode), "LPA")
}

func TestConsoleDumpShowsWhereEachTaskWaits(t *testing.T) {
	expectText(t, corestack("bt", zosPath("spaces-asid"), "--asid", whatRan(t, "spaces-asid").Args[1]).stdout, "No abend", "(waits for a condition, in SVC 1 (WAIT))", "other address spaces")

	waits := map[string]string{}
	for _, thread := range backtrace(t, zosPath("threads")).Threads {
		waits[thread.Frames[0].Function] = fmt.Sprint(thread.WaitsIn, ", ", thread.RegistersFrom)
	}
	expectAll(t, "the waits", []string{waits["CEEOPCW"], waits["CEEOPJ"], waits["CEEOPML"]},
		[]string{"SVC 1 (WAIT), tcb", "SVC 1 (WAIT), request-block", "PC 0x30d, linkage-stack"})
}

func TestZOSFlags(t *testing.T) {
	want := whatRan(t, "spaces-asid")
	typed := backtrace(t, zosPath("spaces-asid"), "--asid", "0"+strings.ToUpper(want.Args[1][2:]), "--thread", "00"+strings.ToUpper(string(want.Threads[0].TID[2:])))
	expectFrames(t, typed.Threads[0].Frames, want.Threads[0].Frames)
	for message, args := range map[string][]string{
		"has no address space 0x7000; it has 0x1, ": {"--asid", "7000"},
		"use a hex number":                          {"--asid", "PAYROLL"},
		"use one of 1047 037 1140 500 273 285 297":  {"--codepage", "65001"},
		"is not of the same dump":                   {zosPath("o2")},
	} {
		got := corestack(append([]string{"bt", zosPath("spaces")}, args...)...)
		expect(t, message+": the exit status", got.status, exitUsage)
		expectText(t, got.stderr, message)
	}
}

func TestCELQTBCKTable(t *testing.T) {
	want := " DSA  Adr                EP                 +EP         DSA                Entry\n"
	for i, f := range whatRan(t, "cxx").crashedFrames() {
		want += fmt.Sprintf("%4d. 0x%016X 0x%016X +0x%08X 0x%016X %s\n", i+1, uint64(*f.Entry)+uint64(*f.Offset), uint64(*f.Entry), uint64(*f.Offset), uint64(*f.DSA), f.name())
	}
	expect(t, "the table", corestack("bt", "--brief", "--format", "celqtbck", zosPath("cxx")).stdout, want)
	expectText(t, corestack("bt", "--format", "celqtbck", zosPath("missing-code")).stdout, "****************** ***********", "on are guessed")
}

func TestZOSTextFoldsRecursionAndShortensNames(t *testing.T) {
	expectText(t, corestack("bt", zosPath("recursion")).stdout, "more frames of recursion")
	name := whatRan(t, "long-name").crashedFrames()[1].name()
	expectText(t, corestack("bt", zosPath("long-name")).stdout, fmt.Sprintf("%s... (%d characters)", name[:300], len(name)))
	expectText(t, corestack("bt", "--raw", zosPath("long-name")).stdout, name+"+0x")
}
