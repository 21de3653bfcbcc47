package module

import (
	"path"
	"path/filepath"
	"slices"

	"corestack/internal/core/bundle"
	"corestack/internal/format/debuginfo"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
)

// DebugInfo returns the module's DWARF, able to find the files that it refers to; or nil.
func (m *Module) DebugInfo() *debuginfo.Data {
	if m.DWARF() == nil {
		return nil
	}
	// One that has met damage may no longer read what lies before that.
	if m.debugInfo != nil && !m.debugInfo.HasMetDamage() {
		return m.debugInfo
	}
	data := debuginfo.New(m.DWARF(), debuginfo.Companions{Supplementary: m.findSupplement, Split: m.findSplit})
	if m.set.keepsDebugInfo {
		m.debugInfo = data
	}
	return data
}

// KeepDebugInfo is for a caller with many rounds of questions. Compressed sections are then not inflated again for each, but can stay in memory.
func (s *Set) KeepDebugInfo() { s.keepsDebugInfo = true }

// offer is firstAccepted for a companion, whose rejection needs no reason. A file is opened once, however many units it holds.
func (s *Set) offer(where places, accept func(*object.File) bool) bool {
	for path := range append(places{s.carried(bundle.Companion, "")}, where...).paths {
		file, tried := s.companions[path]
		if !tried {
			if file, _ = s.open(path); file != nil {
				s.opened = append(s.opened, file)
			}
			s.companions[path] = file
		}
		if file != nil && accept(file) {
			if !slices.Contains(s.taken, file) {
				s.taken = append(s.taken, file)
			}
			return true
		}
	}
	return false
}

// nearby returns the places for a file that a module's DWARF names, if it was moved along with the others.
func (m *Module) nearby(name string) (paths []string) {
	for _, dir := range []string{filepath.Dir(m.DWARF().Path), filepath.Dir(m.file.Path), m.set.options.DumpDir} {
		paths = append(paths, m.set.beside(dir, name), m.set.beside(dir, path.Base(name)))
	}
	return append(paths, m.set.inDebugDirs(path.Base(name))...)
}

func (m *Module) findSupplement(recorded string, id elfraw.BuildID, accept func(*object.File) bool) bool {
	paths := append(m.nearby(recorded), m.set.inDebugDirs(path.Join(".dwz", path.Base(recorded)))...)
	// A relative path counts from the debug file itself, not from the link to it under .build-id.
	if target, err := filepath.EvalSymlinks(m.DWARF().Path); err == nil {
		paths = append(paths, m.set.beside(filepath.Dir(target), recorded))
	}
	paths = append(paths, m.set.options.Sysroot.Find(recorded))
	name := path.Base(recorded)
	anyFile := func(*outline) bool { return true }
	return m.set.offer(m.set.byBuildID(id, name, paths, m.debugFilesInPackages(id, name), anyFile), accept)
}

func (m *Module) findSplit(name, directory string, accept func(*object.File) bool) bool {
	s, recorded := m.set, name
	if !path.IsAbs(name) {
		recorded = path.Join(directory, name)
	}
	packages := m.nearby(m.Name + ".dwp")
	for _, file := range []*object.File{m.file, m.DWARF()} {
		packages = append(packages, s.beside(filepath.Dir(file.Path), filepath.Base(file.Path)+".dwp"))
	}
	return s.offer(places{
		listed(packages), listed(append(m.nearby(name), s.options.Sysroot.Find(recorded))),
		s.search.named(path.Base(name)), s.debugTree.named(path.Base(name)), s.search.withSuffix(".dwp"), s.debugTree.withSuffix(".dwp"),
		m.debugFilesInPackages("", path.Base(name), m.Name+".dwp", filepath.Base(m.file.Path)+".dwp"),
	}, accept)
}
