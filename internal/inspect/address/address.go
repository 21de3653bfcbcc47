// Package address reads the ways in which people, reports and logs spell an address, and works out which one is meant.
package address

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"corestack/internal/report"
)

// Form is the way in which an address is spelled.
type Form uint8

// The values of Form.
const (
	// Number is a word in hex.
	Number Form = iota
	// Name is that of a function, a variable, a module or a register.
	Name
	// Symbol is &NAME, which is a function or a variable.
	Symbol
	// Register is $NAME or %NAME.
	Register
	// ModuleOffset is an address as a module's file has it.
	ModuleOffset
)

// Address is one that has been read, but not yet looked up.
type Address struct {
	// Text is how it was written.
	Text string
	Form Form
	Name string
	// Module, if set, is the one that Name or Offset is in.
	Module string
	// Offset is counted from the name or the module. In a Number, it is the whole address.
	Offset uint64
	// Line is set if the text is a line of a stack.
	Line *StackLine
}

// MaxLength bounds the text of an address, and a line of a log. It allows for the longest name that a report prints.
const MaxLength = 128 << 10

// Parse reads one address. An error is a *report.Failure.
func Parse(text string) (Address, error) {
	text = strings.TrimSpace(text)
	if len(text) > MaxLength {
		return Address{}, notAnAddress(text)
	}
	if number, ok := parseHex(text); ok {
		return Address{Text: text, Offset: number}, nil
	}
	if frames := ParseStackLine(text); len(frames) == 1 {
		return frames[0], nil
	}
	return parseName(text)
}

// ParseList reads a line that has several addresses between blanks or commas, or else one whose name may hold those.
func ParseList(line string) ([]Address, error) {
	const maxListed = 1_000_000
	var list []Address
	for word := range strings.FieldsSeq(strings.ReplaceAll(line, ",", " ")) {
		a, err := Parse(word)
		isBareName := a.Form == Name && a.Name == word
		mayBePartOfName := err != nil || isBareName || !isBalanced(word)
		if mayBePartOfName {
			a, err = Parse(line)
			return []Address{a}, err
		}
		if len(list) == maxListed {
			return nil, report.Usage.Fail("it has more than %d addresses, the limit for a line; give one on each line", maxListed)
		}
		list = append(list, a)
	}
	return list, nil
}

func isBalanced(word string) bool {
	return strings.Count(word, "(") == strings.Count(word, ")") && strings.Count(word, "<") == strings.Count(word, ">")
}

// parseHex allows an underscore, which IPCS puts between the halves.
func parseHex(text string) (uint64, bool) {
	digits := strings.TrimPrefix(strings.ToLower(text), "0x")
	if strings.HasPrefix(digits, "_") {
		return 0, false // as in the name _add
	}
	number, err := strconv.ParseUint(strings.ReplaceAll(digits, "_", ""), 16, 64)
	return number, err == nil
}

// parseName reads NAME[+OFFSET][ from MODULE], and the "?? from MODULE+OFFSET" of a frame that has no name.
func parseName(text string) (Address, error) {
	a := Address{Text: text, Form: Name}
	place, module, isQualified := strings.Cut(text, " from ")
	if place == "??" && isQualified {
		a.Form = ModuleOffset
		place = module
	} else {
		a.Module = strings.TrimSpace(module)
	}
	name, offset, err := cutOffset(place)
	if err != nil {
		return a, err
	}
	a.Offset = offset
	switch {
	case name == "":
		return a, notAnAddress(text)
	case a.Form == ModuleOffset:
		a.Module = name
		return a, nil
	case strings.HasPrefix(strings.ToLower(name), "0x"):
		number, ok := parseHex(name)
		if !ok {
			return a, notAnAddress(text)
		}
		return Address{Text: text, Offset: number + offset}, nil
	case len(name) > 1 && name[0] == '&':
		a.Form = Symbol
		name = name[1:]
	case len(name) > 1 && (name[0] == '$' || name[0] == '%'):
		a.Form = Register
		name = name[1:]
	}
	a.Name = name
	return a, nil
}

// A minus needs the 0x, since names such as STEP-1 have one too.
var offsetPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(.*?) *(?:([+-]) *(0x[0-9a-f]+)|(\+) *([0-9a-f]+))$`)
})

// cutOffset splits off the offset, if there is one. A negative one wraps around.
func cutOffset(text string) (name string, offset uint64, err error) {
	match := offsetPattern().FindStringSubmatch(text)
	if match == nil {
		return text, 0, nil
	}
	name = match[1]
	sign := match[2] + match[4]
	digits := match[3] + match[5]
	// gdb counts in decimal, and z/OS in hex with leading zeros.
	mayBeDecimal := len(digits) > 1 && digits[0] != '0' && strings.Trim(digits, "0123456789") == ""
	if mayBeDecimal {
		return "", 0, report.Usage.Fail("the offset in %.80q may be decimal or hex; write it in hex, with 0x", text)
	}
	offset, ok := parseHex(digits)
	if !ok {
		return "", 0, notAnAddress(text)
	}
	if sign == "-" {
		offset = -offset
	}
	return name, offset, nil
}

// isNegative reports whether the offset was written with a minus.
func (a Address) isNegative() bool { return a.Offset > math.MaxInt64 }

const forms = "write it as 0x401136, &NAME, FUNCTION+0x10, MODULE+0x10 or REGISTER+0x10"

func notAnAddress(text string) error {
	return report.Usage.Fail("%.80q is not an address; %s", text, forms)
}
