// Package statement takes the frames of a z/OS dump or text from their offsets to their statements.
// It has three sources: listings (programs.go), binder maps (sections.go) and the line tables in C and C++ code (tables.go).
//
// Each is first compared with all that the dump says of the program, and is not used if anything disagrees.
package statement

import (
	"slices"
	"time"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/format/le"
	"corestack/internal/memory"
	"corestack/internal/module/catalog"
	"corestack/internal/report"
	"corestack/internal/target"
)

const (
	// MaxComparisons bounds how often a frame of one dump is compared with a listing, a map or an object.
	MaxComparisons = 1_000_000
	// maxWarnings bounds those about listings and objects.
	maxWarnings = 20
)

// Finder serves one dump or text. It is not safe for concurrent use.
type Finder struct {
	options target.Options
	// space and code are nil for a text, and own is nil for a dump.
	space *core.AddressSpace
	code  *le.Code
	own   *catalog.Listings
	// notAfter is a time by which all the code that ran had been built, or zero.
	notAfter time.Time

	tables      tables
	comparisons int
	// answers spare a binary dump's recursion being looked up for each frame. The failures of a text have evidence of their own.
	answers map[question]*answer
	// mentioned has the files that were used, or that a warning tells of.
	mentioned map[*catalog.Listings]bool
	warnings  []report.Warning
}

func newFinder(options target.Options) *Finder {
	return &Finder{options: options, answers: map[question]*answer{}, mentioned: map[*catalog.Listings]bool{}}
}

// ForSpace returns the Finder for a binary dump.
func ForSpace(space *core.AddressSpace, options target.Options) *Finder {
	f := newFinder(options)
	f.space = space
	f.code = le.NewCode(space.Code)
	return f
}

// ForText returns the Finder for a text, which may hold listings itself.
func ForText(file *load.File, options target.Options) *Finder {
	f := newFinder(options)
	if options.NoLines {
		return f
	}
	own, err := catalog.ListingsIn(file, options.CodePage.Table())
	if err != nil {
		f.warn(report.UnusedListing.Warn("no listing in %s is used, since it %v", file.Path, err))
	} else if !own.IsEmpty() {
		f.own = own
	}
	return f
}

// Complete gives every frame its statement, and each failure the source around the frame to blame.
func (f *Finder) Complete(findings *target.Findings) {
	hasNoSource := f.space == nil && f.own == nil && f.options.Catalog.IsEmpty()
	if hasNoSource {
		return
	}
	// A thread that failed and is shown has the same frames in both places.
	isDone := map[*report.Frame]bool{}
	for i := range findings.Failures {
		failure := &findings.Failures[i]
		if frames := failure.Thread.Frames; len(frames) > 0 {
			f.notAfter = f.latestBuild(findings, failure.Occasion)
			f.completeFailure(failure)
			isDone[frames[0]] = true
		}
	}
	f.notAfter = f.latestBuild(findings, report.Occasion{})
	for _, thread := range findings.Threads {
		if len(thread.Frames) == 0 || isDone[thread.Frames[0]] {
			continue
		}
		for _, frame := range thread.Frames {
			f.CompleteFrame(frame)
		}
	}
}

// latestBuild takes the occasion of a failure in a text. It returns the zero time if the dump has none.
func (f *Finder) latestBuild(findings *target.Findings, occasion report.Occasion) time.Time {
	const layout = "2006-01-02T15:04:05"
	if f.space == nil {
		failed, _ := time.Parse(layout, occasion.Time)
		return failed
	}
	dumped, err := time.Parse(layout, findings.Dump.Time)
	if err != nil {
		return time.Time{}
	}
	return dumped.AddDate(0, 0, 1) // a binary dump's clock may be of another zone than a compiler's
}

func (f *Finder) completeFailure(failure *target.Failure) {
	crash := failure.Crash
	for i, frame := range failure.Thread.Frames {
		found := f.complete(frame, failure.Code)
		if isBlamed := crash != nil && crash.Frame != nil && *crash.Frame == i; isBlamed {
			f.addSource(crash, frame, found)
		}
	}
}

// CompleteFrame gives one frame its statement.
func (f *Finder) CompleteFrame(frame *report.Frame) { f.complete(frame, nil) }

// complete takes the code that a text shows, or nil.
func (f *Finder) complete(frame *report.Frame, shownCode memory.Reader) *answer {
	if f.options.NoLines {
		return &answer{}
	}
	s := f.siteOf(frame, shownCode)
	found := f.answers[s.question]
	if found == nil && f.comparisons > MaxComparisons {
		return &answer{}
	}
	if found == nil {
		found = f.answer(s)
	}
	if f.space != nil {
		f.answers[s.question] = found
	}
	found.addTo(frame)
	return found
}

func (f *Finder) answer(s site) *answer {
	found := &answer{}
	f.findLine(s, found)
	if found.position.Line == 0 {
		section := f.findSection(s, found)
		f.findStatement(s, section, found)
	}
	if found.unprovedMap != "" {
		f.warn(report.UnverifiedListing.Warn(
			"the binder's map of %s in %s is matched by name alone; check that it is of the build that ran", s.module, found.unprovedMap))
	}
	return found
}

// listingsOf returns the files that may list a program or a module of one of these names, the likeliest first.
func (f *Finder) listingsOf(names ...string) []*catalog.Listings {
	var files []*catalog.Listings
	if f.own != nil {
		files = append(files, f.own)
	}
	if f.options.Catalog.IsEmpty() {
		return files
	}
	files = append(files, f.options.Catalog.Named()...)
	for _, name := range names {
		for _, file := range f.options.Catalog.Search(name) {
			if !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

func (f *Finder) isNamed(file *catalog.Listings) bool {
	return !f.options.Catalog.IsEmpty() && slices.Contains(f.options.Catalog.Named(), file)
}

func (f *Finder) warn(warning report.Warning) {
	if len(f.warnings) < maxWarnings {
		f.warnings = report.AppendNew(f.warnings, warning)
	}
}

// Warnings tells of the sources that were not used or not proved, for the frames so far.
func (f *Finder) Warnings() []report.Warning {
	if f.options.NoLines {
		return nil
	}
	warnings := slices.Clone(f.warnings)
	if f.comparisons > MaxComparisons {
		warnings = append(warnings, report.LimitReached.Warn(
			"the search for statements ended after %d comparisons, so later frames have none; give fewer listings, or cut the text down", MaxComparisons))
	}
	var unused []*catalog.Listings
	for _, file := range f.listingsOf() {
		if file.IsCut {
			warnings = append(warnings, report.LimitReached.Warn("%s has listings past the limit on their rows, which are not used; cut it down", file.Path))
		} else if f.isNamed(file) && !f.mentioned[file] {
			unused = append(unused, file)
		}
	}
	if len(unused) > 0 {
		warnings = append(warnings, otherProgramWarning(unused))
	}
	return warnings
}

func otherProgramWarning(unused []*catalog.Listings) report.Warning {
	const advice = "name the listing of a program on the stack, and its binder map if the dump names only a load module"
	first := unused[0]
	if len(unused) > 1 {
		return report.UnusedListing.Warn("%s and %d more are not used, since no frame is known to be in what they list; %s", first.Path, len(unused)-1, advice)
	}
	var name string
	if len(first.Programs) > 0 {
		name = first.Programs[0].Sections[0].Name
	} else {
		name = first.Maps[0].Names[0]
	}
	return report.UnusedListing.Warn("%s is not used, since it is of %.80s and no frame is known to be in that; %s", first.Path, name, advice)
}
