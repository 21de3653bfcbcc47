package module

import (
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/format/elfraw"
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
		if debug, _ := s.debugEntry(segments, bias); debug != 0 {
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
	_, isProgram := s.debugEntry(segments, bias)
	return isDynamic && !isProgram
}

// debugEntry returns the value of DT_DEBUG in a loaded file, which points to the linker's r_debug.
func (s *Set) debugEntry(segments []elf.ProgHeader, bias uint64) (debug uint64, found bool) {
	const maxEntries = 256
	words := s.words()
	segment, _ := elfraw.Find(segments, elf.PT_DYNAMIC)
	entrySize := 2 * uint64(words.WordSize)
	for i := range min(segment.Memsz/entrySize, maxEntries) {
		entry := bias + segment.Vaddr + i*entrySize
		if elf.DynTag(words.Field(entry, 0)) == elf.DT_DEBUG {
			return words.Field(entry, 1), true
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
