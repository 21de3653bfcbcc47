package python

// instructionSize is that of a unit of bytecode.
const instructionSize = 2

// code is what a code object says of its function.
type code struct {
	name, qualifiedName, file string
	firstLine                 int
	lines                     lineTable
	// size is that of its instructions, in bytes. It is not read in 3.10.
	size uint64
}

// call is a Python frame. Those at one instruction are one pointer.
type call struct {
	*code
	// line is zero for an instruction that has none.
	line int
}

type codePosition struct {
	code *code
	// offset is in bytes. It is negative before the first instruction has run.
	offset int
}

// isShim reports whether it is the code that 3.13 and later run under an __init__, only to check its result.
func (c *code) isShim() bool { return c.name == "__init__" && c.file == "__init__" }

// code returns nil after an error.
func (r *reader) code(object uint64) *code {
	if known := r.codes[object]; known != nil {
		return known
	}
	if !r.typeOf(object).isCode {
		r.fail("a frame's code at %#x is no code object", object)
	}
	c := &code{
		name:      r.string(r.word(object, CodeName)),
		file:      r.string(r.word(object, CodeFile)),
		firstLine: r.int32(object, CodeFirstLine),
	}
	table := r.bytes(r.word(object, CodeLineTable))
	if r.minor == 10 {
		c.lines = decodePairs(table, c.firstLine)
	} else {
		c.lines = decodeLocations(table, c.firstLine)
		c.qualifiedName = r.string(r.word(object, CodeQualifiedName))
		c.size = r.word(object, ObjectSize) * instructionSize
	}
	if r.err != nil {
		return nil
	}
	r.codes[object] = c
	return c
}

// call reads a frame. It returns nil after an error.
func (r *reader) call(frame uint64) *call {
	object := r.word(frame, FrameCode)
	if r.minor >= 14 {
		const tagBits = 3 // of a _PyStackRef
		object &^= tagBits
	}
	c := r.code(object)
	if c == nil {
		return nil
	}
	position := codePosition{code: c, offset: r.instructionOffset(frame, object, c)}
	if r.err != nil {
		return nil
	}
	if r.calls[position] == nil {
		line := c.firstLine
		if position.offset >= 0 {
			line = c.lines.at(position.offset)
		}
		r.calls[position] = &call{code: c, line: max(line, 0)}
	}
	return r.calls[position]
}

// instructionOffset returns that of the instruction which a frame runs.
func (r *reader) instructionOffset(frame, object uint64, c *code) int {
	if r.minor == 10 {
		return r.int32(frame, FrameInstruction) * instructionSize
	}
	first := object + r.offsets[CodeInstructions]
	if r.isFreeThreaded && r.minor >= 14 {
		// Each thread specializes a copy of its own. The pointers to those follow their count.
		index := uint64(r.int32(frame, FrameCopy))
		first = r.wordAt(r.word(object, CodeCopies) + (1+index)*uint64(r.CPU.WordSize))
	}
	instruction := r.word(frame, FrameInstruction)
	if hasNotStarted := instruction == first-instructionSize; hasNotStarted {
		return -instructionSize
	}
	if instruction-first >= c.size {
		r.fail("the frame at %#x runs no instruction of its code", frame)
	}
	return int(instruction - first)
}
