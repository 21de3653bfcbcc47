package module

import (
	"cmp"
	"debug/elf"

	"corestack/internal/core"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// Linux leaves its list of files out of a core with 65,536 mappings or more,
// and old kernels never wrote one. Then the modules come from the program's
// entry point and the dynamic linker's own list.

const (
	// maxLinks ends a list that loops.
	maxLinks = 10_000
	// maxModuleMappings bounds the search back from a module's interior to its start.
	maxModuleMappings = 16
)

func (s *Set) addUnlisted() {
	if recorded := cmp.Or(s.dump.Process.StartedAs, s.options.Exe); recorded != "" && s.entry != 0 {
		if code, ok := s.dump.Mappings.At(s.entry); ok {
			s.Main = s.addPlaced(recorded, cmp.Or(s.findHeader(s.entry), code.Start), code.End)
			s.Main.IsMain = true
		}
	}
	if s.Main == nil || !s.addLibraries() {
		s.Warnings = append(s.Warnings, report.NoFileList.Warn(
			"the core lists no files and the dynamic linker's list cannot be read, so frames in shared libraries have no names"))
	}
}

func (s *Set) addPlaced(path string, start, end uint64) *Module {
	m := newModule(s, []core.FileMapping{{Start: start, End: end, Path: path}})
	m.unlisted = true
	s.insert(m)
	return m
}

// findHeader returns the ELF header that starts the unbroken memory below inside, or 0.
func (s *Set) findHeader(inside uint64) uint64 {
	for range maxModuleMappings {
		mapping, ok := s.dump.Mappings.At(inside)
		if !ok {
			break
		}
		if magic := make([]byte, len(elf.ELFMAG)); s.dump.Memory.Read(magic, mapping.Start) == nil && string(magic) == elf.ELFMAG {
			return mapping.Start
		}
		inside = mapping.Start - 1
	}
	return 0
}

// addLibraries follows the linker's list, and reports whether it reached the end.
func (s *Set) addLibraries() bool {
	words := &memory.Words{Layout: s.dump.Arch.Layout, Reader: s.dump.Memory}
	link, ok := s.firstLink(words)
	fields := make([]byte, 4*words.WordSize)
	for count := 0; ok && link != 0; count++ {
		if count == maxLinks || words.Read(fields, link) != nil {
			return false
		}
		bias, name, dynamic := words.Word(fields, 0), words.Word(fields, 1), words.Word(fields, 2)
		link = words.Word(fields, 3)
		// The bias is the start, unless the library was prelinked. Its code lies below its dynamic section.
		start := bias
		if _, mapped := s.dump.Mappings.At(bias); !mapped {
			start = s.findHeader(dynamic)
		}
		if path := memory.Path(words, name); path != "" && start != 0 && start < dynamic && s.At(start) == nil {
			s.addPlaced(path, start, dynamic).bias = bias
		}
	}
	return ok
}

// firstLink finds the list through DT_DEBUG in the program. A static program has an empty one.
func (s *Set) firstLink(words *memory.Words) (link uint64, ok bool) {
	var image []byte
	if file := s.Main.File(); file != nil {
		image = file.Data
	} else if image = s.Main.head; image == nil {
		return 0, false
	}
	header, _ := elfraw.ParseHeader(image) // it has been parsed before
	word := int64(words.WordSize)
	for _, segment := range header.Segments(image) {
		if segment.Type != elf.PT_DYNAMIC {
			continue
		}
		dynamic := segment.Vaddr + s.entry - header.Entry
		for at := int64(0); at < int64(min(segment.Memsz, headSize)); at += 2 * word {
			if tag, _ := words.At(dynamic, at); elf.DynTag(tag) == elf.DT_DEBUG {
				debug, _ := words.At(dynamic, at+word)
				link, err := words.At(debug, word) // r_map
				return link, err == nil
			}
		}
		return 0, false
	}
	return 0, true
}
