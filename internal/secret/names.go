package secret

import (
	"slices"
	"strings"
	"unicode"
)

var (
	// secretWords make a name secret where one is a whole word of it.
	secretWords = []string{"key", "pass", "pwd", "auth", "authorization", "bearer", "cookie"}
	// secretEndings do so at the end of a word too, as in PGPASSWORD.
	secretEndings = []string{
		"password", "passwd", "passphrase", "token", "secret", "credential", "credentials",
		"apikey", "accesskey", "secretkey", "privatekey", "authkey", "storepass", "keypass",
	}
	// harmlessLastWords say that the value is only about a secret, as in --key-file.
	harmlessLastWords = []string{"file", "path", "dir", "name", "id", "size", "length", "count", "type", "method", "stdin"}
)

// IsSecretName reports whether the name of an option or a variable says that its value is a secret.
func IsSecretName(name string) bool {
	words := wordsOf(name)
	isDirectory := name == "PWD"
	if isDirectory || len(words) == 0 || words[0] == "no" || slices.Contains(harmlessLastWords, words[len(words)-1]) {
		return false
	}
	return slices.ContainsFunc(words, isSecretWord)
}

func isSecretWord(word string) bool {
	endsWith := func(ending string) bool { return strings.HasSuffix(word, ending) }
	return slices.Contains(secretWords, word) || slices.ContainsFunc(secretEndings, endsWith)
}

// mentionsSecret is a quick test that a text may hold a secret name.
func mentionsSecret(text string) bool {
	text = strings.ToLower(text)
	isInText := func(word string) bool { return strings.Contains(text, word) }
	return slices.ContainsFunc(secretWords, isInText) || slices.ContainsFunc(secretEndings, isInText)
}

// wordsOf splits a name at what is not a letter, and before the capitals of camelCase. The words are in lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
