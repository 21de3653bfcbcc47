package ceedump

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"corestack/internal/ebcdic"
	"corestack/internal/secret"
)

// assignment matches NAME=value, where the value may be in quotes.
var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b[A-Z_][A-Z0-9_]*=(?:"[^"\n]*"|'[^'\n]*'|[^\s"']+)`)
})

// messageFields are the words that z/OS itself puts before an equals sign. The readers need their values.
var messageFields = []string{
	"ABEND", "ADDRESS", "ASID", "CODE", "CONDITION", "CPU", "NAME", "OFFSET", "OPERATOR", "R", "REASON", "SEQ", "SYSTEM", "TIME", "USER",
}

// WithoutSecrets returns a text in UTF-8 that gives the same report. Its rows of storage are left out, and the
// values of what may be environment variables are blanked, as are the options that are plainly secret.
func WithoutSecrets(data []byte, recordLength int, page *ebcdic.Table) (string, error) {
	text, err := decode(data, recordLength, page)
	if err != nil {
		return "", err
	}
	var kept strings.Builder
	for line := range nonEmptyLines(text) {
		if isStorageRow(withPlainBlanks(line)) {
			continue
		}
		kept.WriteString(maskLine(line))
		kept.WriteByte('\n')
	}
	return kept.String(), nil
}

// maskLine puts asterisks in place of a line's secrets. The line keeps its length, so that columns stay where they are.
func maskLine(line string) string {
	if strings.Contains(line, "=") {
		line = assignment().ReplaceAllStringFunc(line, maskAssignment)
	}
	masked := secret.Mask([]string{line})
	return masked[0]
}

func maskAssignment(text string) string {
	name, value, _ := strings.Cut(text, "=")
	if slices.Contains(messageFields, name) {
		return text
	}
	return name + "=" + secret.Stars(value)
}
