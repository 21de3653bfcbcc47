package triage

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"corestack/internal/report"
	"corestack/internal/secret"
	"corestack/internal/target/elf"
	"corestack/internal/triage/run"
)

// batch merges what the files give. Merging is the same in any order and any grouping, so shards add up to one run.
type batch struct {
	report.Leftovers
	options Options
	bugs    map[bugKey]*bug
	// waiters are held back until it is known whether they count.
	waiters []waiter
	// dumped are the processes that a dump was read of, even those that are ignored.
	dumped []run.Dumped
	// hasOnlyNewCores says that the batch is what one command left, so that any other file is from an earlier run.
	hasOnlyNewCores bool
	// hasShard says that a saved batch was read, which shows that a job ran even if it has no dump.
	hasShard bool
}

// bugKey is equal for the dumps of one bug.
type bugKey struct {
	id    report.SignatureID
	place report.Place
}

// bug is a group while it is put together.
type bug struct {
	report.Group
	// isBorrowed says that its report is of a dump at another place, which a saved batch had joined it to.
	isBorrowed bool
}

// placesOf lists those of some dumps in full, each once.
func placesOf(members []report.Member) []report.Place {
	var places []report.Place
	for _, member := range members {
		places = append(places, member.Place)
	}
	return distinct(places, report.Place.Compare)
}

// offer gives the bug a group's report, if that is the best so far.
func (b *bug) offer(group *report.Group, isBorrowed bool) {
	if b.prefers(group, isBorrowed) {
		b.Signature = group.Signature
		b.Example = group.Example
		b.Report = group.Report
		b.isBorrowed = isBorrowed
	}
}

// prefers puts a report of the bug's own place before a borrowed one, and otherwise the more telling.
func (b *bug) prefers(group *report.Group, isBorrowed bool) bool {
	if b.Report == nil {
		return true
	}
	if b.isBorrowed != isBorrowed {
		return b.isBorrowed
	}
	return compareExamples(group, &b.Group) < 0
}

func newBatch(options Options) *batch {
	return &batch{options: options, bugs: map[bugKey]*bug{}}
}

func (b *batch) add(found *report.Triage) {
	b.Skipped = append(b.Skipped, found.Skipped...)
	b.Failed = append(b.Failed, found.Failed...)
	b.Warnings = append(b.Warnings, found.Warnings...)
	for _, group := range found.Groups {
		if crash := group.Report.Crash; crash != nil {
			b.dumped = append(b.dumped, run.Dumped{PID: group.Report.Dump.PID, Signal: crash.Signal})
		}
		for _, member := range slices.DeleteFunc(group.Members, b.ignores) {
			switch {
			case elf.IsEmulator(member.Executable):
				b.Failed = append(b.Failed, lostGuest(member))
			case member.OnlyWaited:
				b.waiters = append(b.waiters, waiter{member: member, group: &group})
			default:
				b.addMember(&group, member)
			}
		}
	}
}

// addMember takes a dump whose place is known only in part back to its own, to join the best fit at the end.
func (b *batch) addMember(group *report.Group, member report.Member) {
	key := bugKey{id: group.Signature.ID, place: member.Place.WithoutSpareOffset()}
	if b.bugs[key] == nil {
		b.bugs[key] = &bug{}
	}
	b.bugs[key].Members = append(b.bugs[key].Members, member)
	b.bugs[key].offer(group, key.place != group.Signature.Place.WithoutSpareOffset())
}

