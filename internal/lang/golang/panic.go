package golang

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// explain gives the text of a fatal error, or the value of a panic.
func (r runtime) explain(failure lang.Failure) (lang.Explanation, bool) {
	if failure.Kind != report.Panic {
		return lang.Explanation{}, false
	}
	frames := failure.Frames
	explanation := lang.Explanation{Kind: report.Panic}
	if at := frames.IndexOf(lang.Named("runtime.throw", "runtime.fatal")); at >= 0 {
		explanation.Message = r.fatalError(frames[at])
	} else {
		explanation.Message = r.panicValues(frames)
	}
	if explanation.Message == "stack overflow" && frames.IndexOf(lang.Named("runtime.throw")) >= 0 {
		explanation.Kind = report.StackOverflow
	}
	// Such a failure is told from another only by the goroutines.
	if lang.HasAnyPrefix(explanation.Message, allAsleep, testTimedOut) {
		if _, warnings := r.allGoroutines(); len(warnings) > 0 {
			explanation.Doubt = "not all the goroutines can be read"
		}
	}
	return explanation, explanation.Message != ""
}

// fatalError finds the closure that prints the text. It lies in the frame, as its code and then what it captured, which ends with the string.
func (r runtime) fatalError(frame lang.Frame) string {
	const code, mostCaptured, longest = 0, 3, 1 << 16
	for slot := range r.Slots(lang.Frames{frame}) {
		if !strings.HasPrefix(r.Modules.Callee(r.Words.Field(slot, code)), frame.Outer().Function+".func") {
			continue
		}
		for word := code + 1; word <= mostCaptured; word++ {
			length := r.Words.Field(slot, word+1)
			if text := r.Text(r.Words.Field(slot, word), length); length < longest && lang.IsText(text) {
				return text
			}
		}
	}
	return ""
}

// panicValues returns those of the panics that these frames raised, oldest first, as Go prints them.
// It relies on the runtime, which turns an error or a Stringer into a string before that.
func (r runtime) panicValues(frames lang.Frames) string {
	const typeWord, valueWord, linkWord = 0, 1, 2
	at := frames.IndexOf(lang.Named("runtime.fatalpanic"))
	if at < 0 || at+1 == len(frames) {
		return ""
	}
	var values []string
	record := r.Words.Field(r.goroutineOf(frames[:at+2]), gPanic)
	for _, frame := range frames[at+1:] {
		// Each record is a local of the gopanic that made it.
		if isInFrame := record >= frame.SP && record < frame.CFA; !isInFrame {
			continue
		}
		// The value comes first in the record or, before Go 1.26, after one pointer into the stack.
		if r.Modules.At(r.Words.Field(record, typeWord)) == nil {
			record += uint64(r.CPU.WordSize)
		}
		if value := r.spell(r.Words.Field(record, typeWord), r.Words.Field(record, valueWord)); value != "" {
			values = append(values, value)
		}
		record = r.Words.Field(record, linkWord)
	}
	return joinValues(values)
}

// joinValues takes them newest first. Of a value that is raised again, the runtime may convert
// only the older copy, and so put "runtime error: " before that one alone.
func joinValues(values []string) (text string) {
	for _, value := range slices.Backward(values) {
		if text == "" {
			text = value
		} else if !strings.HasSuffix(text, value) {
			text += "\nthen " + value
		}
	}
	return text
}

// spell returns nothing for a value that is neither a string nor an int.
func (r runtime) spell(typeRecord, value uint64) string {
	const text, length = 0, 1
	var kind [1]byte
	kindAt := typeRecord + uint64(typeWordsBeforeKind*r.CPU.WordSize) + typeBytesBeforeKind
	if r.Modules.At(typeRecord) == nil || r.Words.Read(kind[:], kindAt) != nil {
		return ""
	}
	switch kind[0] & kindMask {
	case kindString:
		return r.Text(r.Words.Field(value, text), r.Words.Field(value, length))
	case kindInt:
		if number, err := r.Words.At(value, 0); err == nil {
			return strconv.FormatInt(memory.SignExtend(number, 8*r.CPU.WordSize), 10)
		}
	}
	return ""
}

// goroutineOf returns the g of the goroutine that is panicking in the last of these frames, or zero.
func (r runtime) goroutineOf(frames lang.Frames) uint64 {
	sp := frames[len(frames)-1].SP
	for _, g := range r.ValuesIn(frames) {
		low, high := r.Words.Field(g, gStackLow), r.Words.Field(g, gStackHigh)
		size := high - low
		// A goroutine's stack is a power of two in size, and holds the record of its panic.
		isItsStack := low != 0 && low <= sp && sp < high && bits.OnesCount64(size) == 1
		if isItsStack && r.Words.Field(g, gPanic)-low < size {
			return g
		}
	}
	return 0
}

// systemGoroutineOf returns the g of the thread's own stack, or zero. Before Go 1.21, a fault in C is recorded there.
func (r runtime) systemGoroutineOf(frames lang.Frames) uint64 {
	for _, g := range r.ValuesIn(frames) {
		if g == 0 {
			continue
		}
		thread := r.Words.Field(g, gThread)
		isSystemGoroutine := r.Words.Field(thread, mSystemGoroutine) == g
		if isSystemGoroutine && r.stackOf(g).Contains(frames[len(frames)-1].SP) {
			return g
		}
	}
	return 0
}

// handledSignal returns the one that Go's handler turned into a call of sigpanic from the i'th frame.
func (r runtime) handledSignal(thread *lang.Thread, i int) (core.Signal, bool) {
	const searchedWords = 64
	if i == 0 || thread.Frames[i-1].Outer().Function != "runtime.sigpanic" {
		return core.Signal{}, false
	}
	g := cmp.Or(r.goroutineOf(thread.Frames[:i]), r.systemGoroutineOf(thread.Frames[:i]))
	if g == 0 {
		return core.Signal{}, false
	}
	for word := range searchedWords {
		if r.Words.Field(g, word) != thread.Frames[i].Lookup {
			continue
		}
		sigpc := g + uint64(word*r.CPU.WordSize)
		if name := r.faultSignal(sigpc); name != "" {
			return r.Dump.FaultAt(name, r.Words.Field(sigpc, faultAddress)), true
		}
	}
	return core.Signal{}, false
}

// faultSignal reads g.sig, given the address of g.sigpc. Four more bytes follow it on a 64-bit CPU.
func (r runtime) faultSignal(sigpc uint64) arch.Signal {
	const sigSize = 4
	word := uint64(r.CPU.WordSize)
	writebuf := sigpc + uint64(faultWritebuf*r.CPU.WordSize)
	for _, addr := range []uint64{writebuf - sigSize, writebuf - word} {
		if name := r.Dump.Signals.Name(uint64(r.Int32At(addr))); slices.Contains(arch.FaultSignals, name) {
			return name
		}
	}
	return ""
}
