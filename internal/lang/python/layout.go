package python

import (
	"slices"

	"corestack/internal/arch"
)

// Field is a member of one of CPython's structs that is read, or the size of a struct.
type Field int

// The values of Field. Not every version has them all.
const (
	FirstInterpreter Field = iota
	NextInterpreter
	FirstThread

	NextThread
	ThreadInterpreter
	// ThreadFrame is the innermost frame. In 3.11 and 3.12 the newest C frame has it instead.
	ThreadFrame
	// A C frame is a record that each call of the evaluator keeps on the native stack, up to 3.12.
	ThreadCFrame
	// ThreadRootCFrame ends their list. It is part of the thread state.
	ThreadRootCFrame
	PreviousCFrame
	CFrameFrame

	PreviousFrame
	FrameCode
	// FrameInstruction is an index in 3.10, and a pointer since.
	FrameInstruction
	FrameOwner
	FrameStackDepth
	FrameState
	// FrameCopy says which of CodeCopies a frame runs, in a free-threaded 3.14.
	FrameCopy

	CodeFile
	CodeName
	CodeQualifiedName
	CodeLineTable
	CodeFirstLine
	CodeInstructions
	CodeCopies

	ObjectType
	ObjectSize
	TypeName
	TypeFlags
	BytesData
	StringLength
	StringState
	// The characters of an ASCII string follow a shorter header than those of any other.
	ASCIIHeaderSize
	CompactHeaderSize

	fieldCount
)

// layout says where an interpreter keeps what is read.
type layout struct {
	minor          int
	isFreeThreaded bool
	offsets        [fieldCount]uint64
}

// Member is a Field as one version's headers have it on one CPU.
type Member struct {
	Field Field
	// Name is that of the struct, then a dot and the member's. A struct's name alone stands for its size.
	Name   string
	Offset uint64
}

// Members returns what is assumed of a version. For one that publishes its offsets, these are the members of
// _Py_DebugOffsets that hold them.
func Members(version Version, cpu *arch.Arch) []Member {
	if version.minor() >= firstToPublish {
		return publishedMembers(version.minor())
	}
	var members []Member
	for _, r := range slices.Concat(commonRows, rowsByMinor[version.minor()]) {
		members = append(members, Member{Field: r.field, Name: r.name, Offset: uint64(r.offsets[columnOf(cpu)])})
	}
	return members
}

// row has a member's offset on each kind of CPU: one of 64 bits, and those of 32 bits that align an int64 to 8, 4 and 2 bytes.
type row struct {
	field   Field
	name    string
	offsets columns
}

type columns [4]uint16

func columnOf(cpu *arch.Arch) int {
	switch {
	case cpu.WordSize == 8:
		return 0
	case cpu.MaxMemberAlign == 4:
		return 2
	case cpu.MaxMemberAlign == 2:
		return 3
	}
	return 1
}

// commonRows hold from 3.10 to 3.12.
var commonRows = []row{
	{NextInterpreter, "PyInterpreterState.next", columns{0, 0, 0, 0}},
	{NextThread, "PyThreadState.next", columns{8, 4, 4, 4}},
	{ThreadInterpreter, "PyThreadState.interp", columns{16, 8, 8, 8}},
	{ObjectType, "PyObject.ob_type", columns{8, 4, 4, 4}},
	{ObjectSize, "PyVarObject.ob_size", columns{16, 8, 8, 8}},
	{TypeName, "PyTypeObject.tp_name", columns{24, 12, 12, 12}},
	{TypeFlags, "PyTypeObject.tp_flags", columns{168, 84, 84, 84}},
	{BytesData, "PyBytesObject.ob_sval", columns{32, 16, 16, 16}},
	{StringLength, "PyASCIIObject.length", columns{16, 8, 8, 8}},
	{StringState, "PyASCIIObject.state", columns{32, 16, 16, 16}},
}

