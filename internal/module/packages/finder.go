package packages

import (
	"cmp"
	"debug/elf"
	"iter"
	"runtime"
	"slices"
	"sync"

	"corestack/internal/format/elfraw"
	"corestack/internal/report"
)

const (
	// maxChecked bounds the packages that are checked for being whole before any is needed, since --search may name a mirror.
	maxChecked = 1000
	// maxRenamedSize bounds the packages, as they are stored, that are unpacked in case the program is in one under another name.
	maxRenamedSize = 16 << 20
)

// Finder asks a Store for the files of one dump. It is not safe for concurrent use.
type Finder struct {
	machines []elf.Machine
	// all are the store's packages, less those that are named for another CPU.
	all []*Package
	// opened are those whose contents this dump has looked at.
	opened []*Package
	// debugPackages are those that state build IDs, among the ones whose index it has looked at.
	debugPackages []*Package
	indexed       map[*Package]bool
	// offered has the files that have been given out, by their paths.
	offered map[string]*File

	warned   map[*Package]bool
	warnings []report.Warning
}

// NewFinder returns a Finder for a dump whose files are for these machines. With none, it takes packages for any.
func (s *Store) NewFinder(machines []elf.Machine) *Finder {
	f := &Finder{machines: machines, indexed: map[*Package]bool{}, offered: map[string]*File{}, warned: map[*Package]bool{}}
	f.all = f.namedForCPU(s.packages)
	checked := f.all[:min(len(f.all), maxChecked)]
	inParallel(checked, func(p *Package) { p.check() })
	for _, p := range checked {
		f.note(p, p.check().err)
	}
	return f
}

func (f *Finder) namedForCPU(packages []*Package) []*Package {
	return slices.DeleteFunc(slices.Clone(packages), func(p *Package) bool {
		return f.machines != nil && architectureIn(p.fileName).Excludes(f.machines)
	})
}

func inParallel(packages []*Package, work func(*Package)) {
	workers := min(runtime.GOMAXPROCS(0), len(packages))
	var group sync.WaitGroup
	for first := range workers {
		group.Go(func() {
			for i := first; i < len(packages); i += workers {
				work(packages[i])
			}
		})
	}
	group.Wait()
}

// Find yields the paths of the files that may be the one, best first. It unpacks a package only when those before it have failed.
func (f *Finder) Find(q Query) iter.Seq[string] {
	return func(yield func(string) bool) {
		s := search{Finder: f, query: q, yield: yield, seen: map[string]bool{}, visited: map[*Package]bool{}}
		// A debug file's companions are in its own package as a rule, and what is unpacked costs nothing to look at.
		for _, p := range slices.Clone(f.opened) {
			if !s.offerFiles(p) {
				return
			}
		}
		s.among(f.all)
	}
}

// File returns the one at a path that Find has given, or nil.
func (f *Finder) File(path string) *File { return f.offered[path] }

// Warnings has one for each package that this dump could not read in full.
func (f *Finder) Warnings() []report.Warning { return f.warnings }

// Owner returns the package that holds the code with this build ID, as a debug package that has been looked at implies; or nil.
func (f *Finder) Owner(id elfraw.BuildID) *report.Package {
	for _, p := range f.debugPackages {
		index := p.index()
		if name, isImplied := ownerName(index.Name); isImplied && slices.Contains(index.DebugIDs, id) {
			return &report.Package{Name: name, Version: index.Version}
		}
	}
	return nil
}

func (f *Finder) note(p *Package, err error) {
	if err != nil && !f.warned[p] {
		f.warned[p] = true
		f.warnings = append(f.warnings, p.warning(err))
	}
}

// search is one run of Find. Its methods report whether to go on.
type search struct {
	*Finder
	query   Query
	yield   func(string) bool
	seen    map[string]bool
	visited map[*Package]bool
}

// among reads the indexes in rounds, and first those of the packages whose names promise most.
func (s *search) among(packages []*Package) bool {
	for _, isPromising := range []func(*Package) bool{s.query.isNamedAlike, s.query.isNamedForKind} {
		promising := s.ranked(slices.DeleteFunc(slices.Clone(packages), func(p *Package) bool { return !isPromising(p) }))
		if !s.isTie(promising) && !s.visitUpTo(namedAlike, promising) {
			return false
		}
	}
	all := s.ranked(packages)
	return s.visitUpTo(s.lastRank(all), all)
}

// isTie reports whether two versions have the file's name. A debug package's index may say which has its build ID, for less than unpacking one costs.
func (s *search) isTie(candidates []candidate) bool {
	if s.query.BuildID == "" || len(candidates) < 2 {
		return false
	}
	first, second := candidates[0], candidates[1]
	return first.rank == listsName && second.rank == listsName && first.order == second.order
}

type candidate struct {
	*Package
	rank rank
	// order breaks a tie between versions, or between packages that are named alike.
	order int
}

func (s *search) ranked(packages []*Package) (candidates []candidate) {
	inParallel(packages, func(p *Package) { p.index() })
	for _, p := range packages {
		if !s.indexed[p] && len(p.index().DebugIDs) > 0 {
			s.debugPackages = append(s.debugPackages, p)
		}
		s.indexed[p] = true
		s.note(p, cmp.Or(p.check().err, p.index().err))
	}
	if s.query.Package == nil && s.query.BuildID != "" {
		s.query.Package = s.Owner(s.query.BuildID)
	}
	for _, p := range packages {
		if s.machines == nil || !p.index().Architecture.Excludes(s.machines) {
			candidates = append(candidates, candidate{Package: p, rank: s.query.rank(p), order: s.query.order(p)})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.order, b.order)) })
	return candidates
}

// lastRank says how far down to go. Without its program a report says little, so that is worth a short search under any name.
func (s *search) lastRank(candidates []candidate) rank {
	var size int64
	for _, c := range candidates {
		if c.rank == renamedOnly {
			size += c.check().size
		}
	}
	if s.query.IsProgram && size <= maxRenamedSize {
		return renamedOnly
	}
	return unlisted
}

func (s *search) visitUpTo(last rank, candidates []candidate) bool {
	for _, c := range candidates {
		isUnlikely := c.rank > last || s.query.IsFrugal && c.rank >= unlisted && !c.isArchive()
		isAskedFor := c.isNamed && c.rank != cannotHold && last >= unlisted
		if s.visited[c.Package] || isUnlikely && !isAskedFor {
			continue
		}
		s.visited[c.Package] = true
		if !s.offerFiles(c.Package) || !s.among(s.namedForCPU(c.unpack().inner)) {
			return false
		}
	}
	return true
}

func (s *search) offerFiles(p *Package) bool {
	contents := p.unpack()
	s.note(p, contents.err)
	if !slices.Contains(s.opened, p) {
		s.opened = append(s.opened, p)
	}
	for _, file := range s.query.filesIn(contents) {
		if s.seen[file.Path] {
			continue
		}
		s.seen[file.Path] = true
		s.offered[file.Path] = file
		if !s.yield(file.Path) {
			return false
		}
	}
	return true
}
