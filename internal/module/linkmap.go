package module

import (
	"cmp"
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// Only Linux and FreeBSD list a process's files, and Linux does not with 65,536
// mappings or more, or under qemu-user. Then the modules come from the
// program's entry point and the dynamic linker's own list.

const (
	// maxLinks is far more libraries than a process loads.
	maxLinks = 10_000
	// maxModuleMappings bounds the search back from a module's interior to its start.
	maxModuleMappings = 16
)

func (s *Set) addUnlisted() {
	s.addProgram()
	if !s.addLibraries() {
		s.warnings = append(s.warnings, report.NoFileList.Warn("the core lists no files and the dynamic linker's list cannot be read to its end, "+
			"so frames in shared libraries may have no names; if the program is missing, --exe leads to that list"))
	}
	if s.loader == 0 || s.covering(s.loader) != nil {
		return
	}
	if path := s.loaderPath(); path != "" {
		s.addPlaced(path, s.loader, s.loader)
	}
}

func (s *Set) addProgram() {
	recorded := cmp.Or(s.dump.Process.StartedAs, s.options.Exe)
	if recorded == "" || s.entry == 0 {
		return
	}
	entry := s.entryCodeInDump()
	code, mapped := s.dump.Mappings.At(entry)
	if !mapped {
		code.Start = entry
	}
	s.setMain(s.addPlaced(recorded, cmp.Or(s.findHeader(entry), code.Start), entry))
	if file := s.Main.File(); file != nil {
		start, end := elfraw.Span(file.Progs)
		s.Main.cover(start+s.Main.bias, end+s.Main.bias)
	}
}

func (s *Set) addPlaced(path string, start, inside uint64) *Module {
	m := s.newPlaced(path, start, inside)
	s.insert(m)
	return m
}

// newPlaced returns a module that reaches as far as its headers say, if the dump has them, or else through the mapping at inside.
func (s *Set) newPlaced(path string, start, inside uint64) *Module {
	mapping, _ := s.dump.Mappings.At(inside)
	m := newModule(s, []core.FileMapping{{Start: start, End: max(mapping.End, inside+1), Path: path}})
	m.unlisted = true
	m.readHead()
	if segments, bias := m.segmentsInDump(); segments != nil {
		_, end := elfraw.Span(segments)
		m.cover(start, max(m.End, bias+end))
	}
	return m
}

// cover sets the addresses of an unlisted module.
func (m *Module) cover(start, end uint64) {
	m.Start, m.End = start, end
	m.mappings[0].Start, m.mappings[0].End = start, end
}

// findHeader returns the ELF header that starts the unbroken memory below inside, or 0.
func (s *Set) findHeader(inside uint64) uint64 {
	for range maxModuleMappings {
		mapping, ok := s.dump.Mappings.At(inside)
		if !ok {
			break
		}
		if s.hasHeaderAt(mapping.Start) {
			return mapping.Start
		}
		inside = mapping.Start - 1
	}
	return 0
}

// addLibraries reports whether it reached the end of the linker's list.
func (s *Set) addLibraries() bool {
	return s.followLinks(func(path string, bias, dynamic uint64) {
		// The bias is the start, unless the library was prelinked.
		start := bias
		if _, mapped := s.dump.Mappings.At(bias); !mapped && !s.dump.OmitsCode {
			start = s.findHeader(dynamic)
		}
		if path == "" && start == s.loader {
			path = s.loaderPath()
		}
		if path != "" && start != 0 && start < dynamic && s.covering(start) == nil && s.covering(dynamic) == nil {
			s.addPlaced(path, start, dynamic).dynamic = dynamic
		}
	})
}

func (s *Set) followLinks(visit func(path string, bias, dynamic uint64)) (whole bool) {
	words := s.words()
	link, ok := s.firstLink(words)
	fields := make([]byte, 5*words.WordSize) // the last links back
	for seen := map[uint64]bool{}; ok && link != 0; {
		if seen[link] || len(seen) == maxLinks || words.Read(fields, link) != nil {
			return false
		}
		seen[link] = true
		visit(memory.Path(words, words.Word(fields, 1)), words.Word(fields, 0), words.Word(fields, 2))
		link = words.Word(fields, 3)
	}
	return ok
}

// ReadForDebuggers reads what a later reader of the dump needs to find its files: their first pages, and the linker's list.
func (s *Set) ReadForDebuggers() {
	for _, m := range s.All {
		m.File()
	}
	s.followLinks(func(string, uint64, uint64) {})
}

// firstLink finds the list through the linker's r_debug. A static program has an empty one.
func (s *Set) firstLink(words *memory.Words) (link uint64, ok bool) {
	debug := s.dump.Process.LinkerData
	if debug == 0 {
		if debug, ok = s.debugPointer(); debug == 0 {
			return 0, ok
		}
	}
	// The auxiliary vector does not say where a linker lies that was run by name.
	if s.loader == 0 && s.dump.OS == arch.Linux {
		s.loader = words.Field(debug, 4) // r_ldbase
	}
	link, err := words.At(debug, int64(words.WordSize)) // r_map
	return link, err == nil
}

// debugPointer returns the program's DT_DEBUG, or reports that it needs none.
func (s *Set) debugPointer() (debug uint64, isStatic bool) {
	if s.Main == nil {
		return 0, false
	}
	image := s.Main.head
	file := s.Main.File()
	if file != nil && (image == nil || !s.Main.forced) {
		image = file.Data
	} else {
		file = nil
	}
	header, err := elfraw.ParseHeader(image)
	if err != nil {
		return 0, false
	}
	segments := header.Segments(image)
	debug, _ = s.debugEntry(segments, s.entry-header.Entry, file)
	dynamic, _ := elfraw.Find(segments, elf.PT_DYNAMIC)
	return debug, dynamic.Memsz == 0 || s.loader == 0
}
