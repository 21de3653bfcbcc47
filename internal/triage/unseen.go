package triage

import (
	"slices"

	"corestack/internal/report"
)

// notSeen lists the lines of the known list that no dump matches, in the list's order. It is nil if there is no list.
func (b *batch) notSeen(t *report.Triage) []report.UnseenBug {
	known := b.options.Known
	if known == nil {
		return nil
	}
	seen := placesByID{}
	hasNewNameless := false
	for _, g := range t.Groups {
		for _, place := range placesOf(g.Members) {
			seen.add(g.Signature.ID, place)
		}
		hasNewNameless = hasNewNameless || !g.Known && g.Signature.Place.Build != ""
	}
	doubt := b.doubtOfAbsence(t)
	unseen := []report.UnseenBug{}
	for _, entry := range known.entries {
		if seen.has(entry.id, entry.place) {
			continue
		}
		bug := report.UnseenBug{ID: entry.id, Place: entry.place, Text: entry.remark, Doubt: doubt}
		if doubt == "" && hasNewNameless && entry.place.Build == "" {
			bug.Doubt = "a new bug has frames with no names, and may be the same one; supply its debug files"
		}
		unseen = append(unseen, bug)
	}
	return unseen
}

// doubtOfAbsence says why a batch cannot show that any bug did not occur, if so.
func (b *batch) doubtOfAbsence(t *report.Triage) string {
	isWeak := func(g report.Group) bool { return !g.IsStrong() }
	showsUnfinishedRun := func(w report.Warning) bool { return w.Code == report.TimedOut || w.Code == report.UnfinishedRun }
	hasTimedOut := t.Run != nil && t.Run.TimedOut
	switch {
	case len(t.Failed) > 0:
		return "a failure may hide a crash"
	case slices.ContainsFunc(t.Groups, isWeak):
		return "a weak signature may stand for any bug"
	case hasTimedOut, failedWithoutDump(t.Run, t.Groups, t.Failed), slices.ContainsFunc(t.Warnings, showsUnfinishedRun):
		return "a command timed out, or failed and left no dump, so some tests may not have run"
	case len(t.Groups) == 0 && t.Run == nil && !b.hasShard:
		return "no dump was found, and nothing shows that the tests ran with cores enabled; use `corestack run`"
	}
	return ""
}

// failedWithoutDump reports whether a command failed for a reason that its batch does not show, as when the build breaks.
func failedWithoutDump(run *report.CommandRun, groups []report.Group, failed []report.FailedDump) bool {
	return run != nil && run.ExitStatus != 0 && len(groups) == 0 && len(failed) == 0
}
