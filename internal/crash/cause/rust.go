package cause

import (
	"slices"
	"strings"
	"unicode/utf8"

	"corestack/internal/symbolize"
)

// rustPanic reads the payload that the panic handler made in its frame, and passed on with the table of its methods.
// Its fields have no fixed order, so they are told by their values.
func (d *diagnosis) rustPanic(frames []frame) string {
	at := named(frames, func(name string) bool { return strings.HasSuffix(name, "panic_with_hook") })
	if at < 0 || at+1 == len(frames) {
		return ""
	}
	const sizeSlot, methodSlot = 1, 4
	owner, values, size := frames[at+1], d.held(frames[:at+1], true), uint64(0)
	for _, table := range values {
		if name := symbolize.FunctionName(d.Modules.Callee(d.words.Field(table, methodSlot))); strings.Contains(name, "Payload") {
			if size != 0 && size != d.words.Field(table, sizeSlot) {
				return ""
			}
			size = d.words.Field(table, sizeSlot)
		}
	}
	var texts []string
	for _, payload := range values {
		if size != 0 && payload >= owner.SP && payload+size <= owner.CFA {
			texts = append(texts, d.rustText(payload, int(size)/d.cpu.WordSize, owner))
		}
	}
	if texts = slices.Compact(slices.DeleteFunc(texts, func(text string) bool { return text == "" })); len(texts) != 1 {
		return ""
	}
	return texts[0]
}

// rustText reads a &str; or a String, with its capacity, and perhaps a pointer to the arguments that it was made from.
func (d *diagnosis) rustText(payload uint64, words int, owner frame) string {
	const mostWords, longest = 4, 1 << 20
	var pointers, counts []uint64
	for i := range min(words, mostWords) {
		switch value := d.words.Field(payload, i); {
		case words == mostWords && value >= owner.SP && value < owner.Stack.End:
		case d.text(value, 1) != "":
			pointers = append(pointers, value)
		default:
			counts = append(counts, value)
		}
	}
	if len(pointers) != 1 || len(counts) != min(words-1, 2) || len(counts) == 0 || slices.Max(counts) > longest {
		return ""
	}
	if text := d.text(pointers[0], slices.Min(counts)); len(text) > maxMessage || utf8.ValidString(text) {
		return text
	}
	return ""
}
