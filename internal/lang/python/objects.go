package python

import (
	"unicode/utf8"

	"corestack/internal/memory"
)

// maxName is how many characters of a name or a path are read.
const maxName = 4096

// pythonType is what tells the objects that are read. Its address would not do, since a program that embeds
// the interpreter may have its own copy of a type.
type pythonType struct{ isCode, isBytes, isString bool }

func (r *reader) typeOf(object uint64) pythonType {
	const bytesFlag, stringFlag = 1 << 27, 1 << 28 // Py_TPFLAGS_BYTES_SUBCLASS, Py_TPFLAGS_UNICODE_SUBCLASS
	addr := r.word(object, ObjectType)
	if known, isKnown := r.types[addr]; isKnown {
		return known
	}
	name, isWhole := memory.CString(r.Words, r.word(addr, TypeName), len("code")+1)
	flags := r.word(addr, TypeFlags)
	if r.err != nil {
		return pythonType{}
	}
	r.types[addr] = pythonType{isCode: isWhole && name == "code", isBytes: flags&bytesFlag != 0, isString: flags&stringFlag != 0}
	return r.types[addr]
}

// bytes returns the content of a bytes object.
func (r *reader) bytes(object uint64) []byte {
	if !r.typeOf(object).isBytes {
		r.fail("the line table at %#x is no bytes object", object)
	}
	size := r.word(object, ObjectSize)
	start := object + r.offsets[BytesData]
	if r.byteAt(start+size) != 0 {
		r.fail("the line table at %#x does not end where it says", object)
	}
	return r.data(start, size)
}

// stringForm says how a str object keeps its characters.
type stringForm struct {
	// width is the size of each.
	width              uint64
	isCompact, isASCII bool
}

// formOf decodes the bit fields interned:2, kind:3, compact:1 and ascii:1. A big-endian CPU starts them at the highest bit.
func (r *reader) formOf(object uint64) stringForm {
	addr := object + r.offsets[StringState]
	internedBits := 2
	// There, interned is a whole byte before the others.
	if r.isFreeThreaded && r.minor >= 14 {
		addr++
		internedBits = 0
	}
	state := r.byteAt(addr)
	bits := func(position, count int) uint64 {
		if r.CPU.Order == memory.BigEndian {
			position = 8 - position - count
		}
		return uint64(state) >> position & (1<<count - 1)
	}
	return stringForm{width: bits(internedBits, 3), isCompact: bits(internedBits+3, 1) == 1, isASCII: bits(internedBits+4, 1) == 1}
}

// charactersOf returns their address.
func (r *reader) charactersOf(object uint64, form stringForm) uint64 {
	switch {
	case !form.isCompact: // as an instance of a subclass of str is
		return r.word(object, CompactHeaderSize)
	case form.isASCII:
		return object + r.offsets[ASCIIHeaderSize]
	}
	return object + r.offsets[CompactHeaderSize]
}

// string returns a str object's text.
func (r *reader) string(object uint64) string {
	if text, isKnown := r.strings[object]; isKnown {
		return text
	}
	form := r.formOf(object)
	hasValidWidth := form.width == 1 || form.width == 2 || form.width == 4
	if !r.typeOf(object).isString || !hasValidWidth {
		r.fail("the name at %#x is no string", object)
		return ""
	}
	length := r.word(object, StringLength)
	start := r.charactersOf(object, form)
	const longestString = 1 << 30
	if length > longestString || r.byteAt(start+length*form.width) != 0 {
		r.fail("the name at %#x does not end where it says", object)
	}
	text := r.decode(r.data(start, min(length, maxName)*form.width), int(form.width))
	if length > maxName {
		text += "..."
	}
	if r.err == nil {
		r.strings[object] = text
	}
	return text
}

func (r *reader) decode(data []byte, width int) string {
	// Python keeps each byte of a path that it could not decode as one of these surrogates.
	const firstEscape, lastEscape = 0xdc80, 0xdcff
	text := make([]byte, 0, len(data))
	for at := 0; at < len(data); at += width {
		character := r.CPU.UintAt(data, uint64(at), width)
		switch {
		case character == 0 || character > utf8.MaxRune:
			r.fail("a name holds %#x, which is no character of one", character)
		case character >= firstEscape && character <= lastEscape:
			text = append(text, byte(character))
		default:
			text = utf8.AppendRune(text, rune(character))
		}
	}
	return string(text)
}
