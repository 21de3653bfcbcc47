package cxx

import (
	"strings"

	"corestack/internal/lang"
)

// what returns the text of what(), where that can be had without running it.
func (l library) what(e exception, frames lang.Frames) string {
	const searchedWords = 16
	const constCharPointer, charPointer = "PKc", "Pc"
	if name := l.mangledName(e.typeInfo); name == constCharPointer || name == charPointer {
		return l.CString(l.Words.Field(e.object, 0))
	}
	for i := range searchedWords {
		base := e.object + uint64(i*l.CPU.WordSize)
		table := l.Words.Field(e.object, i)
		if !l.isTableOf(e, base, table) {
			continue
		}
		method := l.Words.Field(table, whatMethod) & l.CPU.AddressMask
		name := l.FunctionAt(method)
		if name == "std::runtime_error::what" || name == "std::logic_error::what" {
			return l.CString(l.Words.Field(base, errorText))
		}
		if strings.HasSuffix(name, "::what") || name == "" && l.isStandard(e.typeInfo) {
			return l.printedText(e, method, frames)
		}
	}
	return ""
}

// isTableOf reports whether a base of the object has this virtual table. A table states the whole object's type, and its base's place in that.
func (l library) isTableOf(e exception, base, table uint64) bool {
	if l.Words.Field(table, tableTypeInfo) != e.typeInfo {
		return false
	}
	top := base + l.Words.Field(table, offsetToTop)
	return (top-e.object)&l.CPU.WordMask() == 0
}

// printedText returns what a what() of the program's own gave libstdc++'s handler, which keeps that in a register until it aborts.
// It must be the only text that the handler has put in one, and be the object's or a constant of that method's module.
func (l library) printedText(e exception, method uint64, frames lang.Frames) (text string) {
	abort := frames.IndexOf(lang.EndsWith("abort"))
	if abort < 0 || abort+2 >= len(frames) {
		return ""
	}
	handler, caller := frames[abort+1], frames[abort+2]
	for reg := range (handler.Regs.Known & l.CPU.Preserved).All {
		value := handler.Regs.Value[reg]
		if inherited, ok := caller.Regs.Get(reg); ok && inherited == value {
			continue
		}
		isConstant := l.Modules.At(value) == l.Modules.At(method) && l.Modules.IsConstant(value)
		found := l.CString(value)
		if !isConstant && !l.holds(e, value) {
			continue
		}
		if !isMessage(found) || found == text || strings.TrimPrefix(found, "*") == l.mangledName(e.typeInfo) {
			continue
		}
		if text != "" {
			return ""
		}
		text = found
	}
	return text
}

// holds reports whether addr lies in the object, or a member points there. Only the size that glibc's malloc puts before
// a block says where the object ends; what follows is often the handler's own, freed buffer.
func (l library) holds(e exception, addr uint64) bool {
	const chunkSize, flagBits, largestBlock = -1, 7, 64 << 10
	word := uint64(l.CPU.WordSize)
	size := l.Words.Field(e.block, chunkSize) &^ flagBits
	overhead := e.object - e.block + word
	if size < overhead || size > largestBlock {
		return false
	}
	size -= overhead
	// A filesystem_error keeps its two paths and its text in a record that copies of it share.
	hasSharedRecord := strings.HasSuffix(l.typeName(e.typeInfo), "::filesystem_error")
	// The first word points at the virtual table.
	for member := 1; member < int(size/word); member++ {
		pointer := l.Words.Field(e.object, member)
		isInSharedRecord := hasSharedRecord && l.pointsAt(pointer, addr)
		if pointer == addr || isInSharedRecord {
			return true
		}
	}
	return addr > e.object && addr-e.object < size
}

// pointsAt reports whether one of a record's first words is addr.
func (l library) pointsAt(record, addr uint64) bool {
	const searchedWords = 16
	for i := range searchedWords {
		if l.Words.Field(record, i) == addr {
			return true
		}
	}
	return false
}

// isMessage rules out what is not text, and the handler's own words.
func isMessage(text string) bool {
	isHandlers := strings.Contains(text, "what():") || strings.HasPrefix(text, "terminate called") || text == "'\n"
	return lang.IsText(text) && !isHandlers
}
