package statement

import (
	"fmt"
	"slices"
	"time"

	"corestack/internal/format/listing"
	"corestack/internal/module/catalog"
	"corestack/internal/report"
)

// anchor is a name that a listing may have, and how far past it a frame is.
type anchor struct {
	name   string
	offset number
	// isGuess says that nothing but the code can show the name to lie there.
	isGuess bool
}

// mapped is where one binder map puts a frame.
type mapped struct {
	file   *catalog.Listings
	anchor anchor
	proof  proof
}

// findSection adds the control section that the binder's maps put a frame in. It returns that, or else a guess at it.
func (f *Finder) findSection(s site, found *answer) anchor {
	if s.module == "" || !s.moduleOffset.isKnown {
		return anchor{}
	}
	// Most modules are named after their first section.
	guess := anchor{name: s.module, offset: s.moduleOffset, isGuess: true}
	var fits []mapped
	var misfits []misfit
	for _, file := range f.listingsOf(s.module) {
		for _, m := range file.MapsCalled(s.module) {
			f.comparisons++
			if !slices.ContainsFunc(m.Names, func(name string) bool { return sameName(name, s.module) }) {
				continue
			}
			fit, conflict := f.fitMap(s, m, file)
			switch {
			case conflict != "":
				misfits = append(misfits, misfit{file: file, what: "the binder's map of " + s.module, why: conflict})
			case len(m.Sections) > 0:
				fits = append(fits, fit)
			case m.Entry.Name != "" && m.Entry.Start <= s.moduleOffset.value:
				guess = anchor{name: m.Entry.Name, offset: known(s.moduleOffset.value - m.Entry.Start), isGuess: true}
			}
		}
	}
	f.tellOfMisfits(misfits, len(fits) > 0)
	if len(fits) == 0 {
		return guess
	}

	best := slices.MaxFunc(fits, func(a, b mapped) int { return int(a.proof) - int(b.proof) })
	for _, other := range fits {
		f.mentioned[other.file] = true
		if other.proof == best.proof && other.anchor != best.anchor {
			f.tellOfRivals("binder maps of "+s.module, best.file, other.file)
			return anchor{}
		}
	}
	if best.anchor.name != "" {
		addSection(s, best, found)
	}
	return best.anchor
}

// fitMap returns where a map puts a frame, or says why it is of another build.
func (f *Finder) fitMap(s site, m *listing.Map, file *catalog.Listings) (fit mapped, conflict string) {
	offset := s.moduleOffset.value
	switch {
	case !f.notAfter.IsZero() && m.Bound.After(f.notAfter):
		return fit, "it was bound after the failure"
	case !m.Bound.IsZero() && m.Bound.Format(time.DateOnly) < s.compiledOn:
		return fit, fmt.Sprintf("it was bound before %s, when the code that ran was compiled", s.compiledOn)
	case m.Size != 0 && offset >= m.Size:
		return fit, fmt.Sprintf("it ends before the offset %#x", offset)
	}
	fit.file = file
	if file == f.own {
		fit.proof = byJob
	}
	section, isInSection := m.SectionAt(offset)
	if !isInSection {
		return fit, ""
	}
	fit.anchor = anchor{name: section.Name, offset: known(offset - section.Start)}

	// A COBOL program is one section, so a dump that names it shows where the map must have it.
	if s.language == string(listing.COBOL) && s.unit != "" && s.unitOffset.isKnown {
		if !sameName(section.Name, s.unit) || fit.anchor.offset != s.unitOffset {
			return fit, fmt.Sprintf("it does not have %s where that was loaded", s.unit)
		}
		fit.proof = byCode
	}
	if sameName(section.Name, s.routine) && fit.anchor.offset == s.routineOffset {
		fit.proof = byCode
	}
	return fit, ""
}

func addSection(s site, fit mapped, found *answer) {
	found.section = fit.anchor.name
	found.explanation += fmt.Sprintf("; its section is from the binder's map in %s, which %v", fit.file.Path, fit.proof)
	isNameless := s.unit == "" && s.routine == ""
	if isNameless {
		found.unitOffset = new(report.Offset(fit.anchor.offset.value))
	}
	if fit.proof == byName {
		found.isUnproved = isNameless
		found.unprovedMap = fit.file.Path
	}
}

// misfit is a listing or a map that has the right name, and is of another build.
type misfit struct {
	file      *catalog.Listings
	what, why string
}

// tellOfMisfits leaves out those that were only come across, if another served.
func (f *Finder) tellOfMisfits(misfits []misfit, isServed bool) {
	for _, m := range misfits {
		if !isServed || f.isNamed(m.file) {
			f.mentioned[m.file] = true
			f.warn(report.UnusedListing.Warn("%s in %s is not used, since %s; name that of the build that ran", m.what, m.file.Path, m.why))
		}
	}
}

// tellOfRivals is for two files that give different answers, when nothing shows which is right.
func (f *Finder) tellOfRivals(what string, a, b *catalog.Listings) {
	where := a.Path
	if a != b {
		where += " and " + b.Path
	}
	f.warn(report.UnusedListing.Warn("the %s in %s disagree, so none is used; give only that of the build that ran", what, where))
}
