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
	"corestack/internal/module/packages"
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
	// Packages say how those under Search are unpacked.
	Packages packages.Options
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
	// exe is the file that the user named, and named its module: the program, or the loader that it was started through.
	exe   *object.File
	named *Module
	// entry is the program's entry point, and loader the start of the dynamic linker. Each is 0 if it is not known.
	entry, loader uint64
	// stray is the code that may be a copy of some file's.
	stray core.Mappings
	// archives has the files that were found for each recorded path that may be an archive's.
	archives map[string][]string
	// roots are where the target's root may be, best first.
	roots             []disk.Root
	search, debugTree *searchTree
	cache             *Cache
	servers           *debuginfod.Finder
	companions        map[string]*object.File
	// packages is nil until a file is looked for in them.
	packages *packages.Finder
	// isFrugal keeps to the likely packages. StopFetching sets it.
	isFrugal bool
	// keepsDebugInfo is set by KeepDebugInfo.
	keepsDebugInfo bool
	// opened are all the files to release, and taken the companions that served.
	opened, taken []*object.File
}

// NewSet lists a dump's modules. It fails only if Options.Exe is unusable.
func NewSet(dump *core.Dump, options Options) (*Set, error) {
	s := newSet(dump, options)
	if named := slices.Collect(s.carried(bundle.Named, "")); options.Exe == "" && len(named) > 0 {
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
	s.addListed()
	s.addVDSO()
	s.stray = s.strayCode()
	s.reclaimListed()
	if main := s.findProgram(); main != nil {
		s.setMain(main)
		s.reclaimLinked()
	} else {
		s.addUnlisted()
	}
	s.linkAliases()
	return s, nil
}

func newSet(dump *core.Dump, options Options) *Set {
	s := &Set{
		dump: dump, options: options, entry: dump.Process.Entry, loader: dump.Process.Loader,
		companions: map[string]*object.File{}, archives: map[string][]string{},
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
	warnings := slices.Concat(s.warnings, s.servers.Warnings())
	if s.packages != nil {
		warnings = append(warnings, s.packages.Warnings()...)
	}
	return warnings
}

// StopFetching keeps to this machine's files from now on, and to the likely packages. The other dumps of a batch go on fetching.
func (s *Set) StopFetching() {
	s.servers.Stop()
	s.isFrugal = true
}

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
	m := s.covering(addr)
	if m != nil && m.copies != nil && m.disowns(addr) {
		return nil
	}
	return m
}

// covering is At by the addresses alone. It looks for no file, and so serves before the program is known.
func (s *Set) covering(addr uint64) *Module {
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

func (s *Set) words() *memory.Words {
	return &memory.Words{Layout: s.dump.Arch.Layout, Reader: s.dump.Memory}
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
