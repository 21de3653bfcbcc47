package statement

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"corestack/internal/report"
	"corestack/internal/secret"
)

// sourceOf returns the lines around a frame's statement, or nil.
func (f *Finder) sourceOf(frame *report.Frame, found *answer) *report.Source {
	if found.program == nil {
		return f.options.MappedSource(frame)
	}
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
