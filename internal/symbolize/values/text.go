package values

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"corestack/internal/symbolize/types"
)

// isCharacter reports whether an array of this type, or a pointer to it, is shown as text.
func isCharacter(t *types.Type) bool { return t.Kind == types.Character && isCharacterSize(t.Size()) }

func isCharacterSize(size uint64) bool { return size == 1 || size == 2 || size == 4 }

// spellText quotes up to limit characters.
func spellText(text Text, limit uint64) (string, error) {
	if text.Length == 0 {
		return `""`, nil
	}
	size := text.First.Type.Size()
	if !isCharacterSize(size) {
		return "", errType
	}
	data, err := text.First.Bytes(min(text.Length, limit) * size)
	if err != nil {
		return "", err
	}
	quoted := text.First.site.quote(data, int(size))
	if text.Length > limit {
		quoted += "..."
	}
	return quoted, nil
}

// spellTerminated quotes the characters before a NUL, of which there is room for at most capacity.
func spellTerminated(first Value, capacity, limit uint64) (string, error) {
	length := uint64(0)
	for ; length < capacity && length <= limit; length++ {
		character, err := first.Plus(length).Bytes(first.Type.Size())
		if err != nil && length == 0 {
			return "", err
		}
		if err != nil {
			readable, err := spellText(Text{First: first, Length: length}, limit)
			return readable + "...", err
		}
		if first.Layout().UintAt(character, 0, len(character)) == 0 {
			break
		}
	}
	return spellText(Text{First: first, Length: length}, limit)
}

// quote takes characters of one, two or four bytes to be UTF-8, UTF-16 or UTF-32. What is not valid is shown as a number.
func (r *Reader) quote(data []byte, size int) string {
	if size == 1 {
		return strconv.Quote(string(data))
	}
	var text strings.Builder
	for at := 0; at < len(data); at += size {
		character := rune(r.words.UintAt(data, uint64(at), size))
		next := rune(r.words.UintAt(data, uint64(at+size), size))
		if pair := utf16.DecodeRune(character, next); size == 2 && pair != utf8.RuneError {
			character = pair
			at += size
		}
		if utf8.ValidRune(character) {
			quoted := strconv.Quote(string(character))
			text.WriteString(quoted[1 : len(quoted)-1])
		} else {
			fmt.Fprintf(&text, `\x{%x}`, uint32(character))
		}
	}
	return `"` + text.String() + `"`
}
