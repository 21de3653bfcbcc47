package elf

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/secret"
	"corestack/internal/target"
)

// OfModules returns a Core with no dump, which serves only to find the sources of a program.
func OfModules(modules *module.Set, options target.Options) *Core {
	return &Core{Modules: modules, options: options}
}

// SourceLines is a source file of which many lines are wanted. Around would read through it for each.
type SourceLines struct {
	// Warnings say why the file is not shown, or may not be the one that was compiled.
	Warnings     []report.Warning
	lines        [][]byte
	keepsSecrets bool
}

// Lines returns those of the file that was found, if any.
func (l *SourceLookup) Lines() *SourceLines {
	source := &SourceLines{Warnings: l.Warnings, keepsSecrets: l.core.options.KeepSecrets}
	first := l.Around(1)
	if first == nil {
		return source
	}
	if first.Newer {
		source.Warnings = append(source.Warnings, report.ChangedSource.Warn("%s is newer than the program, so its lines may be others; check out the version that was compiled", first.Path))
	} else if first.Unproved {
		source.Warnings = append(source.Warnings, report.ChangedSource.Warn("%s is matched by its name alone; check that it is the version that was compiled", first.Path))
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), l.found.text) // it replaces what it cannot decode
	const maxLines = 2_000_000
	lines := bytes.SplitN(text, []byte("\n"), maxLines+1)
	source.lines = lines[:min(len(lines), maxLines)]
	return source
}

// Line returns the one with this number, or nothing. Its secrets are blanked unless they were asked for.
func (s *SourceLines) Line(number int) string {
	if number < 1 || number > len(s.lines) {
		return ""
	}
	text := strings.TrimSuffix(fmt.Sprintf("%.*s", target.WidestLine, s.lines[number-1]), "\r")
	if s.keepsSecrets {
		return text
	}
	return secret.BlankLiterals([]string{text})[0]
}
