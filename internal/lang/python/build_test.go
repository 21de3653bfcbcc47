package python_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/lang/python"
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/internal/walk"
	"corestack/tools/langtest"
)

const (
	evaluator = "_PyEval_EvalFrameDefault"
	// objectSize is what each record gets of the heap.
	objectSize = 256
	firstLine  = 100
)

// release is a version, and whether it is built without the GIL.
type release struct {
	minor          int
	isFreeThreaded bool
}

var releases = []release{{minor: 10}, {minor: 11}, {minor: 12}, {minor: 13}, {minor: 14}, {minor: 13, isFreeThreaded: true}, {minor: 14, isFreeThreaded: true}}

// builder makes the state of an interpreter, which is the process's Library.
type builder struct {
	*langtest.Process
	release
	offsets              map[python.Field]uint64
	runtime, interpreter uint64
	types                map[string]uint64
	free                 uint64
	// frames and codes have those of each function, and thread is the newest thread state.
	frames, codes map[string]uint64
	thread        uint64
}

func forEachRelease(t *testing.T, test func(*testing.T, *builder)) {
	for _, r := range releases {
		t.Run(fmt.Sprint(r), func(t *testing.T) {
			langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) { test(t, newBuilder(p, r)) })
		})
	}
}

func newBuilder(p *langtest.Process, r release) *builder {
	b := &builder{Process: p, release: r, offsets: map[python.Field]uint64{}, types: map[string]uint64{}, frames: map[string]uint64{}, codes: map[string]uint64{}}
	p.Library.Name = fmt.Sprintf("libpython3.%d.so.1.0", r.minor)
	if r.minor >= 10 {
		p.Library.Variable("PyExc_EncodingWarning", 0)
	}
	if r.minor >= 11 {
		p.Library.Variable("Py_Version", uint64(python.Final(r.minor)))
	}
	b.runtime = p.Library.LastVariable("_PyRuntime")
	if r.minor >= 13 {
		b.publish()
	} else {
		for _, member := range python.Members(python.Final(r.minor), p.CPU) {
			b.offsets[member.Field] = member.Offset
		}
	}
	for name, flags := range map[string]uint64{"code": 0, "bytes": 1 << 27, "str": 1 << 28} {
		b.types[name] = b.allocate()
		b.set(b.types[name], python.TypeName, p.Library.Constant(name))
		b.set(b.types[name], python.TypeFlags, flags)
	}
	b.addInterpreter()
	return b
}

// publish makes up a layout of its own, so that only the published offsets can lead to the frames.
func (b *builder) publish() {
	const size = 8
	b.offsets = map[python.Field]uint64{
		python.FirstInterpreter: 1200, python.NextInterpreter: 16, python.FirstThread: 40,
		python.NextThread: 24, python.ThreadInterpreter: 8, python.ThreadFrame: 88,
		python.PreviousFrame: 32, python.FrameCode: 16, python.FrameInstruction: 8, python.FrameOwner: 43, python.FrameCopy: 48,
		python.ObjectType: 24, python.ObjectSize: 32, python.TypeName: 48, python.TypeFlags: 56, python.BytesData: 48,
		python.CodeFile: 96, python.CodeName: 88, python.CodeQualifiedName: 80, python.CodeLineTable: 72, python.CodeFirstLine: 68,
		python.CodeCopies: 104, python.CodeInstructions: 128, python.StringLength: 40, python.StringState: 52, python.ASCIIHeaderSize: 56,
	}
	b.offsets[python.CompactHeaderSize] = b.Word(b.offsets[python.ASCIIHeaderSize], 2)
	b.PutText(b.runtime, "xdebugpy")
	b.PutInt(b.runtime+size, size, uint64(python.Final(b.minor)))
	if b.isFreeThreaded {
		b.PutInt(b.runtime+2*size, size, 1)
	}
	if b.minor > 14 {
		return
	}
	for _, member := range python.Members(python.Final(b.minor), b.CPU) {
		b.PutInt(b.runtime+member.Offset, size, b.offsets[member.Field])
	}
}

func (b *builder) allocate() uint64 {
	const pageSize = 4096
	if b.free%pageSize == 0 {
		b.free = b.Page()
	}
	b.free += objectSize
	return b.free - objectSize
}

func (b *builder) at(record uint64, field python.Field) uint64 { return record + b.offsets[field] }

// set and setInt do nothing for a field that the version lacks.
func (b *builder) set(record uint64, field python.Field, value uint64) {
	b.setInt(record, field, b.CPU.WordSize, value)
}

func (b *builder) setInt(record uint64, field python.Field, size int, value uint64) {
	if _, exists := b.offsets[field]; exists {
		b.PutInt(b.at(record, field), size, value)
	}
}

func (b *builder) addInterpreter() {
	next := b.interpreter
	b.interpreter = b.allocate()
	b.thread = 0
	b.set(b.interpreter, python.NextInterpreter, next)
	b.set(b.runtime, python.FirstInterpreter, b.interpreter)
}

func (b *builder) object(typeName string) uint64 {
	addr := b.allocate()
	b.set(addr, python.ObjectType, b.types[typeName])
	return addr
}

