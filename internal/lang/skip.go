package lang

import (
	"errors"
	"path"
	"slices"
	"strings"

	"corestack/internal/report"
)

// Pattern is a glob on the name of a function.
type Pattern string

// ParsePattern returns an error that says how to mend a glob.
func ParsePattern(text string) (Pattern, error) {
	if _, err := path.Match(text, ""); err != nil || text == "" {
		return "", errors.New(`use a glob such as 'LogMessage::*', and write a literal [ as \[`)
	}
	return Pattern(text), nil
}

func (p Pattern) matches(function string) bool {
	// In a name, as in Go's net/http.Get, a slash is an ordinary character.
	hideSlashes := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	isMatch, _ := path.Match(hideSlashes(string(p)), hideSlashes(function))
	return isMatch || string(p) == function
}

// Skipping returns a runtime for the program's own functions that only report a failure, such as the class behind its CHECK.
func Skipping(patterns []Pattern) Runtime {
	partOf := func(frame *report.Frame) Part {
		isSkipped := frame.Function != "" && slices.ContainsFunc(patterns, func(p Pattern) bool { return p.matches(frame.Function) })
		return Part{IsLibrary: isSkipped, JoinsReport: isSkipped}
	}
	return Runtime{SeesSourceNames: true, PartOf: partOf, PartOfScript: partOf}
}
