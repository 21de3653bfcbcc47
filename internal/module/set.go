package module

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"

	"corestack/internal/core"
	"corestack/internal/format/object"
	"corestack/internal/report"
)

// Options say where files are.
type Options struct {
	// Exe is the main program; no other file is tried for it.
	Exe string
	// Sysroot is the target's root. With it, recorded paths never lead to the host's files.
	Sysroot   string
	Search    []string
	DebugDirs []string
	// DumpDir is the directory that holds the dump.
	DumpDir string
}

// Set is the modules of one dump. It is not safe for concurrent use.
type Set struct {
	// All are sorted by address.
	All []*Module
	// Main is nil if the dump does not say where the program lies.
	Main *Module
	// Warnings concern the set as a whole.
	Warnings []report.Warning

	dump    *core.Dump
	options Options
	exe     *object.File
	// entry is the program's entry point, or 0 if that is not known.
	entry uint64
	// roots are where the target's root may be, best first.
	roots  []string
	search searchTree
	opened []*object.File
}

// NewSet lists a dump's modules. It fails only if Options.Exe is unusable.
func NewSet(dump *core.Dump, options Options) (*Set, error) {
	s := &Set{dump: dump, options: options, entry: dump.Process.Entry, search: searchTree{roots: options.Search}}
	if options.Exe != "" {
		var err error
		if s.exe, err = object.Open(options.Exe); err != nil {
			return nil, report.Unreadable.Fail("the executable %s cannot be used: %v; name the program that crashed, or leave it out", options.Exe, err)
		}
		s.opened = append(s.opened, s.exe)
		// A core can be cut before it states the entry point.
		if s.entry == 0 && s.exe.Type == elf.ET_EXEC {
			s.entry = s.exe.Entry
		}
	}
	s.checkDirectories()
	s.roots = s.findRoots()
	s.groupFiles()
	s.addVDSO()
	if s.Main = s.At(s.entry); s.Main != nil {
		s.Main.IsMain = true
	} else {
		s.addUnlisted()
	}
	return s, nil
}

// Close releases the files.
func (s *Set) Close() {
	for _, file := range s.opened {
		file.Close()
	}
}

// At returns the module that holds addr, or nil.
func (s *Set) At(addr uint64) *Module {
	i := sort.Search(len(s.All), func(i int) bool { return s.All[i].Start > addr }) - 1
	if i < 0 || addr >= s.All[i].End {
		return nil
	}
	// Other memory can lie in the gaps between a module's segments.
	m := s.All[i]
	if !slices.ContainsFunc(m.mappings, func(f core.FileMapping) bool { return addr >= f.Start && addr < f.End }) {
		return nil
	}
	return m
}

// groupFiles makes a module of each run of mappings of one file that has code.
// A segment need not have an offset of its own: lld packs several into one page.
func (s *Set) groupFiles() {
	files := s.dump.Files
	for len(files) > 0 {
		count, hasCode, pastStart := 0, false, false
		for _, file := range files {
			if file.Path != files[0].Path || hasCode && pastStart && file.Offset == 0 {
				break
			}
			// gcore lists no segment for code that it did not dump.
			mapping, listed := s.dump.Mappings.At(file.Start)
			hasCode = hasCode || !listed || mapping.Permissions&elf.PF_X != 0 || s.dump.OffsetsUnknown && s.hasCode(file)
			pastStart = pastStart || file.Offset > 0 && mapping.Permissions != 0
			count++
		}
		if hasCode {
			s.All = append(s.All, newModule(s, files[:count]))
		}
		files = files[count:]
	}
}

func (s *Set) hasCode(file core.FileMapping) bool {
	first, _ := s.dump.Mappings.Index(file.Start)
	last, _ := s.dump.Mappings.Index(file.End - 1)
	return slices.ContainsFunc(s.dump.Mappings[first:max(first, last+1)], func(m core.Mapping) bool { return m.Permissions&elf.PF_X != 0 })
}

func (s *Set) insert(m *Module) {
	i, _ := slices.BinarySearchFunc(s.All, m.Start, func(other *Module, start uint64) int { return cmp.Compare(other.Start, start) })
	s.All = slices.Insert(s.All, i, m)
}

func (s *Set) addVDSO() {
	start := s.dump.Process.VDSO
	if mapping, ok := s.dump.Mappings.At(start); ok && start != 0 {
		m := newModule(s, []core.FileMapping{{Start: start, End: mapping.End}})
		m.Name, m.isVDSO = "[vdso]", true
		s.insert(m)
	}
}
