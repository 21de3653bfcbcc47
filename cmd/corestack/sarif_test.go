package main

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

type sarifText struct{ Text string }

type sarifPlace struct {
	PhysicalLocation *struct {
		ArtifactLocation struct{ URI, URIBaseID string }
		Region           struct{ StartLine int }
	}
	Message sarifText
}

func (p sarifPlace) String() string {
	return fmt.Sprintf("%s:%d", p.PhysicalLocation.ArtifactLocation.URI, p.PhysicalLocation.Region.StartLine)
}

type sarifResult struct {
	RuleID, Level       string
	RuleIndex           int
	Message             sarifText
	Locations           []sarifPlace
	PartialFingerprints map[string]string
	Stacks              []struct {
		Frames []struct{ Location sarifPlace }
	}
	CodeFlows []struct {
		ThreadFlows []struct {
			Locations []struct{ Location sarifPlace }
		}
	}
}

// sarifOf returns a batch's results, once it has checked what the specification and GitHub require.
func sarifOf(t *testing.T, args ...string) []sarifResult {
	t.Helper()
	var log struct {
		Schema  string `json:"$schema"`
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct {
					Name  string
					Rules []struct {
						ID                                      string
						ShortDescription, FullDescription, Help sarifText
					}
				}
			}
			Results []sarifResult
		}
	}
	got := corestack(append([]string{"triage", "--format", "sarif"}, args...)...)
	if err := json.Unmarshal([]byte(got.stdout), &log); err != nil || len(log.Runs) != 1 {
		t.Fatalf("%v: %+v", err, got)
	}
	run := log.Runs[0]
	expect(t, "the head", fmt.Sprintln(log.Version, log.Schema != "", run.Tool.Driver.Name, run.Results != nil), "2.1.0 true corestack true\n")
	uriReference := regexp.MustCompile(`^(file://)?([\w.~!$&'()*+,;=@/-]|%[0-9A-F]{2})+$`)
	checkPlace := func(place sarifPlace) {
		artifact := place.PhysicalLocation.ArtifactLocation
		uri := must(url.Parse(artifact.URI))
		isRelative := uri.Scheme == "" && filepath.IsLocal(uri.Path)
		isAbsolute := uri.Scheme == "file" && artifact.URIBaseID == ""
		if !uriReference.MatchString(artifact.URI) || !isRelative && !isAbsolute || place.PhysicalLocation.Region.StartLine < 1 {
			t.Errorf("%v is no valid location", place)
		}
	}
	hashes := map[string]bool{"": true}
	for _, result := range run.Results {
		rule := run.Tool.Driver.Rules[result.RuleIndex]
		expect(t, "the rule", rule.ID, result.RuleID)
		expect(t, "a required text is empty", slices.Contains([]sarifText{rule.ShortDescription, rule.FullDescription, rule.Help, result.Message}, sarifText{}), false)
		hash := result.PartialFingerprints["primaryLocationLineHash"]
		expect(t, "the hash is missing or taken", hashes[hash], false)
		hashes[hash] = true
		expect(t, "the number of locations", len(result.Locations), 1)
		checkPlace(result.Locations[0])
		for _, flow := range result.CodeFlows {
			for _, step := range flow.ThreadFlows[0].Locations {
				checkPlace(step.Location)
			}
		}
	}
	return run.Results
}

func TestSARIFOfEveryKindOfDump(t *testing.T) {
	paths := []string{fixture.Path("s390x"), fixture.Path("zos"), fixture.Path("../ceedump"), copyOf(t, "m68k", "orders.core", t.TempDir(), "core")}
	batch := triaged(t, paths...)
	expect(t, "the number of results", len(sarifOf(t, paths...)), len(batch.Groups)+len(batch.Failed))
	expect(t, "the number for no dump", len(sarifOf(t, t.TempDir())), 0)
}

