package module

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// To put its code in huge pages, a process copies it to other memory and moves the copy to the code's own address. The dump
// then lists no file there, or a file of hugetlbfs or memfd_create. The program headers still say whose code belongs there.

// maxCopies bounds those of one module. A process makes one for a whole segment.
const maxCopies = 256

// strayCode returns the executable mappings that no ordinary run of a file accounts for.
func (s *Set) strayCode() (stray core.Mappings) {
	files := s.dump.Files
	if s.dump.OS != arch.Linux || len(files) == 0 {
		return nil
	}
	// The kernel's own pages lie above all files.
	limit := files[len(files)-1].End
	var last *Module
	var isAccountedFor bool
	for _, mapping := range s.dump.Mappings {
		if !mapping.IsExecutable() || mapping.Start >= limit {
			continue
		}
		if m := s.covering(mapping.Start); m != last {
			last = m
			isAccountedFor = m != nil && (m.isVDSO || m.offset != 0 || s.isOrdinary(m.mappings))
		}
		if !isAccountedFor {
			stray = append(stray, mapping)
		}
	}
	return stray
}

// reclaimListed gives stray code back to the files whose headers the dump lists, and to the program.
func (s *Set) reclaimListed() {
	if len(s.stray) == 0 {
		return
	}
	for _, file := range s.dump.Files {
		if file.Offset == 0 && !s.isWritable(file) && s.hasHeaderAt(file.Start) {
			s.reclaim("", file.Start, file.Start)
		}
	}
	entry := s.entryCodeInDump()
	code, isStray := s.stray.At(entry)
	if !isStray {
		return
	}
	if start := s.dump.Process.Headers &^ (headSize - 1); s.hasHeaderAt(start) {
		s.reclaim(s.dump.Process.StartedAs, start, entry)
		return
	}
	// The headers were moved with the code, to memory that is not dumped. The program's data is the next to follow.
	after := filesFrom(s.dump.Files, code.End)
	if len(after) > 0 && after[0].Offset > 0 && s.covering(after[0].Start) == nil {
		s.reclaim(after[0].Path, code.Start, after[0].Start)
	}
}

// reclaimLinked gives stray code back to the libraries on the dynamic linker's list.
func (s *Set) reclaimLinked() {
	if len(s.stray) == 0 {
		return
	}
	s.followLinks(func(path string, bias, dynamic uint64) {
		if _, mapped := s.dump.Mappings.At(bias); !mapped || bias >= dynamic {
			return
		}
		if m := s.reclaim(path, bias, dynamic); m != nil {
			m.dynamic = dynamic
		}
	})
}

// reclaim makes one module of the file that was loaded at start and holds the address inside, if some of its
// code is a copy. Otherwise it returns nil. path names the file, in case none of the mappings does any more.
func (s *Set) reclaim(path string, start, inside uint64) *Module {
	if known := s.covering(start); known != nil && (known.copies != nil || known.offset != 0) {
		return nil
	}
	m := s.newPlaced(path, start, inside)
	listedPath := m.listedPath(inside)
	path = cmp.Or(listedPath, path)
	if path == "" {
		return nil
	}
	m.copies = m.findCopies(listedPath)
	if m.copies == nil {
		return nil
	}
	m.setPath(path)
	s.removePartsOf(m)
	s.insert(m)
	return m
}

// loadsInDump returns the module's segments at the process's addresses, if the dump holds its headers.
func (m *Module) loadsInDump() (loads []elf.ProgHeader) {
	segments, bias := m.segmentsInDump()
	for _, segment := range segments {
		if segment.Type == elf.PT_LOAD && segment.Filesz > 0 && len(loads) < maxPlaced {
			segment.Vaddr += bias
			loads = append(loads, segment)
		}
	}
	return loads
}

// listedPath returns the path of the file that is still mapped where the module's segments were loaded, if any.
func (m *Module) listedPath(inside uint64) string {
	files := m.set.dump.Files
	if m.head == nil {
		first := fileAt(files, m.Start)
		if first.Offset == 0 && first.Path == fileAt(files, inside).Path {
			return first.Path
		}
		return ""
	}
	loads := m.loadsInDump()
	for i, load := range slices.Backward(loads) {
		// A file that holds a copy of the first segment has that at the right offset too.
		if i == 0 && len(loads) > 1 {
			break
		}
		if file := fileAt(files, load.Vaddr); shows(file, load.Vaddr, load.Off) {
			return file.Path
		}
	}
	return ""
}

// findCopies returns the stray code at the addresses of the module's own, unless it maps the file at listedPath.
func (m *Module) findCopies(listedPath string) (copies []codeCopy) {
	s := m.set
	loads := m.loadsInDump()
	// Without headers, other code in a gap between the segments cannot be told from a copy.
	if m.head == nil && listedPath == "" && s.isAllStray(m.Start, m.End) {
		loads = []elf.ProgHeader{{Flags: elf.PF_X, Vaddr: m.Start, Filesz: m.End - m.Start}}
	}
	for _, load := range loads {
		if !isConstantCode(load) {
			continue
		}
		end := load.Vaddr + load.Filesz
		first := sort.Search(len(s.stray), func(i int) bool { return s.stray[i].End > load.Vaddr })
		for _, mapping := range s.stray[first:] {
			if mapping.Start >= end || len(copies) == maxCopies {
				break
			}
			if listedPath == "" || fileAt(s.dump.Files, mapping.Start).Path != listedPath {
				copies = append(copies, codeCopy{start: max(mapping.Start, load.Vaddr), end: min(mapping.End, end)})
			}
		}
	}
	return copies
}

// isAllStray reports whether a few mappings lie from start up to end, and no file accounts for any code among them.
func (s *Set) isAllStray(start, end uint64) bool {
	first, _ := s.dump.Mappings.Index(start)
	last, _ := s.dump.Mappings.Index(end - 1)
	if first < 0 || last < first || last-first >= maxModuleMappings {
		return false
	}
	return !slices.ContainsFunc(s.dump.Mappings[first:last+1], func(mapping core.Mapping) bool {
		_, isStray := s.stray.At(mapping.Start)
		return mapping.IsExecutable() && !isStray
	})
}

func isConstantCode(load elf.ProgHeader) bool { return load.Flags&(elf.PF_X|elf.PF_W) == elf.PF_X }

// filesFrom returns the mappings that hold addr, or lie above it.
func filesFrom(files []core.FileMapping, addr uint64) []core.FileMapping {
	return files[sort.Search(len(files), func(i int) bool { return files[i].End > addr }):]
}

// fileAt returns the mapping that holds addr. It is empty if there is none.
func fileAt(files []core.FileMapping, addr uint64) core.FileMapping {
	if rest := filesFrom(files, addr); len(rest) > 0 && rest[0].Start <= addr {
		return rest[0]
	}
	return core.FileMapping{}
}

// removePartsOf drops the modules that were made of m's copies, and of what is left of its file.
func (s *Set) removePartsOf(m *Module) {
	first := sort.Search(len(s.All), func(i int) bool { return s.All[i].End > m.Start })
	count := sort.Search(len(s.All)-first, func(i int) bool { return s.All[first+i].Start >= m.End })
	kept := slices.DeleteFunc(slices.Clone(s.All[first:][:count]), func(other *Module) bool {
		holdsCopy := slices.ContainsFunc(m.copies, func(c codeCopy) bool { return c.start < other.End && other.Start < c.end })
		return !other.IsMain && (holdsCopy || other.Path == m.Path)
	})
	s.All = slices.Replace(s.All, first, first+count, kept...)
}