// ignores notes a dump whose program is expected to crash.
func (b *batch) ignores(m report.Member) bool {
	for _, pattern := range b.options.Ignored {
		matchesPath, _ := path.Match(pattern, m.Executable) // CheckPattern has passed it
		matchesName, _ := path.Match(pattern, path.Base(m.Executable))
		if matchesPath || matchesName {
			b.Skip(m.Path, "its program, "+m.Executable+", is ignored")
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
	x, y := &a.Report.Dump, &b.Report.Dump
	return cmp.Or(flaws(a)-flaws(b), strings.Compare(a.Example, b.Example), cmp.Compare(x.PID, y.PID), cmp.Compare(x.Arch, y.Arch), strings.Compare(x.Command, y.Command))
}

func compareMembers(a, b report.Member) int {
	return cmp.Or(
		strings.Compare(a.Path, b.Path), cmp.Compare(a.PID, b.PID), cmp.Compare(a.Arch, b.Arch), strings.Compare(a.Executable, b.Executable),
		strings.Compare(a.Command, b.Command), cmp.Compare(a.Quality, b.Quality), cmp.Compare(a.Status, b.Status), a.Place.Compare(b.Place))
}

// distinct sorts a list, and drops what overlapping shards have both listed.
func distinct[T any](list []T, compare func(a, b T) int) []T {
	slices.SortFunc(list, compare)
	return append([]T{}, slices.CompactFunc(list, func(a, b T) bool { return compare(a, b) == 0 })...)
}

// groups lists the bugs. Dumps whose place is not known, as in a stripped build, join the bug of their id whose place is, if only one fits.
func (b *batch) groups() []report.Group {
	keys := slices.SortedFunc(maps.Keys(b.bugs), func(x, y bugKey) int { return cmp.Or(cmp.Compare(x.id, y.id), x.place.Compare(y.place)) })
	groups := make([]report.Group, 0, len(keys))
	// hosts are the groups of the id at hand, which are the last.
	var hosts hostList
	for i, key := range keys {
		if i > 0 && key.id != keys[i-1].id {
			hosts = hostList{}
		}
		own := placesOf(b.bugs[key].Members)
		if host, ok := hosts.onlyFit(own); ok {
			g := &groups[len(groups)-len(hosts.places)+host]
			g.Members = append(g.Members, b.bugs[key].Members...)
			hosts.places[host] = append(hosts.places[host], own...)
		} else {
			groups = append(groups, b.bugs[key].Group)
			hosts.places = append(hosts.places, own)
			hosts.firstPlaces.add(own[0])
		}
	}
	return groups
}

// hostList has the places in each of the groups that a bug may join.
type hostList struct {
	places      [][]report.Place
	firstPlaces placeList
}

// onlyFit returns the number of the group in which no place differs from any of these, if there is just one.
func (h *hostList) onlyFit(own []report.Place) (host int, ok bool) {
	differs := func(other report.Place) bool { return slices.ContainsFunc(own, other.Differs) }
	for number := range h.firstPlaces.fitting(own[0]) {
		if slices.ContainsFunc(h.places[number], differs) {
			continue
		}
		if ok {
			return 0, false
		}
		host, ok = number, true
	}
	return host, ok
}

// conclude returns the batch in its final order, with the gate's verdict.
func (b *batch) conclude() *report.Triage {
	b.accountForWaiters()
	t := &report.Triage{SchemaVersion: report.SchemaVersion, Groups: b.groups()}
	for i := range t.Groups {
		g := &t.Groups[i]
		if !b.options.Crash.KeepSecrets {
			removeSecrets(g)
		}
		summarize(g)
		shareFrames(g.Report)
	}
	// They are in the order of their ids and places already.
	slices.SortStableFunc(t.Groups, func(a, b report.Group) int { return b.Count - a.Count })
	relate(t.Groups)
	t.Run = b.Run
	t.Skipped = distinct(b.Skipped, func(a, b report.Skipped) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Reason, b.Reason))
	})
	t.Failed = distinct(b.Failed, func(a, b report.FailedDump) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Error.Message, b.Error.Message))
	})
	t.Warnings = distinct(b.Warnings, func(a, b report.Warning) int { return strings.Compare(a.Message, b.Message) })
	judge(t, b.options.Known, cmp.Or(b.options.FailOn, report.FailNever))
	t.NotSeen = b.notSeen(t)
	return t
}

// summarize fills in what follows from a group's members.
func summarize(g *report.Group) {
	g.Members = distinct(g.Members, compareMembers)
	g.Count = len(g.Members)
	for _, m := range g.Members {
		g.Dumps = append(g.Dumps, m.Path)
		if m.Arch != "" {
			g.CPUs = append(g.CPUs, m.Arch)
		}
	}
	g.CPUs = distinct(g.CPUs, cmp.Compare)
}

// removeSecrets is for a report that was saved with its variables, or with its whole command line.
func removeSecrets(g *report.Group) {
	for i := range g.Members {
		g.Members[i].Command = secret.BlankLine(g.Members[i].Command)
	}
	g.Report.Dump.Command = secret.BlankLine(g.Report.Dump.Command)
	if crash := g.Report.Crash; crash != nil && crash.Source != nil {
		crash.Source.Lines = secret.BlankLiterals(crash.Source.Lines)
	}
	for _, thread := range g.Report.Threads {
		for _, frame := range thread.Frames {
			if frame.Particulars == nil {
				continue
			}
			frame.Arguments, frame.Locals = nil, nil
			if frame.SP == nil && frame.Explanation == "" {
				frame.Particulars = nil
			}
		}
	}
}

// shareFrames makes alike frames one pointer, as those are that differed only in their variables.
func shareFrames(r *report.Report) {
	byText := map[textHash]*report.Frame{}
	shared := map[*report.Frame]*report.Frame{}
	for _, thread := range r.Threads {
		for i, frame := range thread.Frames {
			if shared[frame] == nil {
				text, _ := json.Marshal(frame) // nothing in a frame can fail to be
				hash := sha256.Sum256(text)
				byText[hash] = cmp.Or(byText[hash], frame)
				shared[frame] = byText[hash]
			}
			thread.Frames[i] = shared[frame]
		}
	}
}
