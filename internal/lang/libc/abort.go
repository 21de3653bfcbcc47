package libc

import (
	"cmp"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/lang"
	"corestack/internal/report"
)

// explain gives glibc's message, if the frames show that it goes with this
// abort. A program that survives one by longjmp leaves the message behind.
func (l library) explain(failure lang.Failure) (lang.Explanation, bool) {
	if !l.mayHaveAborted(failure) {
		return lang.Explanation{}, false
	}
	// In a static program the library is part of the program's own file.
	holder := l.Modules.Main
	for _, frame := range failure.Frames {
		if inCLibrary(frame.Outer()) {
			holder = l.Modules.At(frame.Lookup)
		}
	}
	message := l.storedMessage(holder)
	if message == "" {
		return l.explainLostMessage(failure)
	}
	// From glibc 2.41, __assert_fail may leave no frame, so frames that say only abort fit any message.
	fitsFrames := failure.IsUnspecific() || (failure.Kind == report.Assert) == looksAsserted(message)
	if !fitsFrames || !l.isLibrarysAbort(failure, message) {
		return lang.Explanation{}, false
	}
	return classify(message, failure.Kind), true
}

// explainLostMessage doubts an abort of glibc's own that has no message. It may be any assertion, or a damaged heap.
func (l library) explainLostMessage(failure lang.Failure) (lang.Explanation, bool) {
	caller, ok := failure.CallerOf("abort")
	if !ok || failure.Kind != report.Abort || !lang.HasAnyPrefix(caller.Outer().Module, "libc.so.6") {
		return lang.Explanation{}, false
	}
	return lang.Explanation{Kind: report.Abort, Doubt: "the C library aborted, and its message is not where glibc keeps one"}, true
}

func (l library) mayHaveAborted(failure lang.Failure) bool {
	if l.Dump.OS != arch.Linux || failure.Start >= len(failure.Thread.Frames) {
		return false
	}
	switch failure.Kind {
	case report.Exception, report.Panic:
		return false // another runtime called abort
	case "":
		return l.Dump.Signal.Name == arch.SIGABRT
	}
	return true
}

// classify tells the kind by a message. Of an assertion it keeps the expression, since the frames say the rest.
func classify(message string, reported report.Kind) lang.Explanation {
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(message, word) })
	}
	_, rest, _ := strings.Cut(message, ": Assertion `")
	expression, isAssertion := strings.CutSuffix(rest, "' failed.\n")
	isMallocsOwnCheck := strings.HasPrefix(message, "Fatal glibc error: malloc") || mentions("malloc.c:") && !isAssertion

	kind := cmp.Or(reported, report.Abort)
	switch {
	case isMallocsOwnCheck:
		kind = report.HeapCorruption
	case isAssertion:
		return lang.Explanation{Kind: report.Assert, Message: expression, Assertion: expression}
	case reported == report.Assert, looksAsserted(message):
		// It is in another language than English, or is assert_perror's.
		return lang.Explanation{Kind: report.Assert, Message: message, Assertion: message}
	case mentions("stack smashing detected"):
		kind = report.StackSmashing
	case mentions("free", "alloc", "chunk", "corrupt", "tcache", "fastbin"):
		kind = report.HeapCorruption
	}
	return lang.Explanation{Kind: kind, Message: message}
}

// looksAsserted holds in any language: the message has a line number between colons, and is not malloc's own.
func looksAsserted(message string) bool {
	isNumber := func(field string) bool { return field != "" && strings.Trim(field, "0123456789") == "" }
	return !strings.HasPrefix(message, "Fatal glibc") && slices.ContainsFunc(strings.Split(message, ":"), isNumber)
}

// isLibrarysAbort reports whether abort was called by the C library, and not by the program.
func (l library) isLibrarysAbort(failure lang.Failure, message string) bool {
	if !failure.IsUnspecific() {
		return true
	}
	reporting := failure.Frames
	if at := reporting.IndexOf(lang.EndsWith("abort")); at >= 0 {
		return at+1 < len(reporting) && isCalledByLibrary(reporting[at].Outer(), reporting[at+1].Outer())
	}
	all := failure.Thread.Frames
	if next := failure.Start + len(reporting); len(reporting) > 0 && next < len(all) {
		return l.callFitsMessage(all[next].Call, message)
	}
	// The first few frames only raise the signal.
	const raising, searched = 3, 8
	first := min(failure.Start+raising, len(all))
	limit := min(failure.Start+searched, len(all))
	return l.pointsIntoMessage(all[first:limit], message)
}

func isCalledByLibrary(abort, caller *report.Frame) bool {
	if caller.Module != abort.Module {
		return false
	}
	return inCLibrary(abort) || strings.Contains(caller.Function, "libc_message")
}

// callFitsMessage serves without the library's file: the program's call says what it asked for.
func (l library) callFitsMessage(call *arch.Inst, message string) bool {
	called := l.Modules.Callee(cmp.Or(call.Target, call.Slot))
	raisesDirectly := slices.Contains([]string{"abort", "raise", "kill", "pthread_kill", "tgkill"}, lang.PlainName(called))
	if called == "" || raisesDirectly {
		return false
	}
	return strings.Contains(called, "assert") == looksAsserted(message)
}

// pointsIntoMessage serves with no names at all: the frames that made the message still point to a constant that is part of it.
func (l library) pointsIntoMessage(frames lang.Frames, message string) bool {
	const shortestPart = 8
	return slices.ContainsFunc(l.ValuesIn(frames), func(value uint64) bool {
		mapping, _ := l.Dump.Mappings.At(value)
		if l.Modules.At(value) != l.Modules.Main || mapping.IsWritable() {
			return false
		}
		part := l.CString(value)
		return len(part) >= shortestPart && strings.Contains(message, part)
	})
}
