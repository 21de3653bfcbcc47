package module

import (
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/memory"
)

// A program can be started as an argument of its dynamic linker: ld.so ./app. The kernel then takes the linker for the
// program. Only a program has DT_DEBUG in its dynamic section, and the linker fills that in for the one that it runs.

// findProgram returns the module of the program, or nil. It corrects the entry point if that is the linker's.
func (s *Set) findProgram() *Module {
	started := s.covering(s.entry)
	if started == nil || !s.isLoader(started) {
		return started
	}
	for _, m := range s.All {
		m.readHead()
		segments, bias := m.segmentsInDump()
		if debug, _ := s.debugEntry(segments, bias, nil); debug != 0 {
			header, _ := elfraw.ParseHeader(m.head) // it has given the segments
			s.entry = header.Entry + bias
			s.loader = started.Start
			return m
		}
	}
	return started
}

// isLoader reports whether the file that the kernel started is a library that needs no linker. A static program is none.
func (s *Set) isLoader(started *Module) bool {
	if s.dump.OS != arch.Linux || s.loader != 0 {
		return false
	}
	started.readHead()
	segments, bias := started.segmentsInDump()
	_, isDynamic := elfraw.Find(segments, elf.PT_DYNAMIC)
	_, isProgram := s.debugEntry(segments, bias, nil)
	return isDynamic && !isProgram
}

// debugEntry returns the value of DT_DEBUG in a loaded file, which points to the linker's r_debug.
//
// On MIPS the dynamic segment is read-only, and another entry leads to a word that has the pointer. A
// dump may then lack the segment, so it is read from file unless that is nil.
func (s *Set) debugEntry(segments []elf.ProgHeader, bias uint64, file *object.File) (debug uint64, found bool) {
	const maxEntries = 256
	words := s.words()
	segment, _ := elfraw.Find(segments, elf.PT_DYNAMIC)
	start := bias + segment.Vaddr
	dynamic := words
	isMIPS := s.CPU().Runs(elf.EM_MIPS, words.Layout)
	if isMIPS && file != nil {
		dynamic = &memory.Words{Layout: words.Layout, Reader: memory.Block{Start: start, Data: file.BytesAt(segment.Vaddr)}}
	}
	entrySize := 2 * uint64(words.WordSize)
	for i := range min(segment.Memsz/entrySize, maxEntries) {
		entry := start + i*entrySize
		value := dynamic.Field(entry, 1)
		switch tag := elf.DynTag(dynamic.Field(entry, 0)); {
		case tag == elf.DT_DEBUG && !isMIPS:
			return value, true
		case tag == elf.DT_MIPS_RLD_MAP && isMIPS:
			return words.Field(value+bias, 0), true
		case tag == elf.DT_MIPS_RLD_MAP_REL && isMIPS:
			return words.Field((entry+value)&words.WordMask(), 0), true
		}
	}
	return 0, false
}

// loaderPath returns the path of the dynamic linker, for a dump that lists no files. The linker's own list
// has only a pointer to that path, in the program's first page, which qemu-user and the BSDs leave out.
func (s *Set) loaderPath() string {
	if path := s.dump.Process.LoaderPath; path != "" {
		return path
	}
	if s.Main == nil || s.Main.File() == nil {
		return ""
	}
	return s.Main.file.Interpreter()
}
