package cause

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/crash/role"
	"corestack/internal/module"
	"corestack/internal/report"
)

// glibcSaid classifies an abort message. Of an assertion it keeps the expression, since the frames say the rest.
func glibcSaid(text string, announced report.Kind) told {
	said := told{kind: cmp.Or(announced, report.Abort), message: text}
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	_, rest, _ := strings.Cut(text, ": Assertion `")
	switch expression, isAssertion := strings.CutSuffix(rest, "' failed.\n"); {
	case mentions("malloc.c:") && !isAssertion, strings.HasPrefix(text, "Fatal glibc error: malloc"):
		said.kind = report.HeapCorruption
	case isAssertion:
		said = told{kind: report.Assert, message: expression}
	case announced == report.Assert:
	case mentions("stack smashing detected"):
		said.kind = report.StackSmashing
	case mentions("free", "alloc", "chunk", "corrupt", "tcache", "fastbin"):
		said.kind = report.HeapCorruption
	}
	return said
}

// abortMessage returns glibc's, if the frames from the i'th on show that it goes with this
// abort. A program that survives one by longjmp leaves the message behind.
func (d *diagnosis) abortMessage(i int, announced report.Kind) string {
	if i >= len(d.frames) || d.Dump.OS != arch.Linux || announced == "" && d.Dump.Signal.Name != arch.SIGABRT {
		return ""
	}
	library := d.Modules.Main
	for _, f := range d.machinery(i) {
		if role.InCLibrary(f.outer()) {
			library = d.Modules.At(f.Lookup)
		}
	}
	text := d.storedMessage(library)
	if text == "" || announced != "" && (announced == report.Assert) != looksAsserted(text) || !d.libraryAborted(i, announced, text) {
		return ""
	}
	return text
}

// looksAsserted holds in any language: the message has a file and a line, and is not malloc's own.
func looksAsserted(text string) bool {
	fields := strings.Split(text, ":")
	return !strings.HasPrefix(text, "Fatal glibc") && slices.ContainsFunc(fields, func(field string) bool { return field != "" && strings.Trim(field, "0123456789") == "" })
}

// libraryAborted reports whether abort was called by the C library, and not by the program.
func (d *diagnosis) libraryAborted(i int, announced report.Kind, text string) bool {
	frames := d.machinery(i)
	isFromAbort := func(name string) bool {
		return slices.Contains([]string{"abort", "raise", "kill", "pthread_kill", "tgkill"}, strings.TrimLeft(strings.TrimPrefix(name, "__GI_"), "_"))
	}
	if announced != "" && announced != report.Abort {
		return true
	}
	if at := named(frames, func(name string) bool { return strings.HasSuffix(name, "abort") }); at >= 0 {
		return at+1 < len(frames) && frames[at+1].outer().Module == frames[at].outer().Module &&
			(role.InCLibrary(frames[at].outer()) || strings.Contains(frames[at+1].outer().Function, "libc_message"))
	}
	// Without the library's file, the program's call says what it asked for.
	if next := i + len(frames); len(frames) > 0 && next < len(d.frames) {
		called := d.Modules.Callee(cmp.Or(d.frames[next].Call.Target, d.frames[next].Call.Slot))
		return called != "" && !isFromAbort(called) && (strings.Contains(called, "assert") == looksAsserted(text))
	}
	// With no names at all, the frames that made the message still point to a piece of it.
	const fewest, most, shortest = 3, 8, 8
	return slices.ContainsFunc(d.held(d.frames[min(i+fewest, len(d.frames)):min(i+most, len(d.frames))], true), func(value uint64) bool {
		mapping, _ := d.Dump.Mappings.At(value)
		if d.Modules.At(value) != d.Modules.Main || mapping.Permissions&elf.PF_W != 0 {
			return false
		}
		piece := d.cString(value)
		return len(piece) >= shortest && strings.Contains(text, piece)
	})
}

// storedMessage follows __abort_msg. Without that symbol, it looks through the library's data for a pointer to such a record.
func (d *diagnosis) storedMessage(library *module.Module) string {
	const maxSearched = 1 << 20
	if library == nil {
		return ""
	}
	if variable, ok := library.Variable("__abort_msg"); ok {
		return d.messageRecord(d.words.Field(variable, 0))
	}
	start, end := library.Data()
	for at := end - min(end-start, maxSearched); at < end; at += min(uint64(d.cpu.WordSize), d.cpu.StackAlign) {
		if text := d.messageRecord(d.words.Field(at, 0)); text != "" {
			return text
		}
	}
	return ""
}

// messageRecord reads pages of their own, which start with their size.
func (d *diagnosis) messageRecord(addr uint64) string {
	const largestPage = 64 << 10
	if addr == 0 || addr%pageSize != 0 {
		return ""
	}
	size := uint64(d.int32At(addr))
	if size == 0 || size%pageSize != 0 {
		return ""
	}
	text := d.cString(addr + 4)
	if len(text) <= maxMessage && (size > largestPage || !strings.HasSuffix(text, "\n")) {
		return ""
	}
	return text
}
