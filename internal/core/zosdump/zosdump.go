// Package zosdump reads the records that SVC dump, SYSMDUMP and IEATDUMP write,
// and the system's control blocks in them.
package zosdump

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"corestack/internal/core"
	"corestack/internal/core/unpack"
	"corestack/internal/ebcdic"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// Options choose what is read.
type Options struct {
	// ASID is the address space; zero for the one that failed.
	ASID uint16
	Text *ebcdic.Table
	// NotesReads prepares for the address space's Cut.
	NotesReads bool
}

// Part is one file of a dump, for which IsDump holds.
type Part struct {
	Path string
	*unpack.File
}

type reader struct {
	Options
	parts    []*part
	index    index
	header   header
	headerAt location
	// omitted has the job name of each address space that was left out, if the dump is a cut.
	omitted   map[owner]string
	truncated bool
	warnings  []report.Warning
}

// Read indexes a dump's parts, and reads one address space. An error continues a sentence that starts with the dump's name.
func Read(parts []Part, options Options) (*core.AddressSpace, error) {
	r := &reader{Options: options}
	for _, p := range parts {
		if err := r.add(p); err != nil {
			return nil, err
		}
	}
	if r.header.partial != nil {
		r.warn(report.PartialDump.Warn("the system could not dump all that was asked for (SDRSN %X); message IEA611I or IEA911E in the log says why", r.header.partial))
	}
	if r.index.isRedacted() {
		r.warn(report.RedactedDump.Warn("the dump was redacted, so storage that is present may have been overwritten"))
	}
	var err error
	if r.omitted, err = r.index.omittedJobs(r.Text); err != nil {
		return nil, report.Unreadable.Fail("cannot be read: %v", err)
	}
	jobs := r.jobs()
	chosen, err := r.choose(jobs)
	if err != nil {
		return nil, err
	}
	others := r.otherSpaces(jobs, chosen)
	space := &core.AddressSpace{
		Description: r.header.ZOSDump,
		Storage:     chosen.Storage,
		Pages:       chosen.view.addresses,
		Cut:         func() io.Reader { return r.cut(chosen.view, others) },
		Tasks:       chosen.tasks,
		Modules:     chosen.modules(),
		Truncated:   r.truncated,
		Warnings:    slices.Concat(r.warnings, chosen.warnings),
	}
	space.Description.AddressSpace = chosen.describe()
	space.Description.System = cmp.Or(r.header.System, chosen.systemName())
	space.Description.OtherSpaces = others
	return space, nil
}

// otherSpaces lists the address spaces that have tasks, or had in the dump that this one was cut from.
func (r *reader) otherSpaces(jobs []*job, chosen *job) []report.AddressSpace {
	names := map[owner]string{}
	for _, j := range jobs {
		if len(j.tasks) > 0 {
			names[j.asid] = j.describe().Job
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

func (r *reader) warn(w report.Warning) { r.warnings = append(r.warnings, w) }

func (r *reader) add(file Part) error {
	p := &part{File: file.File, cache: core.NewPagedFile(file, file.Size)}
	head, err := p.cache.Available(0, HeadSize)
	p.lead, _ = leadOf(head)
	sections := p.index()
	var record []byte
	var headerAt location
	var damaged int
	for _, s := range sections {
		err, damaged = cmp.Or(err, s.err), damaged+s.damaged
		if record == nil {
			record = s.header
			headerAt = s.headerAt
		}
	}
	if err != nil {
		return report.Unreadable.Fail("cannot be read: %v", err)
	}
	switch h := parseHeader(record, r.Text); {
	case r.header.contradicts(h):
		return report.Usage.Fail("is not of the same dump as %s; name the parts of one dump only", file.Path)
	case r.header.Type == "":
		r.header = h
		r.headerAt = headerAt
	}
	if damaged > 0 {
		r.warn(report.DamagedDump.Warn("%d records of %s have no DR1 or DR2 eyecatcher and were passed over; transfer it again, in binary mode", damaged, file.Path))
	}
	if p.surplus() != 0 {
		r.truncated = true
		r.warn(report.TruncatedDump.Warn("%s ends %d bytes into a record, so the rest of it is missing; transfer it again", file.Path, p.surplus()))
	}
	r.parts = append(r.parts, p)
	r.index = append(r.index, sections...)
	return nil
}

// jobs reads every address space's tasks.
func (r *reader) jobs() []*job {
	var jobs []*job
	private := readPrivateAreas(r.storage(&view{index: r.index, asid: common}))
	for _, asid := range r.index.asids() {
		v := &view{index: r.index, asid: asid, private: private}
		if r.NotesReads {
			v.pagesRead = map[location]bool{}
		}
		j := &job{Storage: r.storage(v), asid: asid, view: v}
		j.findTasks()
		if asid == r.header.sdwaASID || r.header.sdwaASID == 0 && len(r.header.asids) > 0 && asid == r.header.asids[0] {
			j.addErrorRecord(r.header.sdwa)
		}
		jobs = append(jobs, j)
	}
	return jobs
}

func (r *reader) storage(v *view) *mvs.Storage {
	return &mvs.Storage{Reader: v, Text: r.Text}
}

// choose prefers a space in which a task failed, then one that has tasks, then
// one that the header names. The master scheduler, which takes console dumps, comes last.
func (r *reader) choose(jobs []*job) (*job, error) {
	if len(jobs) == 0 {
		return nil, report.Damaged.Fail("is a z/OS dump, but holds no storage; if it is cut, transfer it again, and if it has several parts, name them all")
	}
	if _, isOmitted := r.omitted[owner(r.ASID)]; isOmitted {
		return nil, report.Usage.Fail("was cut down to one address space, and has no storage of %#x; use --asid %#[1]x on the whole dump", r.ASID)
	}
	if r.ASID != 0 {
		if i := slices.IndexFunc(jobs, func(j *job) bool { return j.asid == owner(r.ASID) }); i >= 0 {
			return jobs[i], nil
		}
		names := make([]string, len(jobs))
		for i, j := range jobs {
			names[i] = strings.TrimSpace(fmt.Sprintf("%#x %s", j.asid, j.describe().Job))
		}
		return nil, report.Usage.Fail("has no address space %#x; it has %s", r.ASID, strings.Join(names, ", "))
	}
	merit := func(j *job) (score int) {
		for _, holds := range [...]bool{
			slices.ContainsFunc(j.tasks, (*core.Task).Failed), len(j.tasks) > 0, j.asid != common,
			slices.Contains(r.header.asids, j.asid), slices.Index(r.header.asids, j.asid) == 0,
		} {
			if score *= 2; holds {
				score++
			}
		}
		return score
	}
	return slices.MaxFunc(jobs, func(a, b *job) int { return merit(a) - merit(b) }), nil
}
