package cause

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"corestack/internal/symbolize"
)

// thrown is the header that the Itanium C++ ABI puts before an exception.
type thrown struct {
	header, older uint64
	// object is what was thrown, and typeInfo its type.
	object, typeInfo uint64
	// block is where the object's allocation starts.
	block uint64
}

// The words of a header, which is followed by the unwinder's own.
const (
	headerType     = 0
	headerOlder    = 4
	headerHandlers = 5
)

// exception returns the type and message of the one that the frames could not deliver. The runtime's own
// list of them lies in thread-local storage, which not every core leads to; but its frames point to the same headers.
func (d *diagnosis) exception(frames []frame) (typeName, message string) {
	live := d.liveExceptions(d.held(frames, true))
	if len(live) > 1 {
		live = d.liveExceptions(d.held(frames, false))
	}
	if len(live) != 1 {
		return "", ""
	}
	typeName = d.typeName(live[0].typeInfo)
	if what := d.what(live[0], frames); what != "" {
		return typeName, typeName + ": " + what
	}
	return typeName, typeName
}

// liveExceptions returns the newest of those that the values point to, at any of their three parts.
func (d *diagnosis) liveExceptions(values []uint64) (live []thrown) {
	headerSize, unwinderSize := d.headerSizes()
	for _, value := range values {
		for _, header := range []uint64{value, value - headerSize, value - headerSize - unwinderSize} {
			if e, ok := d.thrownAt(header); ok && !slices.Contains(live, e) {
				live = append(live, e)
			}
		}
	}
	all := slices.Clone(live)
	return slices.DeleteFunc(live, func(e thrown) bool {
		return slices.ContainsFunc(all, func(other thrown) bool {
			return other != e && (other.older == e.header || other.object == e.object && other.header != other.object-headerSize-unwinderSize)
		})
	})
}

func (d *diagnosis) headerSizes() (header, unwinder uint64) {
	word, align := uint64(d.cpu.WordSize), max(d.cpu.MaxAlign, 1)
	aligned := func(size uint64) uint64 { return (size + align - 1) / align * align }
	return aligned(9*word + 8), aligned(3*word + 8)
}

func (d *diagnosis) thrownAt(header uint64) (thrown, bool) {
	const gnu, llvm, mostHandlers = 0x474e5543432b2b00, 0x434c4e47432b2b00, 1 << 10 // "GNUCC++" and "CLNGC++"
	headerSize, unwinderSize := d.headerSizes()
	var stored [8]byte
	if d.words.Read(stored[:], header+headerSize) != nil {
		return thrown{}, false
	}
	class := d.cpu.Order.Uint64(stored[:])
	if class&^1 != gnu && class&^1 != llvm {
		return thrown{}, false
	}
	e, primary := thrown{header: header, older: d.words.Field(header, headerOlder), object: header + headerSize + unwinderSize}, header
	if isRethrown := class&1 != 0; isRethrown {
		if e.object = d.words.Field(header, headerType); class&^1 == llvm {
			e.object = d.words.Field(header, -1)
		}
		primary = e.object - unwinderSize - headerSize
	}
	// Freeing one overwrites its count of references, or leaves it at zero.
	e.block = primary - max(d.cpu.MaxAlign, 4)
	references := cmp.Or(d.int32At(e.block), int64(d.words.Field(e.block, 0))) // a long on sparc64
	if class&^1 == llvm {
		references = int64(d.words.Field(primary, -1))
	}
	handlers := d.int32At(header + headerHandlers*uint64(d.cpu.WordSize))
	e.typeInfo = d.words.Field(primary, headerType)
	return e, references > 0 && references < mostHandlers && handlers != 0 && max(handlers, -handlers) < mostHandlers && d.typeName(e.typeInfo) != ""
}

func (d *diagnosis) mangledName(typeInfo uint64) string {
	return strings.TrimPrefix(d.cString(d.words.Field(typeInfo, 1)), "*")
}

