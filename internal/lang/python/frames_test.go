package python_test

import (
	"slices"
	"testing"

	"corestack/internal/lang/python"
	"corestack/internal/report"
	"corestack/internal/walk"
	"corestack/tools/langtest"
)

func TestFramesPrecedeTheEvaluatorThatRunsThem(t *testing.T) {
	forEachRelease(t, func(t *testing.T, b *builder) {
		b.addThread("", "größe", "", "解析", "𐐀")
		// Another thread's frames lie further up.
		b.addThread("", "", "", "", "", "", "", "other")
		frames := b.expect(t, "aEb?Ec", nil, "a größe E b 解析 ? 𐐀 E c")
		got := frames[1]
		if got.Language != "python" || got.File != "/srv/café.py" || got.Line != firstLine+2 || got.Trust != report.Exact {
			t.Errorf("got %+v", got)
		}
		if hasQualifiedName := got.QualifiedName == "Shop.größe"; hasQualifiedName != (b.minor > 10) {
			t.Errorf("got the qualified name %q", got.QualifiedName)
		}
	})
}

func TestOneEvaluatorRunsSeveralFrames(t *testing.T) {
	forEachRelease(t, func(t *testing.T, b *builder) {
		b.addThread("", "x y", "", "z")
		if b.minor == 10 {
			// There only a generator that passes an exception on has no evaluator.
			b.setInt(b.frames["x"], python.FrameStackDepth, 4, 1)
		}
		b.expect(t, "aEbEc", nil, "a x y E b z E c")
	})
}

func TestAnEvaluatorThatHasNotStartedRunsNothing(t *testing.T) {
	forEachRelease(t, func(t *testing.T, b *builder) {
		b.addThread("", "", "x")
		b.expect(t, "EaEb", nil, "E a x E b")
	})
}

func TestAnEvaluatorThatHasNotFilledInItsCFrame(t *testing.T) {
	isStopped := func(stack *walk.Stack) { stack.Frames[0].Method = report.ByContext }
	for minor := 10; minor <= 12; minor++ {
		b := newBuilder(langtest.New(t, "m68k"), release{minor: minor})
		b.addThread("", "", "x", "y")
		older := b.Open().Words.Field(b.at(b.thread, python.ThreadCFrame), 0)
		newest := older - 2*langtest.FrameSize
		b.set(b.thread, python.ThreadCFrame, newest)
		b.expect(t, "EaEEb", isStopped, "E a x E y E b")
		b.expect(t, "EaEEb", nil, "E a E E b", report.BadPythonState)

		// What an earlier call has left there can look sound.
		b.set(newest, python.PreviousCFrame, older+langtest.FrameSize)
		b.set(newest, python.CFrameFrame, b.frames["y"])
		b.expect(t, "EaEEb", isStopped, "E a x E y E b")
	}
}

func TestSubinterpretersShareAThread(t *testing.T) {
	forEachRelease(t, func(t *testing.T, b *builder) {
		b.addThread("x", "", "z")
		b.addInterpreter()
		b.addThread("", "y")
		b.expect(t, "EEEa", nil, "x E y E z E a")
	})
}

func TestFramesWhoseEvaluatorWasNotFound(t *testing.T) {
	endsEarly := func(stack *walk.Stack) { stack.Stop = report.BadFrame }
	forEachRelease(t, func(t *testing.T, b *builder) {
		b.addThread("", "x", "", "y", "z")
		b.expect(t, "a", endsEarly, "a ... [x] [y] [z]")
		b.expect(t, "aEb", endsEarly, "a x E b ... [y] [z]")
		b.expect(t, "aEbEEc", func(stack *walk.Stack) { stack.Frames[2].MayFollowGap = true }, "a E ... [x] ... b y E z E c")
		b.expect(t, "aEbEEc", func(stack *walk.Stack) { stack.Frames[1].MayFollowGap = true }, "a ... x E b y E z E c")
		b.expect(t, "aEbcEd", nil, "a x E b c ... [y] z E d")
		b.expect(t, "aEbEEc", func(stack *walk.Stack) { stack.Activations[1].SP = stack.Activations[1].CFA }, "a E b ... y E z E c")
	})
}

func TestCFramesOf310ThatRunNothing(t *testing.T) {
	b := newBuilder(langtest.New(t, "s390x"), release{minor: 10})
	b.addThread("starting", "x", "y", "greenlet")
	b.set(b.frames["y"], python.PreviousFrame, 0)
	b.expect(t, "EEEab", nil, "starting E x E y E a b")

	b.set(b.thread, python.ThreadFrame, b.frames["x"])
	b.expect(t, "EEEab", nil, "E E E a b ... [x] [y]")
	b.expect(t, "EEEab", func(stack *walk.Stack) { stack.Frames[0].Method = report.ByContext }, "E x E y E a b")

	b.set(b.thread, python.ThreadFrame, b.frames["y"])
	b.expect(t, "EEEab", nil, "E E E a b", report.BadPythonState)

	// The list of 3.10.0 ends at a generator that passes an exception on.
	b.setInt(b.frames["y"], python.FrameStackDepth, 4, 1)
	b.expect(t, "EEEab", nil, "E E E a b ... [y]")
}

