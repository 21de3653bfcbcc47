package listing

import (
	"regexp"
	"strings"
	"sync"
)

// symbolRow has a name, a type, and then an id, an address and a length, each of which may be blank.
var symbolRow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[01+ -]? ?([A-Za-z$#@_]\S*)?(?: +([A-Z]{2}) ([0-9A-F ]*).*)?$`)
})

// externalSymbols reads an assembly's external symbol dictionary.
type externalSymbols struct {
	sections, entries []Section
	// isSection has the name of each of the sections.
	isSection map[string]bool
	// longName stands on a line of its own, before the rest of its row.
	longName string
}

// readRow returns how many symbols it has kept.
func (e *externalSymbols) readRow(line string) (kept int) {
	match := symbolRow().FindStringSubmatch(line)
	if match == nil {
		return 0
	}
	name, kind, numbers := strings.Clone(match[1]), match[2], match[3]
	if kind == "" {
		e.longName = name
		return 0
	}
	if name == "" {
		name = e.longName
	}
	e.longName = ""

	const width, addressColumn, lengthColumn = 8, 9, 18
	digits := columns(numbers, addressColumn, addressColumn+width)
	address, hasAddress := parseHex(digits)
	length, _ := parseHex(columns(numbers, lengthColumn, lengthColumn+width))
	if !hasAddress && strings.TrimSpace(digits) != "" {
		return 0 // an older assembler has other columns here, so its CSECT statements must serve
	}
	switch {
	case kind == "SD" && name != "":
		e.addSection(Section{Name: name, Start: address, Length: length})
	case kind == "PC" && length != 0:
		e.addSection(Section{Name: PrivateCode, Start: address, Length: length})
	case kind == "ED" && hasAddress && len(e.sections) > 0:
		// In a GOFF object a section has its address and length in the first element that follows it.
		if last := &e.sections[len(e.sections)-1]; last.Length == 0 {
			last.Start, last.Length = address, length
		}
	case kind == "LD" && hasAddress && !e.isSection[name]:
		e.entries = append(e.entries, Section{Name: name, Start: address})
	default:
		return 0
	}
	return 1
}

func (e *externalSymbols) addSection(section Section) {
	if e.isSection == nil {
		e.isSection = map[string]bool{}
	}
	e.isSection[section.Name] = true
	e.sections = append(e.sections, section)
}

// noteSection takes a CSECT statement, which serves where the dictionary is not printed. A later one only resumes the section.
func (e *externalSymbols) noteSection(name string, location uint64) {
	if name != "" && !e.isSection[name] {
		e.addSection(Section{Name: strings.Clone(name), Start: location})
	}
}