func (d *diagnosis) typeName(typeInfo uint64) string {
	name, _ := strings.CutPrefix(symbolize.FunctionName("_ZTS"+d.mangledName(typeInfo)), "typeinfo name for ")
	if strings.HasPrefix(name, "_ZTS") {
		return ""
	}
	return name
}

// what returns the text of what(), where that can be had without running it.
func (d *diagnosis) what(e thrown, frames []frame) string {
	const whatSlot, mostBases = 2, 4
	object, typeInfo := e.object, e.typeInfo
	if name := d.mangledName(typeInfo); name == "PKc" || name == "Pc" {
		return d.cString(d.words.Field(object, 0))
	}
	// Each base that has virtual functions starts with a table that states its place and the whole object's type.
	for i := range mostBases * mostBases {
		table, base := d.words.Field(object, i), object+uint64(i*d.cpu.WordSize)
		if d.words.Field(table, -1) != typeInfo || (d.words.Field(table, -2)+base-object)&d.cpu.WordMask() != 0 {
			continue
		}
		code := d.words.Field(table, whatSlot) & d.cpu.AddressMask
		if name := symbolize.FunctionName(d.Modules.Callee(code)); name == "std::runtime_error::what" || name == "std::logic_error::what" {
			return d.cString(d.words.Field(base, 1))
		} else if strings.HasSuffix(name, "::what") || name == "" && d.isStandard(typeInfo) {
			return d.printed(frames, e, code)
		}
	}
	return ""
}

// isStandard reports whether a type derives from std::exception, by single inheritance.
func (d *diagnosis) isStandard(typeInfo uint64) bool {
	const baseSlot, deepest = 2, 16
	for range deepest {
		if d.mangledName(typeInfo) == "St9exception" {
			return true
		}
		typeInfo = d.words.Field(typeInfo, baseSlot)
	}
	return false
}

// printed returns what the code of what() gave libstdc++'s handler, which keeps that in a register until it aborts. It must
// be the only text that the handler has put in one, and be the object's or a constant of that code's module.
func (d *diagnosis) printed(frames []frame, e thrown, code uint64) (text string) {
	at := 1 + named(frames, func(name string) bool { return strings.HasSuffix(name, "abort") })
	if at == 0 || at+1 >= len(frames) {
		return ""
	}
	handler, caller := frames[at], frames[at+1]
	for reg := range (handler.Regs.Known & d.cpu.Preserved).All {
		value := handler.Regs.Value[reg]
		if inherited, ok := caller.Regs.Get(reg); ok && inherited == value {
			continue
		}
		isConstant := d.Modules.At(value) == d.Modules.At(code) && d.Modules.IsConstant(value)
		found := d.cString(value)
		if !isConstant && !d.holds(e, value) || !isMessage(found) || found == text || strings.TrimPrefix(found, "*") == d.mangledName(e.typeInfo) {
			continue
		} else if text != "" {
			return ""
		}
		text = found
	}
	return text
}

// holds reports whether addr lies in the object, or a member points there. Only the size that glibc's malloc puts before
// a block says where the object ends; what follows is often the handler's own, freed buffer.
func (d *diagnosis) holds(e thrown, addr uint64) bool {
	const flagBits, largestBlock = 7, 64 << 10
	word, size := uint64(d.cpu.WordSize), d.words.Field(e.block, -1)&^flagBits
	before := e.object - e.block + word
	if size < before || size > largestBlock {
		return false
	}
	size -= before
	for member := 1; member < int(size/word); member++ {
		if d.words.Field(e.object, member) == addr {
			return true
		}
	}
	return addr > e.object && addr-e.object < size
}

// isMessage rules out what is not text, and the handler's own words.
func isMessage(text string) bool {
	return strings.TrimSpace(text) != "" && utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) }) &&
		!strings.Contains(text, "what():") && !strings.HasPrefix(text, "terminate called") && text != "'\n"
}