func TestAFrameOf310ThatHasReturned(t *testing.T) {
	const returned = 1
	b := newBuilder(langtest.New(t, "arm"), release{minor: 10})
	b.addThread("", "x y")
	b.setInt(b.frames["x"], python.FrameStackDepth, 4, 0)
	b.setInt(b.frames["x"], python.FrameState, 1, returned)
	b.expect(t, "EEa", nil, "E y E a")
}

func TestATailCallingInterpreter(t *testing.T) {
	b := newBuilder(langtest.New(t, "x86-64"), release{minor: 14})
	b.addThread("", "", "x y")
	b.expect(t, "a?Eb", nil, "a ? x y E b")
}

func TestUnknownVersions(t *testing.T) {
	for _, minor := range []int{9, 15} {
		b := newBuilder(langtest.New(t, "x86-64"), release{minor: minor})
		b.addThread("", "x")
		b.expect(t, "aEb", nil, "a E b", report.UnknownLayout)
	}
	const beta = 0x030e00b1
	b := newBuilder(langtest.New(t, "x86-64"), release{minor: 14})
	b.addThread("", "x")
	b.Put(b.Word(b.runtime, -1), beta)
	b.expect(t, "aEb", nil, "a E b", report.UnknownLayout)
}

func TestDamageGivesTheNativeStackAndOneWarning(t *testing.T) {
	const wild, huge = 0x7ff00000, 0x7fffffff
	// replace gives the code of y a new object, which change has altered.
	replace := func(b *builder, field python.Field, object uint64, change python.Field, value uint64) {
		b.set(object, change, value)
		b.set(b.codes["y"], field, object)
	}
	for name, damage := range map[string]func(*builder){
		"frames in a circle":     func(b *builder) { b.set(b.frames["y"], python.PreviousFrame, b.frames["y"]) },
		"wild frame":             func(b *builder) { b.set(b.frames["y"], python.PreviousFrame, wild) },
		"wild code":              func(b *builder) { b.set(b.frames["y"], python.FrameCode, wild) },
		"code of another type":   func(b *builder) { b.set(b.codes["y"], python.ObjectType, b.types["str"]) },
		"name of another type":   func(b *builder) { replace(b, python.CodeName, b.text("y"), python.ObjectType, b.types["bytes"]) },
		"name that is too short": func(b *builder) { replace(b, python.CodeName, b.text("yz"), python.StringLength, 1) },
		"name that is too long":  func(b *builder) { replace(b, python.CodeName, b.text("y"), python.StringLength, 9) },
		"huge file name":         func(b *builder) { replace(b, python.CodeFile, b.text("y"), python.StringLength, huge) },
		"huge line table":        func(b *builder) { replace(b, python.CodeLineTable, b.object("bytes"), python.ObjectSize, huge) },
		"wild thread":            func(b *builder) { b.set(b.interpreter, python.FirstThread, wild) },
		"another's thread":       func(b *builder) { b.set(b.thread, python.ThreadInterpreter, b.thread) },
		"wild interpreter":       func(b *builder) { b.set(b.runtime, python.FirstInterpreter, wild) },
		"overwritten _PyRuntime": func(b *builder) { b.PutText(b.runtime, string(slices.Repeat([]byte("A"), 64))) },
	} {
		t.Run(name, func(t *testing.T) {
			forEachRelease(t, func(t *testing.T, b *builder) {
				b.addThread("", "x", "y")
				damage(b)
				b.expect(t, "aEEb", nil, "a E E b", report.BadPythonState)
			})
		})
	}
}

func TestDamageToOneThreadSparesTheOthers(t *testing.T) {
	forEachRelease(t, func(t *testing.T, b *builder) {
		b.addThread("", "x")
		first := b.thread
		b.addThread("", "", "", "", "other")
		b.set(b.frames["other"], python.FrameCode, 0)
		b.expect(t, "aEb", nil, "a x E b", report.BadPythonState)
		b.set(first, python.NextThread, b.thread)
		b.expect(t, "aEb", nil, "a x E b", report.BadPythonState)
	})
}

// FuzzInterpreterState damages the heap and the stack.
func FuzzInterpreterState(f *testing.F) {
	for i := range releases {
		f.Add(uint8(i), uint8(i), []byte{4, 32, 5, 1, 130, 64, 9, 0})
	}
	f.Fuzz(func(t *testing.T, version, cpu uint8, edits []byte) {
		b := newBuilder(langtest.New(t, langtest.CPUs[int(cpu)%len(langtest.CPUs)]), releases[int(version)%len(releases)])
		b.addThread("", "x", "", "y")
		const recordsOfEach = 60
		heap := b.interpreter - 3*objectSize // the first record on it
		var records []uint64
		for i := range uint64(recordsOfEach) {
			records = append(records, heap+i*objectSize, langtest.StackAt+i*objectSize)
		}
		b.Damage(records, edits)
		stack, warnings := b.WithScripts(nil, nativeFrames("aEbEc")...)
		native := slices.DeleteFunc(slices.Clone(stack.Frames), (*report.Frame).IsScript)
		if len(native) != len("aEbEc") || len(warnings) > 1 {
			t.Errorf("got %d native frames, and the warnings %v", len(native), warnings)
		}
	})
}
