package triage

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"corestack/internal/report"
	"corestack/internal/secret"
	"corestack/internal/triage/run"
)

// The gate passes only what it has positively accounted for. Whatever may hide a crash is
// an entry of Failed, and a bug is accepted only if every dump of it matches the known list.
// The exit status, every format and a later merge all go by those two.

// judge gives a batch its verdict.
func judge(t *report.Triage, known *Known, failOn report.FailOn) {
	isAccountedFor := len(t.Failed) == 0
	for i := range t.Groups {
		g := &t.Groups[i]
		// A weak signature may hide another bug.
		g.Known = g.IsStrong() && known.lists(g)
		g.Accepted = g.Known && failOn != report.FailOnAny
		isAccountedFor = isAccountedFor && g.Accepted
	}
	t.Gate = report.Gate{FailOn: failOn, Passed: isAccountedFor || failOn == report.FailNever}
	t.Digest = digest(t.Groups, t.Failed)
}

// IsPartial reports whether anything failed, or any dump's report is partial.
func IsPartial(t *report.Triage) bool {
	isPartial := func(m report.Member) bool { return m.Status != report.Complete }
	hasPartial := func(g report.Group) bool { return slices.ContainsFunc(g.Members, isPartial) }
	return len(t.Failed) > 0 || slices.ContainsFunc(t.Groups, hasPartial)
}

// digest stands for all that a verdict depends on, in any order. Saved batches hold it, so what goes into it must never change.
func digest(groups []report.Group, failed []report.FailedDump) string {
	var facts []string
	for _, g := range groups {
		for _, m := range g.Members {
			p := m.Place
			place := []string{p.File, p.Parameters, p.SymbolParameters, p.Statement, p.Offset, p.Build, p.Callers}
			facts = append(facts, fmt.Sprint(g.Signature.ID, " ", m.Quality, " ", m.Status, " ", strings.Join(place, "|")))
		}
	}
	for _, f := range failed {
		facts = append(facts, string(f.Error.Code))
	}
	for i, fact := range facts {
		facts[i] = string([]rune(fact)) // as JSON replaces the bytes that are not UTF-8
	}
	slices.Sort(facts)
	sum := sha256.Sum256([]byte(strings.Join(facts, "\n")))
	return fmt.Sprintf("%x", sum[:8])
}

// unreadParts returns a failure if a z/OS text may show more than its report does.
func unreadParts(path string, r *report.Report) []report.FailedDump {
	if r.Dump.Format != report.ZOSText {
		return nil
	}
	fail := func(code report.FailureCode, why string) []report.FailedDump {
		return []report.FailedDump{failure(path, code.Fail("%s is read only in part: %s", path, why))}
	}
	isOneOfSeveral := false
	for _, warning := range r.Warnings {
		switch warning.Code {
		case report.UnreadFailure:
			return fail(report.Damaged, warning.Message)
		case report.LimitReached:
			return fail(report.OverLimit, warning.Message)
		case report.SeveralReports:
			isOneOfSeveral = true
		}
	}
	// The first release signed only the first failure.
	crashed := 0
	for _, thread := range r.Threads {
		if thread.Crashed {
			crashed++
		}
	}
	hidesThreads := isOneOfSeveral && len(r.Threads) == 1
	if len(r.OtherFailures) == 0 && (crashed > 1 || hidesThreads) {
		return fail(report.Damaged, "it has the signature of only the first of several failures; triage the text itself")
	}
	return nil
}

// accountForCommand requires a dump of each process that is known to have died.
func (b *batch) accountForCommand(outcome *run.Outcome) {
	commandRun := outcome.CommandRun
	if !b.options.Crash.KeepSecrets {
		commandRun.Command = secret.Blank(commandRun.Command)
	}
	b.Run = &commandRun
	b.Warnings = append(b.Warnings, outcome.Warnings...)
	problems := outcome.Problems
	for _, death := range outcome.Deaths {
		if !slices.ContainsFunc(b.dumped, death.Explains) {
			problems = append(problems, death.IfNoCore)
		}
	}
	hasNothingToShow := len(b.bugs) == 0 && len(b.waiters) == 0 && len(b.Failed) == 0 && len(problems) == 0
	if commandRun.TimedOut && hasNothingToShow {
		problems = append(problems, report.Failure{Code: report.LostCore,
			Message: "the command timed out, and no dump that counts shows why; see whether --ignore-program leaves out the one that hung"})
	}
	for _, problem := range problems {
		b.Failed = append(b.Failed, report.FailedDump{Path: strings.Join(commandRun.Command, " "), Error: problem})
		// Scripts that were written for the first release look for these among the warnings.
		if problem.Code == report.LostCore || problem.Code == report.CannotWatch {
			b.Warnings = append(b.Warnings, report.Warning{Code: report.WarningCode(problem.Code), Message: problem.Message})
		}
	}
}