func (b *builder) text(text string) uint64 {
	characters := []rune(text)
	width, isASCII, header := 1, uint64(1), python.ASCIIHeaderSize
	highest := slices.Max(characters)
	if highest > 0x7f {
		isASCII, header = 0, python.CompactHeaderSize
	}
	if highest > 0xffff {
		width = 4
	} else if highest > 0xff {
		width = 2
	}
	addr := b.object("str")
	b.set(addr, python.StringLength, uint64(len(characters)))
	for i, character := range characters {
		b.PutInt(b.at(addr, header)+uint64(i*width), width, uint64(character))
	}

	// These are the bit fields interned:2, kind:3, compact:1 and ascii:1.
	state := b.at(addr, python.StringState)
	lowFirst := uint64(width)<<2 | 1<<5 | isASCII<<6
	highFirst := uint64(width)<<3 | 1<<2 | isASCII<<1
	if b.isFreeThreaded && b.minor == 14 {
		state, lowFirst, highFirst = state+1, lowFirst>>2, highFirst<<2
	}
	if b.CPU.Order == memory.BigEndian {
		b.PutInt(state, 1, highFirst)
	} else {
		b.PutInt(state, 1, lowFirst)
	}
	return addr
}

// code has three instructions, each on the line after the one before.
func (b *builder) code(name string) uint64 {
	data := "\xd8\x00\x00\xd8\x00\x00\xd8\x00\x00"
	if b.minor == 10 {
		data = "\x02\x01\x02\x01\x02\x01"
	}
	table := b.object("bytes")
	b.set(table, python.ObjectSize, uint64(len(data)))
	b.PutText(b.at(table, python.BytesData), data)

	addr := b.object("code")
	b.set(addr, python.ObjectSize, 3)
	b.set(addr, python.CodeName, b.text(name))
	b.set(addr, python.CodeQualifiedName, b.text("Shop."+name))
	b.set(addr, python.CodeFile, b.text("/srv/café.py"))
	b.set(addr, python.CodeLineTable, table)
	b.setInt(addr, python.CodeFirstLine, 4, firstLine)
	b.codes[name] = addr
	return addr
}

// frame is at the second instruction of a new function.
func (b *builder) frame(name string, previous uint64) uint64 {
	addr, code := b.allocate(), b.code(name)
	b.frames[name] = addr
	b.set(addr, python.PreviousFrame, previous)
	b.set(addr, python.FrameCode, code)
	instructions := b.at(code, python.CodeInstructions)
	if b.minor == 14 {
		b.set(addr, python.FrameCode, code|1)
	}
	if b.minor == 14 && b.isFreeThreaded {
		copies, own := b.allocate(), b.allocate()
		b.Put(copies, 2, instructions, own)
		b.set(code, python.CodeCopies, copies)
		b.setInt(addr, python.FrameCopy, 4, 1)
		instructions = own
	}
	if b.minor == 10 {
		b.setInt(addr, python.FrameInstruction, 4, 1)
		b.setInt(addr, python.FrameStackDepth, 4, 0xffffffff)
	} else {
		b.set(addr, python.FrameInstruction, instructions+2)
	}
	return addr
}

// anchorIn returns an address within the i'th native frame.
func anchorIn(i int) uint64 { return uint64(langtest.StackAt + i*langtest.FrameSize + 64) }

// addThread takes, for each native frame from the innermost, the functions that it runs.
func (b *builder) addThread(runs ...string) {
	next := b.thread
	b.thread = b.Page()
	var frame uint64
	cFrame := b.at(b.thread, python.ThreadRootCFrame)
	for i, run := range slices.Backward(runs) {
		if run == "" {
			continue
		}
		anchor := anchorIn(i)
		if b.minor >= 12 {
			b.set(anchor, python.PreviousFrame, frame)
			b.setInt(anchor, python.FrameOwner, 1, 3)
			frame = anchor
			anchor += langtest.FrameSize / 2
		}
		for _, name := range slices.Backward(strings.Fields(run)) {
			frame = b.frame(name, frame)
		}
		b.set(anchor, python.PreviousCFrame, cFrame)
		b.set(anchor, python.CFrameFrame, frame)
		cFrame = anchor
	}
	b.set(b.thread, python.NextThread, next)
	b.set(b.thread, python.ThreadInterpreter, b.interpreter)
	b.set(b.thread, python.ThreadFrame, frame)
	b.set(b.thread, python.ThreadCFrame, cFrame)
	b.set(b.interpreter, python.FirstThread, b.thread)
}

// nativeFrames takes a letter for each: E is the evaluator, ? a nameless frame of the interpreter, and any other the program's.
func nativeFrames(letters string) (frames []langtest.Frame) {
	for _, letter := range letters {
		switch letter {
		case 'E':
			frames = append(frames, langtest.InLibrary(evaluator)...)
		case '?':
			frames = append(frames, langtest.InLibrary("")...)
		default:
			frames = append(frames, langtest.Frames(string(letter))...)
		}
	}
	return frames
}

// expect compares the stack with want. There a Python frame is in brackets if no native frame runs it, and "..." is a gap.
func (b *builder) expect(t *testing.T, letters string, change func(*walk.Stack), want string, warnings ...report.WarningCode) []*report.Frame {
	t.Helper()
	stack, warned := b.WithScripts(change, nativeFrames(letters)...)
	frames := slices.Concat(stack.Frames, stack.Beyond)
	var words []string
	for i, frame := range frames {
		if frame.MayFollowGap {
			words = append(words, "...")
		}
		switch {
		case frame.PC == nil:
			words = append(words, "["+frame.Function+"]")
		case frame.IsScript() && *frame.PC != *frames[i+1].PC:
			t.Errorf("%s has not the next frame's pc", frame.Function)
		case frame.Function == "":
			words = append(words, "?")
		default:
			words = append(words, strings.Replace(frame.Function, evaluator, "E", 1))
		}
	}
	if got := strings.Join(words, " "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	hasCode := func(w report.Warning, code report.WarningCode) bool { return w.Code == code }
	if !slices.EqualFunc(warned, warnings, hasCode) {
		t.Errorf("got the warnings %v, want %v", warned, warnings)
	}
	return frames
}
