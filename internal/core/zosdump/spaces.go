package zosdump

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"corestack/internal/core"
	"corestack/internal/report"
)

// readJobs reads the tasks of every address space, in the order of their ASIDs.
func (r *reader) readJobs() []*job {
	// The master scheduler sees all that is filed under its ASID, so its view needs no boundaries.
	masterJob := newJob(&view{index: r.index, asid: master}, r.Text)
	private := masterJob.readPrivateAreas()

	var jobs []*job
	for _, asid := range r.index.asids() {
		v := &view{index: r.index, asid: asid, private: private}
		if r.NotesReads {
			v.pagesRead = map[location]bool{}
		}
		j := newJob(v, r.Text)
		j.readTasks()
		if asid == r.header.sdwaOwner() {
			j.addSDWA(r.header.sdwa)
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// choose returns the address space that was asked for, or else the likeliest to be wanted.
func (r *reader) choose(jobs []*job) (*job, error) {
	if len(jobs) == 0 {
		return nil, report.Damaged.Fail("is a z/OS dump, but holds no storage; if it is cut, transfer it again, and if it has several parts, name them all")
	}
	if r.ASID != 0 {
		return r.findJob(jobs, owner(r.ASID))
	}
	// Of those that are equal, this takes the first.
	return slices.MaxFunc(jobs, func(a, b *job) int { return r.priority(a) - r.priority(b) }), nil
}

func (r *reader) findJob(jobs []*job, asid owner) (*job, error) {
	if _, isOmitted := r.omitted[asid]; isOmitted {
		return nil, report.Usage.Fail("was cut down to one address space, and has no storage of %#x; use --asid %#[1]x on the whole dump", asid)
	}
	for _, j := range jobs {
		if j.asid == asid {
			return j, nil
		}
	}
	if r.truncated {
		return nil, report.Damaged.Fail("is cut short, and what is left has no address space %#x; transfer it again", asid)
	}
	var choices []string
	for _, j := range jobs {
		choices = append(choices, strings.TrimSpace(fmt.Sprintf("%#x %s", j.asid, j.name())))
	}
	return nil, report.Usage.Fail("has no address space %#x; it has %s", asid, strings.Join(choices, ", "))
}

// priority is greater for an address space that the dump is likelier to be about.
func (r *reader) priority(j *job) int {
	// Each reason outweighs all the lesser ones together.
	const (
		hasFailedTask = 16
		hasTasks      = 8
		isNotMaster   = 4 // the master scheduler takes console dumps, so their headers name it
		isInHeader    = 2
		isHome        = 1
	)
	priority := 0
	if slices.ContainsFunc(j.tasks, (*core.Task).Failed) {
		priority += hasFailedTask
	}
	if len(j.tasks) > 0 {
		priority += hasTasks
	}
	if j.asid != master {
		priority += isNotMaster
	}
	if r.header.names(j.asid) {
		priority += isInHeader
	}
	if j.asid == r.header.homeASID {
		priority += isHome
	}
	return priority
}

// otherSpaces lists the address spaces that have tasks, or had in the dump that this one was cut from.
func (r *reader) otherSpaces(jobs []*job, chosen *job) []report.AddressSpace {
	names := map[owner]string{}
	for _, j := range jobs {
		if len(j.tasks) > 0 {
			names[j.asid] = j.name()
		}
	}
	maps.Copy(names, r.omitted)
	delete(names, chosen.asid)

	var others []report.AddressSpace
	for _, asid := range slices.Sorted(maps.Keys(names)) {
		others = append(others, report.AddressSpace{ASID: report.Address(asid), Job: names[asid]})
	}
	return others
}
