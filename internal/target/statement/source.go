package statement

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"corestack/internal/report"
	"corestack/internal/secret"
)

// addSource gives a crash the lines around a frame's statement.
func (f *Finder) addSource(crash *report.Crash, frame *report.Frame, found *answer) {
	source, tried := f.sourceOf(frame, found)
	crash.Source = source
	if f.options.Details.Explanations {
		crash.SourcesTried = tried
	}
}

// sourceOf returns the lines around a frame's statement, or nil, and the paths that it tried.
func (f *Finder) sourceOf(frame *report.Frame, found *answer) (*report.Source, []report.Attempt) {
	if found.program != nil {
		return f.listedSource(found), nil
	}
	return f.options.MappedSource(frame)
}

// listedSource returns the lines around a statement in its listing, or nil.
func (f *Finder) listedSource(found *answer) *report.Source {
	const context = 2
	lines := found.program.Around(found.statement, context)
	if len(lines) == 0 {
		return nil
	}
	source := &report.Source{Path: found.listingPath, FirstLine: lines[0].Number}
	for _, line := range lines {
		source.Lines = append(source.Lines, line.Text)
	}
	if !f.options.KeepSecrets {
		blankSecrets(source.Lines)
	}
	return source
}

var (
	literal  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']+'|"[^"]+"`) })
	dataName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w-]+`) })
)

// blankSecrets blanks the literals of each line that has a secret name. COBOL and assembler put a value on either side of its name.
func blankSecrets(lines []string) {
	for i, line := range lines {
		names := dataName().FindAllString(literal().ReplaceAllString(line, " "), -1)
		if slices.ContainsFunc(names, func(name string) bool { return secret.IsSecretName(strings.ToLower(name)) }) {
			lines[i] = literal().ReplaceAllString(line, "'***'")
		}
	}
}
