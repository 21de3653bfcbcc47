package module

import (
	"cmp"
	"debug/elf"
	"math"
	"path/filepath"
	"slices"
	"sort"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/core"
	"corestack/internal/core/bundle"
	"corestack/internal/disk"
	"corestack/internal/format/object"
	"corestack/internal/memory"
	"corestack/internal/module/debuginfod"
	"corestack/internal/report"
)

// Options say where files are.
type Options struct {
	// Exe is the main program; no other file is tried for it.
	Exe string
	// Sysroot is the target's root. With it, recorded paths never lead to the host's files.
	Sysroot   disk.Root
	Search    []string
	DebugDirs []string
	// DumpDir is the directory that holds the dump, and DumpName its name there.
	DumpDir, DumpName string
	// AllowMismatch uses a file of another build when the right one is not found.
	AllowMismatch bool
	// Bundle is the one that the dump came in, and Cache that of its batch. Either may be nil.
	Bundle *bundle.Reader
	Cache  *Cache
	// Explain keeps what became of each path that was tried.
	Explain bool
	// Progress shows downloads. It may be nil.
	Progress report.Progress
}

// Set is the modules of one dump. It is not safe for concurrent use.
type Set struct {
	// All are sorted by address.
	All []*Module
	// Main is nil if the dump does not say where the program lies.
	Main *Module

	dump     *core.Dump
	options  Options
	warnings []report.Warning
	// exe is the file that the user named, and named its module: the program, even if that was started through its loader.
	exe   *object.File
	named *Module
	// entry is the program's entry point, or 0 if that is not known.
	entry uint64
	// roots are where the target's root may be, best first.
	roots             []disk.Root
	search, debugTree *searchTree
	cache             *Cache
	servers           *debuginfod.Finder
	companions        map[string]*object.File
	// opened are all the files to release, and taken the companions that served.
	opened, taken []*object.File
}

// NewSet lists a dump's modules. It fails only if Options.Exe is unusable.
func NewSet(dump *core.Dump, options Options) (*Set, error) {
	s := newSet(dump, options)
	if named := s.carried(bundle.Named, "")(); options.Exe == "" && len(named) > 0 {
		s.options.Exe = named[0]
	}
	if s.options.Exe != "" {
		var err error
		if s.exe, err = s.open(s.options.Exe); err != nil {
			return nil, report.Unreadable.Fail("the executable %s cannot be used: %v; name the program that crashed, or leave it out", s.options.Exe, err)
		}
		s.opened = append(s.opened, s.exe)
		// A core can be cut before it states the entry point.
		if s.entry == 0 && s.exe.Type == elf.ET_EXEC {
			s.entry = s.exe.Entry
		}
	}
	s.groupFiles()
	s.addVDSO()
	if main := s.At(s.entry); main != nil {
		s.setMain(main)
	} else {
		s.addUnlisted()
	}
	return s, nil
}

func newSet(dump *core.Dump, options Options) *Set {
	s := &Set{
		dump: dump, options: options, entry: dump.Process.Entry, companions: map[string]*object.File{},
		cache: cmp.Or(options.Cache, &Cache{}),
	}
	s.servers = s.cache.debuginfodClient().NewFinder(options.Progress)
	s.search, s.debugTree = s.cache.search.at(options.Search), s.cache.debugTree.at(options.DebugDirs)
	s.checkDirectories()
	s.roots = s.findRoots()
	return s
}

// OfFile returns a set whose one module is file, at the addresses that it was linked for.
func OfFile(file *object.File, options Options) *Set {
	s := newSet(&core.Dump{OS: arch.Linux, Arch: all.Find(file.Machine, file.Layout), Memory: memory.Block{}}, options)
	path, _ := filepath.Abs(file.Path) // it only helps to find the debug file
	s.Main = newModule(s, []core.FileMapping{{End: math.MaxUint64, Path: filepath.ToSlash(path)}})
	s.Main.resolved, s.Main.file, s.Main.match, s.All = true, file, report.Verified, []*Module{s.Main}
	return s
}

func (s *Set) setMain(main *Module) {
	if s.Main, main.IsMain = main, true; s.exe == nil {
		return
	}
	if main.readHead(); s.exe.BuildID != main.buildID && s.exe.BuildID != "" && s.dump.Process.Loader == 0 {
		for _, m := range s.All {
			if m.readHead(); m.buildID == s.exe.BuildID {
				main = m
			}
		}
	}
	s.named = main
}

// Warnings concern the set as a whole.
func (s *Set) Warnings() []report.Warning {
	return slices.Concat(s.warnings, s.servers.Warnings())
}

// StopFetching keeps to this machine's files from now on. The other dumps of a batch go on fetching.
func (s *Set) StopFetching() { s.servers.Stop() }

// Close releases the files.
func (s *Set) Close() {
	for _, file := range s.opened {
		s.cache.release(file)
	}
	if s.options.Cache == nil {
		s.cache.Close()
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
