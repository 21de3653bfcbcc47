package core

import (
	"strings"

	"corestack/internal/secret"
)

// maxCommandLength bounds the command line in a report, in bytes.
const maxCommandLength = 16 << 10

// CommandLine returns the arguments joined by spaces. Unless keepSecrets is set, those that are plainly secret are blanked.
func (p *Process) CommandLine(keepSecrets bool) string {
	arguments := p.argumentTexts()
	if !keepSecrets {
		arguments = secret.Blank(arguments)
	}
	line := strings.TrimSpace(strings.Join(arguments, " "))
	if len(line) > maxCommandLength {
		return strings.ToValidUTF8(line[:maxCommandLength], "") + "..."
	}
	return line
}

// argumentTexts falls back on the note's command line, as one argument.
func (p *Process) argumentTexts() []string {
	if len(p.Arguments) == 0 {
		return []string{p.Command}
	}
	texts := make([]string, len(p.Arguments))
	for i, argument := range p.Arguments {
		texts[i] = string(argument.Data)
	}
	return texts
}
