package cxx

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"corestack/internal/symbolize"
)

// exception holds the addresses of the parts of one.
type exception struct {
	// header is its __cxa_exception, and older that of the one that was being handled when it was thrown.
	header, older uint64
	// object is what was thrown, and typeInfo its type.
	object, typeInfo uint64
	// block is where the object's allocation starts.
	block uint64
	// isRethrown says that the header only refers to the object of another.
	isRethrown bool
	// isHandled says that this very header has been caught.
	isHandled bool
}

// liveExceptions returns the newest of those that the values point to, at any of their three parts.
func (l library) liveExceptions(values []uint64) []exception {
	var found []exception
	for _, abi := range l.layouts() {
		for _, value := range values {
			for _, header := range []uint64{value, value - abi.headerSize, value - abi.headerSize - abi.unwinderSize} {
				if e, ok := l.exceptionAt(header, abi); ok && !slices.Contains(found, e) {
					found = append(found, e)
				}
			}
		}
	}
	// libc++'s handler keeps only the object of an exception_ptr, so the header that was caught may be out of reach.
	if slices.ContainsFunc(found, func(e exception) bool { return e.isHandled }) {
		found = slices.DeleteFunc(found, func(e exception) bool { return !e.isHandled })
	}
	isSuperseded := func(e exception) bool {
		return slices.ContainsFunc(found, func(other exception) bool {
			rethrowsIt := other.isRethrown && other.object == e.object
			return other != e && (other.older == e.header || rethrowsIt)
		})
	}
	return slices.DeleteFunc(slices.Clone(found), isSuperseded)
}

// exceptionAt returns false unless header is that of an exception which a handler may be dealing with.
func (l library) exceptionAt(header uint64, abi layout) (exception, bool) {
	// No program has this many references to one exception, or handlers of it.
	const tooMany = 1 << 10
	headerSize, unwinderSize := abi.headerSize, abi.unwinderSize
	var stored [8]byte
	if l.Words.Read(stored[:], header+headerSize) != nil {
		return exception{}, false
	}
	class := l.CPU.Order.Uint64(stored[:])
	isLLVM := class&^rethrownBit == llvmClass
	if !isLLVM && abi.classIsText {
		class = binary.BigEndian.Uint64(stored[:])
	}
	vendor := class &^ rethrownBit
	if !isLLVM && vendor != gnuClass {
		return exception{}, false
	}

	if abi.onlyClass != 0 && vendor != abi.onlyClass {
		return exception{}, false
	}
	e := exception{header: header, older: l.Words.Field(header, nextException), object: header + headerSize + unwinderSize}
	e.isRethrown = class&rethrownBit != 0
	if e.isRethrown {
		e.object = l.Words.Field(header, exceptionType)
		if isLLVM {
			e.object = l.Words.Field(header, abi.llvmCount)
		}
	}
	primary := e.object - unwinderSize - headerSize
	const intSize = 4
	e.block = primary - max(l.CPU.MaxAlign, intSize)

	// Freeing an exception overwrites its count of references, or leaves it at zero. The count is a long on sparc64.
	references := cmp.Or(l.Int32At(e.block), int64(l.Words.Field(e.block, 0)))
	if isLLVM {
		references = int64(l.Words.Field(primary, abi.llvmCount))
	}
	// This count is negative while the exception is being thrown again.
	handlers := l.Int32At(header + handlerCount*uint64(l.CPU.WordSize))
	handlers = max(handlers, -handlers)
	e.typeInfo = l.Words.Field(primary, exceptionType)

	isReferenced := references > 0 && references < tooMany
	e.isHandled = handlers > 0
	// An exception_ptr that is thrown again has a header of its own, which counts the handlers.
	mayBeHandled := handlers < tooMany && (e.isHandled || isLLVM)
	return e, isReferenced && mayBeHandled && l.typeName(e.typeInfo) != ""
}

// mangledName drops the star that marks a type with internal linkage.
func (l library) mangledName(typeInfo uint64) string {
	return strings.TrimPrefix(l.CString(l.Words.Field(typeInfo, typeInfoName)), "*")
}

// typeName is empty if typeInfo is none.
func (l library) typeName(typeInfo uint64) string {
	const nameOfType = "_ZTS"
	name := symbolize.FunctionName(nameOfType + l.mangledName(typeInfo))
	if strings.HasPrefix(name, nameOfType) {
		return ""
	}
	return strings.TrimPrefix(name, "typeinfo name for ")
}

// isStandard reports whether a type derives from std::exception, by single inheritance.
func (l library) isStandard(typeInfo uint64) bool {
	const maxDepth = 16
	for range maxDepth {
		if l.mangledName(typeInfo) == "St9exception" {
			return true
		}
		typeInfo = l.Words.Field(typeInfo, typeInfoBase)
	}
	return false
}
