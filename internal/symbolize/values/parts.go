package values

import (
	"cmp"
	"fmt"
	"strings"
)

// part is one element or member of a value that is being spelled.
type part struct {
	label, text string
	err         error
}

func (p part) String() string {
	if p.err != nil {
		return p.label + "<" + p.err.Error() + ">"
	}
	return p.label + p.text
}

// part spells a value that lies inside one at this depth.
func (s *speller) part(label string, v Value, depth int) part {
	return s.counted(label, func() (string, error) { return s.value(v, depth+1) })
}

// counted notes the size of a part, in place of that of the parts inside it.
func (s *speller) counted(label string, spell func() (string, error)) part {
	before := s.used
	text, err := spell()
	p := part{label: label, text: text, err: err}
	s.used = max(s.used, before+len(p.String())+len(separator))
	return p
}

const separator = ", "

type brackets struct{ open, close string }

func (b brackets) around(texts []string) string {
	return b.open + strings.Join(texts, separator) + b.close
}

var (
	braces      = brackets{open: "{", close: "}"}
	parentheses = brackets{open: "(", close: ")"}
)

// elementsOf spells the first elements of a value that has length of them, and of which the first known are at hand.
func (s *speller) elementsOf(known, length uint64, depth int, spell func(i uint64) part) (string, error) {
	texts, err := s.firstParts(min(known, s.elements), depth, spell)
	if left := length - uint64(len(texts)); left > 0 {
		texts = append(texts, fmt.Sprintf("... %d more", left))
	}
	return braces.around(texts), err
}

// membersOf spells a record's members, which are not limited by their number.
func (s *speller) membersOf(pair brackets, count uint64, depth int, spell func(i uint64) part) (string, error) {
	texts, err := s.firstParts(count, depth, spell)
	if uint64(len(texts)) < count {
		texts = append(texts, "...")
	}
	return pair.around(texts), err
}

// firstParts stops at a limit. It fails if every part has.
func (s *speller) firstParts(count uint64, depth int, spell func(i uint64) part) (texts []string, err error) {
	hasValue := false
	for i := uint64(0); i < count && depth < s.depth && s.used < s.size; i++ {
		p := spell(i)
		texts = append(texts, p.String())
		err = cmp.Or(err, p.err)
		hasValue = hasValue || p.err == nil
	}
	if hasValue {
		return texts, nil
	}
	return texts, err
}
