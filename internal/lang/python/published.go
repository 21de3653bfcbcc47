package python

import (
	"errors"

	"corestack/internal/memory"
)

// From 3.13 on, _PyRuntime starts with a _Py_DebugOffsets. All its members have 64 bits, on every CPU.
const (
	publishedSize = 8
	// The indexes of those that are no offsets.
	cookieIndex, versionIndex, freeThreadedIndex = 0, 1, 2

	cookie = "xdebugpy"
)

// publishedRows have the index of each member in 3.13 and in 3.14. It is zero where a version lacks the member.
var publishedRows = []struct {
	field   Field
	name    string
	indexes [newestMinor - firstToPublish + 1]uint8
}{
	{FirstInterpreter, "runtime_state.interpreters_head", [...]uint8{5, 5}},
	{NextInterpreter, "interpreter_state.next", [...]uint8{8, 8}},
	{FirstThread, "interpreter_state.threads_head", [...]uint8{9, 9}},
	{NextThread, "thread_state.next", [...]uint8{21, 24}},
	{ThreadInterpreter, "thread_state.interp", [...]uint8{22, 25}},
	{ThreadFrame, "thread_state.current_frame", [...]uint8{23, 26}},
	{PreviousFrame, "interpreter_frame.previous", [...]uint8{29, 32}},
	{FrameCode, "interpreter_frame.executable", [...]uint8{30, 33}},
	{FrameInstruction, "interpreter_frame.instr_ptr", [...]uint8{31, 34}},
	{FrameOwner, "interpreter_frame.owner", [...]uint8{33, 36}},
	{FrameCopy, "interpreter_frame.tlbc_index", [...]uint8{0, 38}},
	{CodeFile, "code_object.filename", [...]uint8{35, 40}},
	{CodeName, "code_object.name", [...]uint8{36, 41}},
	{CodeQualifiedName, "code_object.qualname", [...]uint8{37, 42}},
	{CodeLineTable, "code_object.linetable", [...]uint8{38, 43}},
	{CodeFirstLine, "code_object.firstlineno", [...]uint8{39, 44}},
	{CodeInstructions, "code_object.co_code_adaptive", [...]uint8{43, 48}},
	{CodeCopies, "code_object.co_tlbc", [...]uint8{0, 49}},
	{ObjectType, "pyobject.ob_type", [...]uint8{45, 51}},
	{TypeName, "type_object.tp_name", [...]uint8{47, 53}},
	{TypeFlags, "type_object.tp_flags", [...]uint8{49, 55}},
	{ObjectSize, "bytes_object.ob_size", [...]uint8{65, 75}},
	{BytesData, "bytes_object.ob_sval", [...]uint8{66, 76}},
	{StringState, "unicode_object.state", [...]uint8{68, 78}},
	{StringLength, "unicode_object.length", [...]uint8{69, 79}},
	{ASCIIHeaderSize, "unicode_object.asciiobject_size", [...]uint8{70, 80}},
}

func publishedMembers(minor int) (members []Member) {
	for _, r := range publishedRows {
		if index := r.indexes[minor-firstToPublish]; index != 0 {
			members = append(members, Member{Field: r.field, Name: "_Py_DebugOffsets." + r.name, Offset: publishedSize * uint64(index)})
		}
	}
	return members
}

func (in *interpreter) readPublished(version Version) (*layout, error) {
	const longest = 1 << 10
	stored := make([]byte, longest)
	if in.Words.Read(stored, in.runtime) != nil {
		return nil, errors.New("_PyRuntime is not in the dump")
	}
	published := memory.Layout{Order: in.CPU.Order, WordSize: publishedSize}
	hasCookie := string(stored[cookieIndex:len(cookie)]) == cookie
	if !hasCookie || published.Word(stored, versionIndex) != uint64(version) {
		return nil, errors.New("_PyRuntime does not start with this version's offsets")
	}

	l := &layout{minor: version.minor(), isFreeThreaded: published.Word(stored, freeThreadedIndex) != 0}
	for _, member := range publishedMembers(l.minor) {
		l.offsets[member.Field] = published.Word(stored[member.Offset:], 0)
	}
	// The longer header adds utf8_length and utf8.
	l.offsets[CompactHeaderSize] = l.offsets[ASCIIHeaderSize] + 2*uint64(in.CPU.WordSize)
	return l, nil
}
