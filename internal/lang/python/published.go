package python

import "errors"

// From 3.13 on, _PyRuntime starts with a _Py_DebugOffsets. All its members have 64 bits, on every CPU.
const (
	publishedSize = 8
	// The cookie comes first, and then these two.
	cookie         = "xdebugpy"
	versionAt      = 1 * publishedSize
	freeThreadedAt = 2 * publishedSize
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

// published returns the member at an offset in _Py_DebugOffsets, or zero if the dump lacks it.
func (in *interpreter) published(offset uint64) uint64 {
	var stored [publishedSize]byte
	if in.Words.Read(stored[:], in.runtime+offset) != nil {
		return 0
	}
	return in.CPU.Order.Uint64(stored[:])
}

func (in *interpreter) publishedVersion() (version Version, isPublished bool) {
	return Version(in.published(versionAt)), in.Text(in.runtime, uint64(len(cookie))) == cookie
}

func (in *interpreter) readPublished(version Version) (*layout, error) {
	if published, isPublished := in.publishedVersion(); !isPublished || published != version {
		return nil, errors.New("_PyRuntime does not start with this version's offsets")
	}
	l := &layout{minor: version.minor(), isFreeThreaded: in.published(freeThreadedAt) != 0}
	for _, member := range publishedMembers(l.minor) {
		l.offsets[member.Field] = in.published(member.Offset)
	}
	// The longer header adds utf8_length and utf8.
	l.offsets[CompactHeaderSize] = l.offsets[ASCIIHeaderSize] + 2*uint64(in.CPU.WordSize)
	return l, nil
}