func TestSARIFHasPlacesInTheCheckoutAndNewBugsFirst(t *testing.T) {
	line := func(source, mark string) string {
		return fmt.Sprintf("%s:%d", source, fixture.MarkedLine(t, fixture.Path("src", source), mark))
	}
	known := fixture.Write(t, []byte(ordersID), t.TempDir(), "known")
	args := []string{fixture.Path("m68k", "orders.core"), fixture.Path("s390x", "orders.core"), fixture.Path("sparc", "hook.core"), "--known", known}
	checkout := t.TempDir()
	fixture.Write(t, nil, checkout, ".git")
	fixture.Write(t, nil, checkout, "src/hook.c")
	fixture.Write(t, nil, checkout, "build/a b:c/core")
	t.Chdir(filepath.Join(checkout, "build"))

	results := sarifOf(t, append(args, "a b:c")...)
	var got []string
	for _, r := range results {
		got = append(got, fmt.Sprint(r.Level, " ", r.RuleID, " ", r.PartialFingerprints["signature/v1"], " ", r.Locations[0]))
	}
	expectAll(t, "the results", got, []string{
		"error bad-call " + hookID + " src/" + line("hook.c", "run_hook"),
		"error hidden-crash  a%20b%3Ac/core:1",
		"warning null-dereference " + ordersID + " file:///build/src/" + line("orders.c", "discount_of"),
	})
	expectText(t, results[2].Stacks[0].Frames[1].Location.Message.Text, "in net_price at src/"+line("orders.c", "net_price"))
	expect(t, "the flow's start", results[0].CodeFlows[0].ThreadFlows[0].Locations[0].Location.String(), "src/"+line("hook.c", "main"))

	mapped := sarifOf(t, append(args, "--source-map", "/build=../app")...)
	expect(t, "the mapped place", mapped[1].Locations[0].String(), "app/src/"+line("orders.c", "discount_of"))
}

func TestSARIFKeepsToItsLimitsAndItsTextStaysText(t *testing.T) {
	r := backtrace(t, fixture.Path("sparc", "hook.core"))
	r.Threads[0].Frames[1].Function = "[click](https://example.com) {0}"
	r.Threads[0].Frames[1].File = "../../../x:y\n.c"
	r.Threads[0].Frames[1].Directory = ""
	r.Threads[0].Frames = r.Threads[0].Frames[:2]
	var saved []byte
	for i := range 5010 {
		r.Signature.ID = report.SignatureID(fmt.Sprintf("v1:%012d", i))
		saved = append(saved, must(json.Marshal(r))...)
	}
	results := sarifOf(t, fixture.Write(t, saved, t.TempDir(), "all.json"))
	expect(t, "the number of results", len(results), 5000)
	expectText(t, results[4999].Message.Text, "11 further results")
	expectText(t, results[0].Message.Text, `\[click\](https://example.com) {{0}}`)
}

func TestKnownBugsThatDidNotOccur(t *testing.T) {
	kept := "# ours\n" + hookID + "  " + hookText + "\n"
	known := fixture.Write(t, []byte(kept+ordersID+"  "+ordersText+"\n"), t.TempDir(), "known")
	args := []string{fixture.Path("sparc", "hook.core"), "--known", known}
	expectAll(t, "the JSON", triaged(t, args...).NotSeen, []report.UnseenBug{{ID: ordersID, Text: ordersText}})
	for _, format := range []string{"text", "junit", "sarif"} {
		expectText(t, corestack(append([]string{"triage", "--format", format}, args...)...).stdout, "not seen: "+ordersID+"  "+ordersText)
	}

	got := corestack(append([]string{"triage", "--prune-known", fixture.Write(t, nil, t.TempDir(), "core")}, args...)...)
	expectText(t, got.stdout, "not ruled out: "+ordersID, "since a failure may hide a crash")
	expect(t, "the line is kept", strings.Contains(string(must(os.ReadFile(known))), ordersID), true)

	expectText(t, corestack(append([]string{"triage", "--prune-known"}, args...)...).stdout, "1 known bug not seen", "pruned: "+ordersID)
	expect(t, "the list", string(must(os.ReadFile(known))), kept)
	expect(t, "the exit status with no list", corestack("triage", "--prune-known", args[0]).status, exitUsage)
}
