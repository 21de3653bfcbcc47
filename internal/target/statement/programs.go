package statement

import (
	"fmt"
	"slices"
	"strings"

	"corestack/internal/format/listing"
	"corestack/internal/module/catalog"
	"corestack/internal/report"
)

// candidate is a listing that has a frame's name, and where it puts the frame.
type candidate struct {
	file    *catalog.Listings
	program *listing.Program
	// offset counts from the start of the program, and section is the one that holds it.
	offset  number
	section listing.Section
	isGuess bool

	statement int
	proof     proof
	// hasSameCode says that the dump has the listing's instructions at the place.
	hasSameCode bool
}

// findStatement adds the statement that the listings give a frame. section is what the binder's maps say.
func (f *Finder) findStatement(s site, section anchor, found *answer) {
	var fits, silent []candidate
	var misfits []misfit
	for _, c := range f.candidates(s, anchorsOf(s, section)) {
		conflict := f.examine(s, &c)
		switch {
		case c.section.Name == listing.PrivateCode && (!c.hasSameCode || conflict != ""):
			// It has no name, so only the code can show that it is this program's.
		case conflict != "":
			misfits = append(misfits, misfit{file: c.file, what: "the listing of " + c.section.Name, why: conflict})
		case c.isGuess && !c.hasSameCode && s.routine != "" && !sameName(c.section.Name, s.routine):
			// The dump gives the code another name, so only the code itself could make this its listing.
		case c.statement == 0:
			silent = append(silent, c)
		default:
			fits = append(fits, c)
		}
	}
	f.tellOfMisfits(misfits, len(fits) > 0)
	for _, c := range slices.Concat(fits, silent) {
		f.mentioned[c.file] = true
	}
	if len(fits) == 0 {
		if len(silent) > 0 {
			f.tellOfSilence(s, silent[0])
		}
		return
	}

	best := slices.MaxFunc(fits, func(a, b candidate) int { return int(a.proof) - int(b.proof) })
	for _, other := range fits {
		if other.proof == best.proof && !other.agreesWith(best) {
			f.tellOfRivals("listings of "+best.section.Name, best.file, other.file)
			return
		}
	}
	f.addStatement(s, best, found)
}

// anchorsOf lists the names by which a listing may know a frame's place, the surest first.
func anchorsOf(s site, section anchor) []anchor {
	anchors := []anchor{{name: s.unit, offset: s.unitOffset}, {name: s.routine, offset: s.routineOffset}, section}
	if section.isGuess || strings.HasPrefix(section.name, listing.PrivateCode) {
		anchors = append(anchors, anchor{name: listing.PrivateCode, offset: section.offset, isGuess: true})
	}
	rank := func(a anchor) int {
		switch {
		case a.isGuess:
			return 2
		case !a.offset.isKnown:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(anchors, func(a, b anchor) int { return rank(a) - rank(b) })
	return slices.DeleteFunc(anchors, func(a anchor) bool { return a.name == "" || a.isGuess && s.unit != "" })
}

// candidates returns each listing that has one of the anchors, placed by the first that it has.
func (f *Finder) candidates(s site, anchors []anchor) (list []candidate) {
	var names []string
	for _, a := range anchors {
		if a.name != listing.PrivateCode { // under --search, some other program would have the same few bytes
			names = append(names, a.name)
		}
	}
	isPlaced := map[*listing.Program]bool{}
	for _, file := range f.listingsOf(names...) {
		for _, a := range anchors {
			for _, program := range file.ProgramsCalled(a.name) {
				f.comparisons++
				c, ok := place(s, program, a)
				if ok && !isPlaced[program] {
					c.file = file
					isPlaced[program] = true
					list = append(list, c)
				}
			}
		}
	}
	return list
}

// place returns false if the listing is of another program.
func place(s site, program *listing.Program, a anchor) (candidate, bool) {
	find := func(symbols []listing.Section, name string) int {
		return slices.IndexFunc(symbols, func(symbol listing.Section) bool { return sameName(symbol.Name, name) })
	}
	symbols := slices.Concat(program.Entries, program.Sections)
	at := find(symbols, a.name)
	isOtherLanguage := s.language != "" && s.language != string(program.Language)
	// Many programs have a nested one or an entry point of the same name.
	isOtherUnit := s.unit != "" && find(symbols, s.unit) < 0
	if at < 0 || isOtherLanguage || isOtherUnit {
		return candidate{}, false
	}
	c := candidate{program: program, section: symbols[at], isGuess: a.isGuess}
	// What an assembler routine calls itself at its entry point need not be the symbol that lies there.
	if program.Language == listing.Assembler && s.unit == "" && a.name == s.routine {
		c.isGuess = true
	}
	if a.offset.isKnown {
		c.offset = known(c.section.Start + a.offset.value)
	}
	for _, section := range program.Sections {
		if len(program.Sections) == 1 || c.offset.isKnown && section.Contains(c.offset.value) {
			c.section = section
		}
	}
	return c, true
}

func (c candidate) agreesWith(other candidate) bool {
	return slices.Equal(c.program.Around(c.statement, 0), other.program.Around(other.statement, 0)) && c.statement == other.statement
}

func (f *Finder) addStatement(s site, c candidate, found *answer) {
	found.program, found.statement, found.listingPath = c.program, c.statement, c.file.Path
	if c.section.Name != listing.PrivateCode {
		found.unit = c.section.Name
	}
	if c.offset.isKnown {
		found.unitOffset = new(report.Offset(c.offset.value - c.section.Start))
	}
	found.explanation += fmt.Sprintf("; its statement is from the listing in %s, which %v", c.file.Path, c.proof)

	// Language Environment's own number holds whichever build the listing is of.
	isNew := s.statement == 0
	switch {
	case c.hasSameCode:
		// The code shows that a binder's map was right too.
		found.isUnproved = false
		found.unprovedMap = ""
	case c.isGuess:
		found.isUnproved = isNew
		f.warn(report.UnverifiedListing.Warn(
			"nothing shows where %s lies in its load module, so it is taken to start there; give the binder's map too", c.section.Name))
	case c.proof == byName:
		found.isUnproved = isNew
		f.warn(report.UnverifiedListing.Warn(
			"the listing of %s in %s is matched by name alone; check that it is of the build that ran", c.section.Name, c.file.Path))
	}
}

// tellOfSilence is for a listing that may well be the right one, and gives no statement.
func (f *Finder) tellOfSilence(s site, c candidate) {
	why := "the dump gives neither an offset nor a statement in it"
	switch {
	case len(c.program.Code) == 0:
		why = "it has no offsets; compile with LIST or OFFSET"
	case s.mayBePast:
		why = fmt.Sprintf("the dump does not say whether the instruction at offset %#x failed, or the one before it", c.offset.value-c.section.Start)
	case c.offset.isKnown:
		why = fmt.Sprintf("no statement has its code at offset %#x", c.offset.value-c.section.Start)
	}
	f.warn(report.UnusedListing.Warn("the listing of %s in %s gives no statement, since %s", c.section.Name, c.file.Path, why))
}
