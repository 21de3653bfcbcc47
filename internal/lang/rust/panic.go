package rust

import (
	"slices"
	"strings"
	"unicode/utf8"

	"corestack/internal/lang"
	"corestack/internal/report"
)

// Words of the table of a dyn PanicPayload, which starts with its destructor, size and alignment.
const (
	tableSize = 1
	// tableMethod is one of the payload's own methods, whose name says whose table this is.
	tableMethod = 4
)

// explain reads the payload that the panic handler made in its frame, and passed on with the table of its methods.
func (l library) explain(failure lang.Failure) (lang.Explanation, bool) {
	frames := failure.Frames
	hook := frames.IndexOf(lang.EndsWith("panic_with_hook"))
	if failure.Kind != report.Panic || hook < 0 || hook+1 == len(frames) {
		return lang.Explanation{}, false
	}
	handler := frames[hook+1]
	values := l.ValuesIn(frames[:hook+1])
	size := l.payloadSize(values)
	if size == 0 {
		return lang.Explanation{}, false
	}
	var texts []string
	for _, payload := range values {
		if isInHandler := payload >= handler.SP && payload+size <= handler.CFA; !isInHandler {
			continue
		}
		if text := l.payloadText(payload, int(size)/l.CPU.WordSize, handler); text != "" {
			texts = append(texts, text)
		}
	}
	texts = slices.Compact(texts)
	if len(texts) != 1 {
		return lang.Explanation{}, false
	}
	return lang.Explanation{Kind: report.Panic, Message: texts[0]}, true
}

// payloadSize finds the payload's table among values. It returns zero if there is none, or if several disagree.
func (l library) payloadSize(values []uint64) (size uint64) {
	for _, table := range values {
		if !strings.Contains(l.FunctionAt(l.Words.Field(table, tableMethod)), "Payload") {
			continue
		}
		stated := l.Words.Field(table, tableSize)
		if size != 0 && size != stated {
			return 0
		}
		size = stated
	}
	return size
}

// payloadText reads a &str; or a String, with its capacity, and perhaps a pointer to the arguments that it was made from.
// Rust gives the fields no fixed order, so they are told by their values.
func (l library) payloadText(payload uint64, words int, handler lang.Frame) string {
	const wordsWithArguments, longest = 4, 1 << 20
	var pointers, counts []uint64
	for i := range min(words, wordsWithArguments) {
		value := l.Words.Field(payload, i)
		isArguments := words == wordsWithArguments && value >= handler.SP && value < handler.Stack.End
		if isArguments {
			continue
		}
		if l.Text(value, 1) != "" {
			pointers = append(pointers, value)
		} else {
			counts = append(counts, value)
		}
	}
	// There is a length, and in a String a capacity that is no less.
	wantedCounts := min(words-1, 2)
	if len(pointers) != 1 || len(counts) == 0 || len(counts) != wantedCounts || slices.Max(counts) > longest {
		return ""
	}
	text := l.Text(pointers[0], slices.Min(counts))
	isCut := len(text) > lang.MaxMessage
	if !isCut && !utf8.ValidString(text) {
		return ""
	}
	return text
}
