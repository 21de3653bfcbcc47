package secret

import (
	"regexp"
	"sync"
)

// assignedLiteral matches a name, perhaps a type or the brackets of an array, an equals sign, and a string.
var assignedLiteral = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\w+)(\s*(?:\[[^\]]*\]|:\s*[\w&]+)?\s*:?=\s*)"(?:[^"\\]|\\.)+"`)
})

// BlankLiterals returns lines of source with a placeholder for each string that is given to a variable with a secret name.
func BlankLiterals(lines []string) []string {
	blanked := make([]string, len(lines))
	for i, line := range lines {
		blanked[i] = line
		if !mentionsSecret(line) {
			continue
		}
		blanked[i] = assignedLiteral().ReplaceAllStringFunc(line, func(assignment string) string {
			parts := assignedLiteral().FindStringSubmatch(assignment)
			if !IsSecretName(parts[1]) {
				return assignment
			}
			return parts[1] + parts[2] + `"` + placeholder + `"`
		})
	}
	return blanked
}
