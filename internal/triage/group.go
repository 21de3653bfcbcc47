package triage

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"corestack/internal/report"
)

// batch merges what the files give. Merging is the same in any order and any grouping, so shards add up to one run.
type batch struct {
	report.Leftovers
	groups  map[report.SignatureID]*report.Group
	ignored []string
}

func newBatch(ignored []string) *batch {
	return &batch{groups: map[report.SignatureID]*report.Group{}, ignored: ignored}
}

func (b *batch) add(found *report.Triage) {
	b.Skipped, b.Failed, b.Warnings = append(b.Skipped, found.Skipped...), append(b.Failed, found.Failed...), append(b.Warnings, found.Warnings...)
	for _, group := range found.Groups {
		if group.Members = slices.DeleteFunc(group.Members, b.ignores); len(group.Members) == 0 {
			continue
		}
		if old := b.groups[group.Signature.ID]; old != nil {
			if old.Members = append(old.Members, group.Members...); compareExamples(old, &group) <= 0 {
				continue
			}
			group.Members = old.Members
		}
		b.groups[group.Signature.ID] = &group
	}
}

// ignores notes a dump whose program is expected to crash.
func (b *batch) ignores(m report.Member) bool {
	for _, pattern := range b.ignored {
		whole, _ := path.Match(pattern, m.Executable) // CheckPattern has passed it
		if last, _ := path.Match(pattern, path.Base(m.Executable)); whole || last {
			b.Skipped = append(b.Skipped, report.Skipped{Path: m.Path, Reason: "its program, " + m.Executable + ", is ignored"})
			return true
		}
	}
	return false
}

// CheckPattern tries one of Options.Ignored.
func CheckPattern(pattern string) error {
	_, err := path.Match(pattern, "")
	return err
}

// compareExamples puts the more telling report first.
func compareExamples(a, b *report.Group) int {
	flaws := func(g *report.Group) (count int) {
		if g.Signature.Quality != report.Strong {
			count += 2
		}
		if g.Report.Status != report.Complete {
			count++
		}
		return count
	}
	return cmp.Or(flaws(a)-flaws(b), strings.Compare(a.Example, b.Example), cmp.Compare(a.Report.Dump.PID, b.Report.Dump.PID), cmp.Compare(a.Report.Dump.Arch, b.Report.Dump.Arch))
}

func compareMembers(a, b report.Member) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.PID, b.PID), cmp.Compare(a.Arch, b.Arch), strings.Compare(a.Executable, b.Executable))
}

// distinct sorts a list, and drops what overlapping shards have both listed.
func distinct[T any](list []T, compare func(a, b T) int) []T {
	slices.SortFunc(list, compare)
	return append([]T{}, slices.CompactFunc(list, func(a, b T) bool { return compare(a, b) == 0 })...)
}

func (b *batch) finish() *report.Triage {
	t := &report.Triage{SchemaVersion: report.SchemaVersion, Groups: make([]report.Group, 0, len(b.groups))}
	for _, g := range b.groups {
		g.GroupHead = report.GroupHead{Signature: g.Signature, Example: g.Example, Members: distinct(g.Members, compareMembers)}
		for _, m := range g.Members {
			if g.Dumps = append(g.Dumps, m.Path); m.Arch != "" && !slices.Contains(g.CPUs, m.Arch) {
				g.CPUs = append(g.CPUs, m.Arch)
			}
		}
		g.Count, g.CPUs = len(g.Dumps), distinct(g.CPUs, cmp.Compare)
		shareFrames(g.Report)
		t.Groups = append(t.Groups, *g)
	}
	slices.SortFunc(t.Groups, func(a, b report.Group) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Signature.ID, b.Signature.ID))
	})
	relate(t.Groups)
	t.Skipped = distinct(b.Skipped, func(a, b report.Skipped) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Reason, b.Reason))
	})
	t.Failed = distinct(b.Failed, func(a, b report.FailedDump) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Error.Message, b.Error.Message))
	})
	t.Warnings = distinct(b.Warnings, func(a, b report.Warning) int { return strings.Compare(a.Message, b.Message) })
	return t
}
