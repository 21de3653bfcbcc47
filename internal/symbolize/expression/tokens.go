package expression

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// token is a word, a number or a sign. The one at the end has no text.
type token struct {
	text string
	at   int
}

func (t token) first() rune {
	r, _ := utf8.DecodeRuneInString(t.text)
	return r
}

func (t token) isNumber() bool { return unicode.IsDigit(t.first()) }

func (t token) isWord() bool { return isInWord(t.first()) && !t.isNumber() }

func isInWord(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// tokenize cannot fail. A character that starts no word is a sign, which the parser may then refuse.
func tokenize(text string) (tokens []token) {
	for rest := strings.TrimLeftFunc(text, unicode.IsSpace); rest != ""; {
		length := tokenLength(rest)
		tokens = append(tokens, token{text: rest[:length], at: len(text) - len(rest)})
		rest = strings.TrimLeftFunc(rest[length:], unicode.IsSpace)
	}
	return append(tokens, token{at: len(text)})
}

func tokenLength(text string) int {
	if strings.HasPrefix(text, "->") || strings.HasPrefix(text, "::") {
		return 2
	}
	first, size := utf8.DecodeRuneInString(text)
	if !isInWord(first) {
		return size
	}
	afterWord := strings.TrimLeftFunc(text, isInWord)
	return len(text) - len(afterWord) + argumentsLength(afterWord)
}

// argumentsLength measures a template's arguments, which count as part of its name. It is zero if text does not start with whole ones.
func argumentsLength(text string) int {
	if !strings.HasPrefix(text, "<") {
		return 0
	}
	depth := 0
	for i, r := range text {
		switch r {
		case '<':
			depth++
		case '>':
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return 0
}
