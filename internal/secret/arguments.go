// Package secret finds passwords, tokens and keys in a command line, and erases copies of them from memory.
package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// placeholder stands for a secret of any length.
const placeholder = "***"

// span is the bytes of an argument from start up to end.
type span struct{ start, end int }

// Blank returns a command's arguments with a placeholder for each part that is plainly secret.
func Blank(arguments []string) []string {
	return replace(arguments, func(string) string { return placeholder })
}

// BlankLine is Blank for a command whose arguments have been joined by spaces.
func BlankLine(line string) string { return Blank([]string{line})[0] }

// Mask is like Blank, but every argument keeps its length.
func Mask(arguments []string) []string { return replace(arguments, Stars) }

// Stars returns as many asterisks as text has bytes.
func Stars(text string) string { return strings.Repeat("*", len(text)) }

// InArguments returns the secret parts themselves.
func InArguments(arguments []string) []string {
	var secrets []string
	replace(arguments, func(part string) string {
		secrets = append(secrets, part)
		return part
	})
	return secrets
}

func replace(arguments []string, replacement func(secret string) string) []string {
	replaced := make([]string, len(arguments))
	for i, argument := range arguments {
		spans := secretSpans(argument)
		if i > 0 && isValueOf(arguments[i-1], argument) {
			spans = []span{{end: len(argument)}}
		}
		var text strings.Builder
		done := 0
		for _, s := range spans {
			text.WriteString(argument[done:s.start])
			text.WriteString(replacement(argument[s.start:s.end]))
			done = s.end
		}
		replaced[i] = text.String() + argument[done:]
	}
	return replaced
}

func isOption(text string) bool { return strings.HasPrefix(text, "-") }

// isValueOf reports whether an argument is the value of a secret option before it, as in "--token VALUE".
func isValueOf(previous, argument string) bool {
	awaitsValue := isOption(previous) && !strings.ContainsAny(previous, "= ")
	return awaitsValue && argument != "" && !isOption(argument) && IsSecretName(previous)
}

// secretSpans returns the secret parts of one argument, in order and apart. The argument may be a whole script, as after "sh -c".
func secretSpans(argument string) []span {
	spans := slices.Concat(namedValues(argument), urlCredentials(argument))
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var apart []span
	for _, s := range spans {
		last := len(apart) - 1
		if last >= 0 && s.start <= apart[last].end {
			apart[last].end = max(apart[last].end, s.end)
		} else if s.start < s.end {
			apart = append(apart, s)
		}
	}
	return apart
}

// nameAndSeparator matches the start of "name=value", of a header or a JSON member, and of "--name value".
var nameAndSeparator = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w.-]+)(=|:\s+|":\s*|\s+)`)
})

func namedValues(argument string) (spans []span) {
	if !mentionsSecret(argument) {
		return nil // most commands are spared the pattern
	}
	done := 0
	for _, match := range nameAndSeparator().FindAllStringSubmatchIndex(argument, -1) {
		name, separator := argument[match[2]:match[3]], argument[match[4]:match[5]]
		start := match[1]
		if match[0] < done || !IsSecretName(name) {
			continue
		}
		var value span
		switch isSpaced := strings.TrimSpace(separator) == ""; {
		case isSpaced && (!isOption(name) || isOption(argument[start:])):
			continue
		case separator == "=" && isOption(name) && match[0] == 0:
			value = span{start: start, end: len(argument)}
		case separator[0] == ':':
			value = valueAt(argument, start, "\"'\n") // "Authorization: Bearer VALUE" has a space in it
		default:
			value = valueAt(argument, start, " \t\n&")
		}
		spans = append(spans, value)
		done = value.end
	}
	return spans
}

// valueAt returns the value at start, which is in quotes or else ends before one of the characters in ends.
func valueAt(text string, start int, ends string) span {
	if start < len(text) && (text[start] == '"' || text[start] == '\'') {
		ends = text[start : start+1]
		start++
	}
	length := strings.IndexAny(text[start:], ends)
	if length < 0 {
		length = len(text) - start
	}
	return span{start: start, end: start + length}
}

// userInfo matches what precedes a URL's host: up to an @, even if the password has a slash in it, or up to where the line was cut.
var userInfo = sync.OnceValue(func() *regexp.Regexp {
	const (
		plain     = `([^/\s]*)@`
		withSlash = `([^/\s:@]*:\d*[^\d/\s@][^\s@]*)@`
		cutOff    = `([^/\s:@\[]*:\d*[^\d/\s@][^/\s@]*)$`
	)
	return regexp.MustCompile(`://(?:` + plain + `|` + withSlash + `|` + cutOff + `)`)
})

func urlCredentials(argument string) (spans []span) {
	if !strings.Contains(argument, "://") {
		return nil
	}
	for _, match := range userInfo().FindAllStringIndex(argument, -1) {
		credentials := strings.TrimSuffix(argument[match[0]+len("://"):match[1]], "@")
		start := match[0] + len("://")
		spans = append(spans, span{start: start, end: start + len(credentials)})
	}
	return spans
}
