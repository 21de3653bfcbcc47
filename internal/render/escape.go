package render

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Text from a dump must stay text. A terminal acts on control characters. A CI service acts on a
// line of its log that starts with "::", and on "##[", "##vso[" or "##teamcity[" anywhere in one.

var logCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`##\w*\[`) })

// withoutLogCommands spells the second # of each as hash.
func withoutLogCommands(text, hash string) string {
	if !strings.Contains(text, "##") {
		return text
	}
	return logCommand().ReplaceAllStringFunc(text, func(command string) string { return "#" + hash + command[len("##"):] })
}

// inert makes a line of text one that no CI service acts on.
func inert(line string) string {
	if rest := strings.TrimLeft(line, " "); strings.HasPrefix(rest, "::") {
		line = line[:len(line)-len(rest)] + `\x3a` + rest[1:]
	}
	return withoutLogCommands(line, `\x23`)
}

// Printable escapes whatever in text could break a line, or command a terminal or a CI service.
func Printable(text string) string {
	if isPlainASCII(text) {
		return inert(text)
	}
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r != utf8.RuneError && unicode.IsPrint(r) {
			safe.WriteString(text[:size])
		} else {
			quoted := strconv.Quote(text[:size])
			safe.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return inert(safe.String())
}

// isPlainASCII spares nearly all text a slow look at each character.
func isPlainASCII[T string | []byte](text T) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// inertJSON escapes what encoding/json leaves as it is. The strings keep their values.
func inertJSON(encoded []byte) []byte {
	isUnsafe := func(r rune) bool { return r >= unicode.MaxASCII && !unicode.IsPrint(r) }
	hasUnsafe := !isPlainASCII(encoded) && bytes.ContainsFunc(encoded, isUnsafe)
	if !hasUnsafe && !bytes.Contains(encoded, []byte("##")) {
		return encoded
	}
	var safe strings.Builder
	for _, r := range string(encoded) {
		if !isUnsafe(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return []byte(withoutLogCommands(safe.String(), `\u0023`))
}
