package arm

import (
	"strings"
	"sync"
)

// encoding is a row of a table of instructions.
//
// The pattern gives the bits from the highest on, and its spaces mean nothing. The bits that have the same letter make up one
// field. Three letters have a fixed meaning: S sets the flags, c is a condition, and x is a bit that does not matter.
//
// The syntax is a mnemonic and the names of its operands, which are the keys of operandReaders. In the mnemonic, {s} says that
// the flags are set except in an IT block, {f} stands for f32 or f64 by the field z, and {bits} for 8 << z. A leading
// "?" marks instructions that are not spelled, and an empty syntax marks bits that are no instruction.
type encoding struct{ pattern, syntax string }

// form is an encoding that is ready for use.
type form struct {
	mask, bits uint32
	// letters is the pattern without its spaces.
	letters      string
	name, suffix string
	// setsFlagsOutsideBlock is the {s}.
	setsFlagsOutsideBlock bool
	operands              []operandReader
}

// compiled returns a function that prepares a table when it is first needed.
func compiled(table []encoding) func() []form {
	return sync.OnceValue(func() []form {
		readers := operandReaders()
		forms := make([]form, len(table))
		for i, row := range table {
			forms[i] = row.compile(readers)
		}
		return forms
	})
}

func (e encoding) compile(readers map[string]operandReader) form {
	f := form{letters: strings.ReplaceAll(e.pattern, " ", "")}
	for _, letter := range f.letters {
		f.mask <<= 1
		f.bits <<= 1
		if letter == '0' || letter == '1' {
			f.mask |= 1
			f.bits |= uint32(letter - '0')
		}
	}
	mnemonic, operands, _ := strings.Cut(e.syntax, " ")
	name, suffix, hasSuffix := strings.Cut(mnemonic, ".")
	f.name, f.setsFlagsOutsideBlock = strings.CutSuffix(name, "{s}")
	if hasSuffix {
		f.suffix = "." + suffix
	}
	for operand := range strings.FieldsSeq(operands) {
		f.operands = append(f.operands, readers[operand])
	}
	return f
}

// fields are those of one instruction.
type fields struct {
	letters string
	word    uint32
}

// get joins the fields with these letters, the first on top. One that the pattern lacks is empty.
func (f fields) get(letters string) (value uint32) {
	for _, wanted := range []byte(letters) {
		for i := range len(f.letters) {
			if f.letters[i] == wanted {
				value = value<<1 | f.word>>(len(f.letters)-1-i)&1
			}
		}
	}
	return value
}

func (f fields) has(letter string) bool   { return strings.Contains(f.letters, letter) }
func (f fields) isSet(letter string) bool { return f.get(letter) != 0 }

// fillFrom completes an instruction from the first form that matches its bits, and reports whether there is one.
func (in *instruction) fillFrom(forms []form, word uint32) bool {
	for i := range forms {
		if form := &forms[i]; word&form.mask == form.bits {
			in.fill(form, fields{letters: form.letters, word: word})
			return form.name != ""
		}
	}
	return false
}

func (in *instruction) fill(form *form, f fields) {
	in.name, in.isUnspelled = strings.CutPrefix(form.name, "?")
	in.setsFlags = f.isSet("S") || form.setsFlagsOutsideBlock && in.condition == always
	if f.has("c") {
		in.condition = min(condition(f.get("c")), always)
	}
	in.suffix = form.suffix
	if strings.Contains(in.suffix, "{") {
		size := f.get("z")
		in.suffix = strings.Replace(in.suffix, "{f}", [...]string{"f32", "f64"}[size&1], 1)
		in.suffix = strings.Replace(in.suffix, "{bits}", [...]string{"8", "16", "32", "64"}[size&3], 1)
	}
	for _, read := range form.operands {
		in.args = append(in.args, read(f))
	}
}
