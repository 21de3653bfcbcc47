package report

import (
	"cmp"
	"slices"
	"strings"
)

// Signature stands for one bug, whichever dump shows it.
type Signature struct {
	ID      SignatureID `json:"id"`
	Text    string      `json:"text"`
	Quality Quality     `json:"quality"`
	// Frames are the names in Text.
	Frames []string `json:"frames,omitempty"`
	Place  Place    `json:"place,omitzero"`
	// Explanation says on request what became of each frame.
	Explanation []string `json:"explanation,omitempty"`
}

// SignatureID is the algorithm's version and a hash of the text, such as v1:3f9c1a7e52b0.
type SignatureID string

// Quality says whether a signature can tell its bug from others.
type Quality string

// The values of Quality.
const (
	Strong Quality = "strong"
	Weak   Quality = "weak"
)

// Place tells apart the bugs that names alone would merge. A part that is not known is empty.
type Place struct {
	// File is the base name of the blamed function's source file, and Parameters its parameter types.
	File       string `json:"file,omitempty"`
	Parameters string `json:"parameters,omitempty"`
	// SymbolParameters stand in for those where only a mangled name has them.
	SymbolParameters string `json:"symbol_parameters,omitempty"`
	// QualifiedName tells Python's methods of one name apart.
	QualifiedName string `json:"qualified_name,omitempty"`
	// Statement and Offset are for a z/OS program that is one routine.
	Statement string `json:"statement,omitempty"`
	Offset    string `json:"offset,omitempty"`
	// Build identifies the files whose nameless frames are signed by their offsets.
	Build string `json:"build,omitempty"`
	// Callers is a hash of the rest of the stack, where nameless frames may be only a library's way of failing.
	Callers string `json:"callers,omitempty"`
}

// Parts lists the fields, in a fixed order.
func (p Place) Parts() [8]string {
	return [...]string{p.File, p.Parameters, p.SymbolParameters, p.QualifiedName, p.Statement, p.Offset, p.Build, p.Callers}
}

// WithoutSpareOffset leaves out the offset where the statement is known, since a statement outlasts a new build.
func (p Place) WithoutSpareOffset() Place {
	if p.Statement != "" {
		p.Offset = ""
	}
	return p
}

// Differs reports whether two places are known to be different.
func (p Place) Differs(other Place) bool {
	if p.Statement != "" && other.Statement != "" {
		p = p.WithoutSpareOffset()
	}
	theirs := other.Parts()
	for i, ours := range p.Parts() {
		if ours != "" && theirs[i] != "" && ours != theirs[i] {
			return true
		}
	}
	return false
}

// Compare puts places in order, the more fully known first.
func (p Place) Compare(other Place) int {
	ours, theirs := p.Parts(), other.Parts()
	return cmp.Or(countEmpty(ours[:])-countEmpty(theirs[:]), slices.Compare(ours[:], theirs[:]))
}

func countEmpty(parts []string) (count int) {
	for _, part := range parts {
		if part == "" {
			count++
		}
	}
	return count
}

// String spells a place for people.
func (p Place) String() string {
	var words []string
	labels := [...]string{"", "", "", "", "statement ", "offset ", "build ", "callers "}
	for i, part := range p.WithoutSpareOffset().Parts() {
		if part != "" {
			words = append(words, labels[i]+part)
		}
	}
	return strings.Join(words, " ")
}
