package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

func TestAPlaceIsTheSameOnEveryCPU(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		for program, want := range map[string]report.Place{
			"orders": {File: "orders.c", Parameters: "(customer const*)"},
			"hook":   {File: "hook.c", Parameters: "(plugin const*, int)"},
		} {
			expect(t, program, backtrace(t, fixture.Path(dir, program+".core")).Signature.Place, want)
		}
	})
}

func TestOneIDAtTwoPlacesIsTwoBugs(t *testing.T) {
	core, dir := fixture.Path("s390x", "hook.core"), t.TempDir()
	// The same functions, in a file of another name.
	fixture.Write(t, bytes.ReplaceAll(fixture.Read(t, fixture.Path("m68k", "hook")), []byte("hook.c\x00"), []byte("look.c\x00")), dir, "hook")
	other := copyOf(t, "m68k", "hook.core", dir, "core")
	expect(t, "another CPU", gateAfter(t, core, fixture.Path("m68k", "hook.core")), exitReport)
	expect(t, "another file", gateAfter(t, core, other), exitGate)
	expectAll(t, "the bugs", bugs(triaged(t, core, other)), []string{"1 " + hookID + " " + hookText, "1 " + hookID + " " + hookText})
	expect(t, "a line with no place", corestack("triage", core, other, "--known", textFile(t, hookID), "--fail-on", "new").status, exitReport)

	unplaced := textFile(t, corestack("bt", "--json", "--no-lines", core).stdout)
	expect(t, "a place that is not known", corestack("triage", unplaced, "--known", textFile(t, hookID+` place={"file":"look.c"}`), "--fail-on", "new").status, exitReport)
	expectAll(t, "the bugs with one that has no place", bugs(triaged(t, core, unplaced)), []string{"2 " + hookID + " " + hookText})
	expectText(t, corestack("triage", core, "--known", textFile(t, hookID+` place={"fiel":"hook.c"}`)).stderr, "the place on line 1")
}

func TestTwoStatementsOfACOBOLProgramAreTwoBugs(t *testing.T) {
	failure := func(statement, offset, address string) string {
		return textFile(t, strings.NewReplacer("STMT", statement, "OFF", offset, "ADDR", address).Replace(` CEE3207S The system detected a data exception (System Completion Code=0C7).
          From compile unit PAYCALC at entry point PAYCALC at compile unit offset +00000OFF at entry offset +00000OFF at address ADDROFF.
   Traceback:
     DSA   Entry       E  Offset  Statement   Load Mod             Program Unit                   Service  Status
     1     PAYCALC     +00000OFF  STMT        PAYCALC              PAYCALC                                 Exception
     2     CEEBBEXT    +000001C6              CEEPLPKA             CEEBBEXT                       HLE77D0  Call
`))
	}
	const none = "    "
	first := failure("214 ", "3A0", "21900")
	expect(t, "that statement in a new build", gateAfter(t, first, failure("214 ", "3B8", "1E200")), exitReport)
	expect(t, "another statement", gateAfter(t, first, failure("388 ", "7A0", "21900")), exitGate)
	expect(t, "that offset, with no statement", gateAfter(t, first, failure(none, "3A0", "1E200")), exitReport)
	expect(t, "another offset", gateAfter(t, first, failure(none, "7A0", "21900")), exitGate)
}

func TestNamelessFramesOfAVerifiedFileCanBeAccepted(t *testing.T) {
	stripped := func(cpu string) string {
		dir := t.TempDir()
		copyOf(t, cpu, "chain.stripped", dir, "chain")
		return copyOf(t, cpu, "chain.core", dir, "core")
	}
	core := stripped("s390x")
	expect(t, "the same build", gateAfter(t, core, stripped("s390x")), exitReport)
	r := backtrace(t, core)
	expect(t, "the build", r.Signature.Place.Build, string(r.Modules[0].BuildID[:16]))
	otherBuild := strings.ReplaceAll(corestack("bt", "--json", core).stdout, r.Signature.Place.Build, "0123456789abcdef")
	known := filepath.Join(t.TempDir(), "known")
	corestack("triage", core, "--known", known, "--write-known")
	expect(t, "those offsets in another", corestack("triage", textFile(t, otherBuild), "--known", known, "--fail-on", "new").status, exitGate)
}

// unprovedPair copies a core that qemu-user wrote, and the program after an edit. The program is as much newer as lead says.
func unprovedPair(t *testing.T, lead time.Duration, edit func(program []byte)) (core string) {
	dir, program := t.TempDir(), fixture.Read(t, fixture.Path("ppc", "orders"))
	edit(program)
	core = copyOf(t, "ppc", "orders.core", dir, "core")
	dumped := time.Now().Add(-time.Hour)
	built := dumped.Add(lead)
	expect(t, "setting the dates", errors.Join(os.Chtimes(core, dumped, dumped), os.Chtimes(fixture.Write(t, program, dir, "orders"), built, built)), nil)
	return core
}

func TestAFileThatMayBeRebuiltGivesNoStrongSignature(t *testing.T) {
	untouched := func([]byte) {}
	whole := backtrace(t, unprovedPair(t, -time.Minute, untouched))
	expect(t, "an older program", fmt.Sprint(whole.Signature.ID, " ", whole.Signature.Quality), ordersID+" strong")

	newer := unprovedPair(t, time.Minute, untouched)
	for _, dump := range []string{newer, bundled(t, newer)} {
		expect(t, "a newer one", backtrace(t, dump).Signature.Quality, report.Weak)
		expectText(t, corestack("bt", dump).stdout, "perhaps in discount_of", "it is newer than the dump")
	}

	// Its dates are lost, but its code is another build's.
	const nop, instructionSize = "\x60\x00\x00\x00", 4
	withNopAt := func(addr report.Address) func([]byte) {
		return func(program []byte) {
			text := section(t, program, ".text")
			copy(program[text.Offset+uint64(addr)-text.Addr:], nop)
		}
	}
	frames := whole.Threads[0].Frames
	moved := backtrace(t, unprovedPair(t, -time.Minute, withNopAt(*frames[3].PC-instructionSize)))
	expect(t, "a return address that follows no call", fmt.Sprint(moved.Signature.Quality, functions(moved.Threads[0])[:1]), "weak[]")
	expectText(t, warning(moved, report.MismatchedModule), "follows no call")

	elsewhere := backtrace(t, unprovedPair(t, -time.Minute, func(program []byte) {
		text := section(t, program, ".text")
		const callItself = "\x48\x00\x00\x01" // bl .
		copy(program[text.Offset+uint64(*frames[5].PC-instructionSize)-text.Addr:], callItself)
	}))
	expect(t, "a call that goes elsewhere", elsewhere.Signature.Quality, report.Weak)
	expectText(t, warning(elsewhere, report.UnverifiedModule), "goes to another function")

	harmless := backtrace(t, unprovedPair(t, -time.Minute, withNopAt(*frames[0].PC)))
	expect(t, "an instruction that cannot fault", harmless.Signature.Quality, report.Weak)
	expectText(t, warning(harmless, report.UnverifiedModule), "does not explain the fault")
}
