// Package zosdump reads the records that SVC dump, SYSMDUMP and IEATDUMP write,
// and the system's control blocks in them.
//
// Read scans the records' prefixes into an index, and gives each address space a view of it.
// Through that view it finds the space's tasks. It then chooses one space to report on.
// The control blocks are described in fields.go.
package zosdump

import (
	"cmp"
	"io"
	"slices"

	"corestack/internal/core"
	"corestack/internal/core/unpack"
	"corestack/internal/ebcdic"
	"corestack/internal/report"
)

// Options choose what is read.
type Options struct {
	// ASID is the address space; zero for the one that failed.
	ASID uint16
	// Text is the code page of the names in the dump.
	Text *ebcdic.Table
	// NotesReads records which pages are read, which the address space's Cut needs to know.
	NotesReads bool
	// KeepsSecrets leaves the values of environment variables in that cut.
	KeepsSecrets bool
}

// Part is one file of a dump, for which IsDump holds.
type Part struct {
	Path string
	*unpack.File
}

// reader gathers what the parts of one dump hold.
type reader struct {
	Options
	parts  []*part
	index  index
	header header
	// omitted has the job name of each address space that was left out, if the dump is a cut.
	omitted map[owner]string
	// inherited are the flaws of the original, if the dump is a cut.
	inherited flaws
	truncated bool
	warnings  []report.Warning
}

// Read indexes a dump's parts, and reads one address space. An error continues a sentence that starts with the dump's name.
func Read(parts []Part, options Options) (*core.AddressSpace, error) {
	r := &reader{Options: options}
	for _, p := range parts {
		if err := r.addPart(p); err != nil {
			return nil, err
		}
	}
	r.warnOfLimits()

	omitted, err := r.index.omittedJobs(r.Text)
	if err != nil {
		return nil, report.CannotRead(err)
	}
	r.omitted = omitted
	if r.inherited, err = r.index.inheritedFlaws(); err != nil {
		return nil, report.CannotRead(err)
	}

	jobs := r.readJobs()
	chosen, err := r.choose(jobs)
	if err != nil {
		return nil, err
	}
	others := r.otherSpaces(jobs, chosen)
	modules := chosen.modules()

	description := r.header.ZOSDump
	description.AddressSpace = chosen.describe()
	description.System = cmp.Or(r.header.System, chosen.systemName())
	description.OtherSpaces = others
	space := &core.AddressSpace{
		Description: description,
		Storage:     chosen.Storage,
		Code:        chosen.Storage,
		Pages:       chosen.view.addresses,
		Tasks:       chosen.tasks,
		Modules:     modules,
		IsRequested: r.header.Type == report.SVCDump && r.header.sdwa == 0,
		Truncated:   r.truncated,
		Warnings:    slices.Concat(r.warnings, chosen.warnings),
	}
	space.Cut = func() io.Reader { return r.cut(chosen.view, others, r.flawsOf(space)) }
	r.inherited.addTo(space)
	return space, nil
}

// addPart scans one file into the index.
func (r *reader) addPart(file Part) error {
	p := &part{File: file.File, cache: core.NewPagedFile(file, file.Size)}
	head, err := p.cache.Available(0, HeadSize)
	if err != nil {
		return report.CannotRead(err)
	}
	p.layout, _ = detectLayout(head) // the caller has checked IsDump
	sections := p.scan()
	if err := sections.firstError(); err != nil {
		return report.CannotRead(err)
	}

	record, at := sections.firstHeader()
	partHeader := parseHeader(record, at, r.Text)
	if r.header.contradicts(partHeader) {
		return report.Usage.Fail("is not of the same dump as %s; name the parts of one dump only", file.Path)
	}
	// Each part has a header. The first that states a known type serves for the dump.
	if r.header.Type == "" {
		r.header = partHeader
	}

	if damaged := sections.damagedCount(); damaged > 0 {
		r.warn(report.DamagedDump.Warn(
			"%d records of %s have no DR1 or DR2 eyecatcher and were passed over; transfer it again, in binary mode", damaged, file.Path))
	}
	if leftover := p.leftover(); leftover != 0 {
		r.truncated = true
		r.warn(report.TruncatedDump.Warn("%s ends %d bytes into a record, so the rest of it is missing; transfer it again", file.Path, leftover))
	}
	r.parts = append(r.parts, p)
	r.index = append(r.index, sections...)
	return nil
}

// warnOfLimits says if the system left storage out of the dump, or its owner overwrote some.
func (r *reader) warnOfLimits() {
	if r.header.partialReason != nil {
		r.warn(report.PartialDump.Warn(
			"the system could not dump all that was asked for (SDRSN %X); message IEA611I or IEA911E in the log says why", r.header.partialReason))
	}
	if r.index.isRedacted() {
		r.warn(report.RedactedDump.Warn("the dump was redacted, so storage that is present may have been overwritten"))
	}
}

func (r *reader) warn(w report.Warning) { r.warnings = append(r.warnings, w) }
