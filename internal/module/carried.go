package module

import (
	"iter"

	"corestack/internal/core/bundle"
	"corestack/internal/format/object"
)

// open returns the file at path, or the member of the bundle or of a package that goes by it. The cache must release it.
func (s *Set) open(path string) (*object.File, error) {
	if s.carries(path) {
		return s.cache.acquire(path, s.options.Bundle.OpenFile)
	}
	if held := s.packaged(path); held != nil {
		return s.cache.acquire(path, func(string) (*object.File, error) { return held.Open() })
	}
	return s.cache.acquire(path, object.Open)
}

// carries reports whether the file at path came in the dump's bundle.
func (s *Set) carries(path string) bool {
	return s.options.Bundle != nil && s.options.Bundle.Holds(path)
}

// carried lists what the bundle, if the dump is in one, has in this role for the module at a recorded path.
func (s *Set) carried(role bundle.Role, recorded string) iter.Seq[string] {
	return lazily(func() []string {
		if s.options.Bundle == nil {
			return nil
		}
		return s.options.Bundle.Paths(role, recorded)
	})
}

// Used lists the files that have been needed so far. Their data lasts until the set is closed.
func (s *Set) Used() (files []bundle.Source) {
	add := func(role bundle.Role, recorded string, file *object.File) {
		files = append(files, bundle.Source{File: bundle.File{Role: role, Module: recorded}, Path: file.Path, Origin: s.originOf(file), Data: file.Data})
	}
	if s.exe != nil {
		add(bundle.Named, "", s.exe)
	}
	for _, m := range s.All {
		if m.file != nil && !m.inDump {
			add(bundle.Code, m.key(), m.file)
		}
		if m.debug != nil {
			add(bundle.Debug, m.key(), m.debug)
		}
	}
	for _, file := range s.taken {
		add(bundle.Companion, "", file)
	}
	return files
}
