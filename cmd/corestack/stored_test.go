package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// storedBy returns the path of a file that a release wrote. testdata/stored/README.md says what each was made from.
func storedBy(release, name string) string { return fixture.Path("..", "stored", release, name) }

// scalars returns each number, string and truth value of a JSON text, by its path.
func scalars(t *testing.T, text []byte) map[string]string {
	found := map[string]string{}
	var collect func(path string, value json.RawMessage)
	collect = func(path string, value json.RawMessage) {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		switch {
		case json.Unmarshal(value, &object) == nil:
			for name, member := range object {
				collect(path+"."+name, member)
			}
		case json.Unmarshal(value, &list) == nil:
			for i, element := range list {
				collect(fmt.Sprintf("%s[%d]", path, i), element)
			}
		default:
			found[path] = string(value)
		}
	}
	collect("", bytes.TrimSpace(text))
	if len(found) < 2 {
		t.Fatalf("this is no report: %s", text)
	}
	return found
}

// expectWhole merges one stored file, and looks for each of its values in the result, under a prefix.
func expectWhole(t *testing.T, path, prefix string, isWanted func(field string) bool) {
	merged := scalars(t, []byte(corestack("triage", "--json", "--keep-secrets", path).stdout))
	for field, value := range scalars(t, fixture.Read(t, path)) {
		if isWanted(field) {
			expect(t, path+": "+field, merged[prefix+field], value)
		}
	}
}

func TestStoredReportsKeepEveryValue(t *testing.T) {
	reports := []string{storedBy("v1", "report.json")}
	for _, name := range []string{"values", "deadlock", "goroutines", "python", "statements"} {
		reports = append(reports, storedBy("0.2.0", name+".json"))
	}
	for _, path := range reports {
		expectWhole(t, path, ".groups[0].report", func(string) bool { return true })
	}
}

func TestStoredBatchesKeepEveryValue(t *testing.T) {
	// A merge has its own known list and gate, and runs no command.
	mergesOwn := regexp.MustCompile(`^\.(gate|not_seen|run)\b|\.known$`)
	for _, path := range []string{storedBy("v1", "triage.json"), storedBy("0.2.0", "triage.json"), storedBy("0.2.0", "run.json")} {
		expectWhole(t, path, "", func(field string) bool { return !mergesOwn.MatchString(field) })
	}
}

func TestAStoredTextsFailuresAreMergedApart(t *testing.T) {
	merged := triaged(t, storedBy("0.2.0", "failures.json"))
	var abends []string
	for _, group := range merged.Groups {
		abends = append(abends, group.Report.Crash.Code)
	}
	expectAll(t, "the abends", sortedSet(abends), []string{"AEI0", "S0C1", "S0C7", "S0C9", "SFF0", "U0042"})
	expect(t, "the number of files that failed", len(merged.Failed), 0)
}

func TestAStoredListKeepsItsPlaces(t *testing.T) {
	gate := func(paths ...string) exitStatus {
		return corestack(append([]string{"triage", "--known", storedBy("0.2.0", "known.txt"), "--fail-on", "new"}, paths...)...).status
	}
	python := storedBy("0.2.0", "python.json")
	payroll := fixture.Path("..", "listing", "payroll-job.txt")
	expect(t, "the status for the listed bugs", gate(fixture.Path("m68k", "orders.core"), fixture.Path("s390x", "deadlock.core"), payroll, python), exitReport)

	otherClass := bytes.ReplaceAll(fixture.Read(t, python), []byte("Cart.total"), []byte("Order.total"))
	expect(t, "the status for a listed id at another place", gate(fixture.Write(t, otherClass, t.TempDir(), "other.json")), exitGate)
}

// stacks returns the places of every thread's frames. A later release may find more in a dump than an old bundle has kept.
func stacks(r *report.Report) (all []string) {
	for _, thread := range r.Threads {
		all = append(all, places(thread)...)
	}
	return all
}

func TestStoredBundlesOpenWhole(t *testing.T) {
	for name, dump := range map[string]string{
		"package.zip": fixture.Path("s390x", "deadlock.core"),
		"text.zip":    fixture.Path("..", "ceedump", "job-output.txt"),
		"zos.zip":     zosPath("spaces"),
	} {
		got, want := backtrace(t, storedBy("0.2.0", name)), backtrace(t, dump)
		expectAll(t, "the stacks in "+name, stacks(got), stacks(want))
		expect(t, "the signature in "+name, got.Signature.ID, want.Signature.ID)
		expectAll(t, "the other jobs in "+name, got.Dump.OtherSpaces, want.Dump.OtherSpaces)
	}
	expectText(t, corestack("bt", storedBy("0.2.0", "text.zip")).stdout, "40404040, not packed decimal")

	program := backtrace(t, storedBy("0.2.0", "package.zip")).Modules[0]
	expect(t, "the package", program.Package.String(), "ledger 1.0-1")

	newer := backtrace(t, storedBy("0.2.0", "newer.zip"))
	expect(t, "the signature with a newer program", newer.Signature.Text, ordersText)
	expect(t, "its quality", newer.Signature.Quality, report.Weak)
}
