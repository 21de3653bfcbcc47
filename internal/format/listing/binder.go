package listing

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Map is what the binder says of one load module.
type Map struct {
	// Names are the module's own and its aliases.
	Names []string
	// Sections are the control sections that are loaded with it, at their offsets from its start. They are empty without the MAP option.
	Sections []Section
	// Size is that of all that is loaded with it, or zero without the MAP option.
	Size uint64
	// Entry is the main entry point. Its Start counts from that of its class, which is usually the module's first.
	Entry Section
	// Bound is zero if it is not known.
	Bound time.Time
}

// SectionAt returns the one that holds an offset in the module.
func (m *Map) SectionAt(offset uint64) (Section, bool) {
	i := slices.IndexFunc(m.Sections, func(s Section) bool { return s.Contains(offset) })
	if i < 0 {
		return Section{}, false
	}
	return m.Sections[i], true
}

var (
	binderHeading = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`z/OS V\d+ +R\d+ BINDER +(\d\d:\d\d:\d\d) +\w+ +(\w+) +(\d+), +(\d{4})`)
	})
	classRow = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^.? *CLASS +\S+ +LENGTH = +([0-9A-F]+) +ATTRIBUTES = \w+, *(\w+)`)
	})
	segmentRow = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`OFFSET = +([0-9A-F]+) IN SEGMENT +(\d+)`) })
	sectionRow = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[01+ -]? +([0-9A-F]+) +(\S+) +(?:\* +)?CSECT +([0-9A-F]+)\b`)
	})
	nameRow  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^.? *(?:MEMBER|PATH) NAME +(\S+)`) })
	entryRow = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^.? +(\S+) +(MAIN_EP|TRUE|ALTERNATE) +\w+ +([0-9A-F]{8}) `)
	})
)

// binderReader reads the binder's module map and the summary that follows it.
type binderReader struct {
	*collector
	binderState
}

// binderState is what is known of the module that is being read.
type binderState struct {
	// module is nil between modules.
	module *Map
	// class is the one whose rows are being read. Only those of the first segment lie at a known offset in the module.
	class                      Section
	isLoaded, isInFirstSegment bool
}

func (r *binderReader) readHeading(line string) bool {
	switch {
	case strings.Contains(line, "M O D U L E  M A P"):
		// One run of the binder can save several modules, each after its map.
		if r.module != nil && len(r.module.Names) > 0 {
			r.finish()
		}
		r.start()
	case strings.Contains(line, "SAVE OPERATION SUMMARY"):
		r.start()
	case strings.Contains(line, " BINDER "):
		match := binderHeading().FindStringSubmatch(line)
		if match == nil {
			return false
		}
		r.finish()
		r.start()
		r.module.Bound, _ = time.Parse("15:04:05 January 2 2006", strings.Join(match[1:], " "))
	default:
		return false
	}
	return true
}

func (r *binderReader) start() {
	if r.module == nil {
		r.module = &Map{}
	}
}

func (r *binderReader) readRow(line string) {
	switch {
	case r.module == nil:
	case strings.Contains(line, "E N D   O F   O P E R A T I O N"):
		r.finish()
	case strings.Contains(line, "ATTRIBUTES ="):
		r.readClass(line)
	case strings.Contains(line, "IN SEGMENT"):
		r.readSegment(line)
	case strings.Contains(line, " CSECT "):
		r.readSection(line)
	case strings.Contains(line, " NAME "):
		if match := nameRow().FindStringSubmatch(line); match != nil {
			r.addName(path.Base(match[1]))
		}
	case len(r.module.Names) > 0:
		r.readEntry(line)
	}
}

func (r *binderReader) readClass(line string) {
	r.isLoaded = false
	r.isInFirstSegment = false
	if match := classRow().FindStringSubmatch(line); match != nil {
		r.class.Length, _ = parseHex(match[1])
		r.isLoaded = match[2] == "LOAD"
	}
}

func (r *binderReader) readSegment(line string) {
	match := segmentRow().FindStringSubmatch(line)
	if match == nil || !r.isLoaded {
		return
	}
	segment, _ := parseDecimal(match[2])
	r.isInFirstSegment = segment == 1
	r.class.Start, _ = parseHex(match[1])
	if r.isInFirstSegment {
		r.module.Size = max(r.module.Size, r.class.Start+r.class.Length)
	}
}

func (r *binderReader) readSection(line string) {
	match := sectionRow().FindStringSubmatch(line)
	if match == nil || !r.isInFirstSegment {
		return
	}
	start, _ := parseHex(match[1])
	length, _ := parseHex(match[3])
	r.module.Sections = append(r.module.Sections, Section{Name: strings.Clone(match[2]), Start: r.class.Start + start, Length: length})
	r.rows++
}

func (r *binderReader) readEntry(line string) {
	match := entryRow().FindStringSubmatch(line)
	switch {
	case match == nil:
	case match[2] == "MAIN_EP":
		r.module.Entry.Name = strings.Clone(match[1])
		r.module.Entry.Start, _ = parseHex(match[3])
	default:
		r.addName(match[1])
	}
}

func (r *binderReader) addName(name string) {
	r.module.Names = append(r.module.Names, strings.Clone(name))
	r.rows++
}

func (r *binderReader) finish() {
	if r.module != nil && len(r.module.Names) > 0 {
		r.Maps = append(r.Maps, r.module)
	}
	r.binderState = binderState{}
}
