package ceedump

import (
	"regexp"
	"slices"
	"strings"

	"corestack/internal/ebcdic"
	"corestack/internal/secret"
)

// messageFields are the words that z/OS itself puts before an equals sign.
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
	assignment := regexp.MustCompile(`\b[A-Z_][A-Z0-9_]*=(?:"[^"\n]*"|'[^'\n]*'|[^\s"']+)`)
	blankValue := func(match string) string {
		name, value, _ := strings.Cut(match, "=")
		if slices.Contains(messageFields, name) {
			return match
		}
		return name + "=" + secret.Stars(value)
	}
	var kept strings.Builder
	for line := range linesOf(text) {
		if isStorageRow(withPlainBlanks(line)) {
			continue
		}
		if strings.Contains(line, "=") {
			line = assignment.ReplaceAllStringFunc(line, blankValue)
		}
		kept.WriteString(secret.Mask([]string{line})[0])
		kept.WriteByte('\n')
	}
	return kept.String(), nil
}
