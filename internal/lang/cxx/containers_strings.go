package cxx

import (
	"cmp"
	"fmt"
	"strings"

	"corestack/internal/symbolize/values"
)

// stringParts are the members of a basic_string. A short text lies in the buffer, which takes the place of the capacity.
type stringParts struct{ pointer, length, buffer, capacity values.Value }

func partsOf(v values.Value) stringParts {
	holder := v.Member("_M_dataplus")
	isDescribed := v.Type.IsComplete() && holder.Type.IsComplete()
	isOrdinary := strings.HasPrefix(v.Type.FullName(), "std::__cxx11::basic_string<") && strings.Contains(v.Type.FullName(), ", std::allocator<")
	if isDescribed || !isOrdinary {
		return stringParts{
			pointer: holder.Member("_M_p"), length: v.Member("_M_string_length"),
			buffer: v.Member("_M_local_buf"), capacity: v.Member("_M_allocated_capacity"),
		}
	}
	// clang leaves some or all of std::string to the library's own debug information. Its layout is part of the ABI.
	const pointerWord, lengthWord, bufferWord = 0, 1, 2
	word := v.As(v.Builtin("size_t"))
	parts := stringParts{pointer: holder.Member("_M_p"), length: word.Plus(lengthWord), buffer: word.Plus(bufferWord), capacity: word.Plus(bufferWord)}
	if arguments := v.Type.Arguments(); len(arguments) > 0 {
		parts.pointer = word.Plus(pointerWord).As(v.PointerTo(arguments[0]))
	} else if strings.HasPrefix(v.Type.Entry.Name(), "basic_string<char,") {
		parts.pointer = word.Plus(pointerWord).As(v.PointerTo(v.Char()))
	}
	return parts
}

func stringContents(v values.Value) (values.Contents, error) {
	const bufferSize = 16
	parts := partsOf(v)
	length, err := parts.length.Uint()
	start, startErr := parts.pointer.Uint()
	if err := cmp.Or(err, startErr); err != nil {
		return nil, err
	}
	if start == 0 {
		return nil, damaged("it has no text")
	}
	first := parts.pointer.Target()
	capacity, err := parts.capacity.Uint()
	if buffer, _ := parts.buffer.Address(); buffer == start {
		capacity = bufferSize/max(1, first.Type.Size()) - 1
	}
	if err == nil && length > capacity {
		return nil, damaged(fmt.Sprintf("its length, %d, is more than its capacity", length))
	}
	if end, err := first.Plus(length).Uint(); err == nil && end != 0 {
		return nil, damaged("its text does not end at its length")
	}
	return values.Text{First: first, Length: length}, nil
}
