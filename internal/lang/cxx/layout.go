package cxx

// These layouts are from the Itanium C++ ABI, section 2.2.1, which both libraries follow. An exception lies in memory as:
//
//	a count of references, __cxa_exception, _Unwind_Exception, the thrown object

// Words of __cxa_exception.
const (
	exceptionType = 0 // in a rethrown exception of libstdc++, primaryException instead
	nextException = 4
	handlerCount  = 5 // an int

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

// layout holds what differs between the ABIs.
type layout struct {
	// headerSize is that of __cxa_exception less its last member, and unwinderSize that of this member, _Unwind_Exception.
	headerSize, unwinderSize uint64
	// onlyClass is set if only one of the libraries has this layout.
	onlyClass uint64
	// classIsText says that libstdc++ stores exception_class as characters, and not as a number.
	classIsText bool
	// llvmCount is the word of libc++'s count of references. In a rethrown exception, that word is primaryException.
	llvmCount int
}

// armLayout is that of the Exception Handling ABI for the Arm Architecture, whose _Unwind_Control_Block has the handler's state.
var armLayout = layout{headerSize: 32, unwinderSize: 88, classIsText: true, llvmCount: -1}

// layouts returns those that a process of this CPU may use. Only the exception itself can confirm one.
func (l library) layouts() []layout {
	const headerWords, headerInts, unwinderWords, classSize, intSize = 9, 2, 3, 8, 4
	word := uint64(l.CPU.WordSize)
	align := max(l.CPU.MaxAlign, 1)
	aligned := func(size uint64) uint64 { return (size + align - 1) / align * align }
	unaligned := headerWords*word + headerInts*intSize
	itanium := layout{headerSize: aligned(unaligned), unwinderSize: aligned(unwinderWords*word + classSize), llvmCount: -1}
	if word == 8 {
		return []layout{itanium}
	}
	// With 32 bits, libc++ has the count after the ABI's fields, and LLVM's unwinder pads its header to 32 bytes.
	llvm := layout{headerSize: aligned(unaligned + word), unwinderSize: 32, llvmCount: int(unaligned / word), onlyClass: llvmClass}
	itanium.onlyClass = gnuClass
	return []layout{itanium, llvm, armLayout}
}