var rowsByMinor = [firstToPublish][]row{
	10: {
		{FirstInterpreter, "_PyRuntimeState.interpreters.head", columns{32, 28, 24, 24}},
		{FirstThread, "PyInterpreterState.tstate_head", columns{8, 4, 4, 4}},
		{ThreadFrame, "PyThreadState.frame", columns{24, 12, 12, 12}},
		{ThreadCFrame, "PyThreadState.cframe", columns{48, 32, 32, 32}},
		{ThreadRootCFrame, "PyThreadState.root_cframe", columns{264, 152, 148, 148}},
		{PreviousCFrame, "CFrame.previous", columns{8, 4, 4, 4}},
		{PreviousFrame, "PyFrameObject.f_back", columns{24, 12, 12, 12}},
		{FrameCode, "PyFrameObject.f_code", columns{32, 16, 16, 16}},
		{FrameInstruction, "PyFrameObject.f_lasti", columns{96, 52, 52, 50}},
		{FrameStackDepth, "PyFrameObject.f_stackdepth", columns{80, 40, 40, 40}},
		{FrameState, "PyFrameObject.f_state", columns{108, 64, 64, 62}},
		{CodeFile, "PyCodeObject.co_filename", columns{104, 64, 64, 64}},
		{CodeName, "PyCodeObject.co_name", columns{112, 68, 68, 68}},
		{CodeLineTable, "PyCodeObject.co_linetable", columns{120, 72, 72, 72}},
		{CodeFirstLine, "PyCodeObject.co_firstlineno", columns{40, 32, 32, 32}},
		{ASCIIHeaderSize, "PyASCIIObject", columns{48, 24, 24, 24}},
		{CompactHeaderSize, "PyCompactUnicodeObject", columns{72, 36, 36, 36}},
	},
	11: {
		{FirstInterpreter, "_PyRuntimeState.interpreters.head", columns{40, 28, 28, 28}},
		{FirstThread, "PyInterpreterState.threads.head", columns{16, 16, 12, 12}},
		{ThreadCFrame, "PyThreadState.cframe", columns{56, 40, 40, 40}},
		{ThreadRootCFrame, "PyThreadState.root_cframe", columns{336, 192, 192, 192}},
		{PreviousCFrame, "_PyCFrame.previous", columns{16, 8, 8, 6}},
		{CFrameFrame, "_PyCFrame.current_frame", columns{8, 4, 4, 2}},
		{PreviousFrame, "_PyInterpreterFrame.previous", columns{48, 24, 24, 24}},
		{FrameCode, "_PyInterpreterFrame.f_code", columns{32, 16, 16, 16}},
		{FrameInstruction, "_PyInterpreterFrame.prev_instr", columns{56, 28, 28, 28}},
		{CodeFile, "PyCodeObject.co_filename", columns{112, 80, 80, 80}},
		{CodeName, "PyCodeObject.co_name", columns{120, 84, 84, 84}},
		{CodeQualifiedName, "PyCodeObject.co_qualname", columns{128, 88, 88, 88}},
		{CodeLineTable, "PyCodeObject.co_linetable", columns{136, 92, 92, 92}},
		{CodeFirstLine, "PyCodeObject.co_firstlineno", columns{72, 48, 48, 48}},
		{CodeInstructions, "PyCodeObject.co_code_adaptive", columns{184, 116, 116, 116}},
		{ASCIIHeaderSize, "PyASCIIObject", columns{48, 24, 24, 24}},
		{CompactHeaderSize, "PyCompactUnicodeObject", columns{72, 36, 36, 36}},
	},
	12: {
		{FirstInterpreter, "_PyRuntimeState.interpreters.head", columns{40, 28, 28, 28}},
		{FirstThread, "PyInterpreterState.threads.head", columns{72, 64, 60, 60}},
		{ThreadCFrame, "PyThreadState.cframe", columns{56, 40, 40, 40}},
		{ThreadRootCFrame, "PyThreadState.root_cframe", columns{272, 156, 156, 156}},
		{PreviousCFrame, "_PyCFrame.previous", columns{8, 4, 4, 4}},
		{CFrameFrame, "_PyCFrame.current_frame", columns{0, 0, 0, 0}},
		{PreviousFrame, "_PyInterpreterFrame.previous", columns{8, 4, 4, 4}},
		{FrameCode, "_PyInterpreterFrame.f_code", columns{0, 0, 0, 0}},
		{FrameInstruction, "_PyInterpreterFrame.prev_instr", columns{56, 28, 28, 28}},
		{FrameOwner, "_PyInterpreterFrame.owner", columns{70, 38, 38, 38}},
		{CodeFile, "PyCodeObject.co_filename", columns{112, 80, 80, 80}},
		{CodeName, "PyCodeObject.co_name", columns{120, 84, 84, 84}},
		{CodeQualifiedName, "PyCodeObject.co_qualname", columns{128, 88, 88, 88}},
		{CodeLineTable, "PyCodeObject.co_linetable", columns{136, 92, 92, 92}},
		{CodeFirstLine, "PyCodeObject.co_firstlineno", columns{68, 44, 44, 44}},
		{CodeInstructions, "PyCodeObject.co_code_adaptive", columns{192, 124, 124, 124}},
		{ASCIIHeaderSize, "PyASCIIObject", columns{40, 20, 20, 20}},
		{CompactHeaderSize, "PyCompactUnicodeObject", columns{56, 28, 28, 28}},
	},
}

// readLayout takes it from the table, or from the interpreter's own memory.
func (in *interpreter) readLayout(version Version) (*layout, error) {
	if version.minor() >= firstToPublish {
		return in.readPublished(version)
	}
	l := &layout{minor: version.minor()}
	for _, member := range Members(version, in.CPU) {
		l.offsets[member.Field] = member.Offset
	}
	return l, nil
}
