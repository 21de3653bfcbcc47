package cxx

// These layouts are from the Itanium C++ ABI, section 2.2.1, which both libraries follow. An exception lies in memory as:
//
//	a count of references, __cxa_exception, _Unwind_Exception, the thrown object

// Words of __cxa_exception.
const (
	exceptionType = 0 // in a rethrown exception of libstdc++, primaryException instead
	nextException = 4
	handlerCount  = 5 // an int

	// libc++ puts these before the header.
	llvmReferenceCount   = -1
	llvmPrimaryException = -1
)

// The values of exception_class, the first eight bytes of _Unwind_Exception.
const (
	gnuClass  = 0x474e5543432b2b00 // "GNUCC++"
	llvmClass = 0x434c4e47432b2b00 // "CLNGC++"
	// rethrownBit marks a header that only refers to another's object.
	rethrownBit = 1
)

// Words of std::type_info, and of its form for a class with one base.
const (
	typeInfoName = 1
	typeInfoBase = 2
)

// Words of a virtual table, from the place that an object points at.
const (
	offsetToTop   = -2
	tableTypeInfo = -1
	// whatMethod follows the two destructors of std::exception.
	whatMethod = 2
)

// errorText is the word of std::runtime_error and std::logic_error that points at the text.
const errorText = 1

// headerSizes returns those of __cxa_exception, less its last member, and of that member, _Unwind_Exception.
func (l library) headerSizes() (header, unwinder uint64) {
	const headerWords, headerInts, unwinderWords, classSize, intSize = 9, 2, 3, 8, 4
	word := uint64(l.CPU.WordSize)
	align := max(l.CPU.MaxAlign, 1)
	aligned := func(size uint64) uint64 { return (size + align - 1) / align * align }
	return aligned(headerWords*word + headerInts*intSize), aligned(unwinderWords*word + classSize)
}
