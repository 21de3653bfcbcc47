package module

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"corestack/internal/disk"
)

// Origin is where a module's file came from. That decides which files the source paths in it may lead to.
type Origin int

// The values of Origin.
const (
	// OwnBuild is a file that the user named, or one that was found on this machine with no sysroot.
	OwnBuild Origin = iota
	// InSysroot is a file of the target's.
	InSysroot
	// OutsideSysroot is one that was found elsewhere, although there is a sysroot.
	OutsideSysroot
	// InPackage and FromServer were built on some other machine, as a rule.
	InPackage
	FromServer
	// FromStranger is a file in a bundle, or in the dump itself. Anyone may have chosen the paths in it.
	FromStranger
)

// Origin returns that of the module's file, or of its debug file where that calls for more care.
func (m *Module) Origin() Origin {
	s := m.set
	file := m.File()
	if file == nil || m.inDump {
		return FromStranger
	}
	paths := []string{file.Path}
	if m.debug != nil {
		paths = append(paths, m.debug.Path)
	}
	switch {
	case slices.ContainsFunc(paths, s.carries):
		return FromStranger
	case s.options.Sysroot.Holds(file.Path):
		return InSysroot
	case slices.ContainsFunc(paths, s.servers.Gave):
		return FromServer
	case slices.ContainsFunc(paths, func(path string) bool { return s.packaged(path) != nil }):
		return InPackage
	case s.options.Sysroot != disk.Host && m != s.named:
		return OutsideSysroot
	}
	return OwnBuild
}

// IsOlderThan reports whether the module's file is known to have been built before a time.
func (m *Module) IsOlderThan(changed time.Time) bool {
	built := m.modified()
	if m.set.packaged(m.file.Path) != nil {
		changed = changed.Truncate(time.Second) // a package keeps whole seconds
	}
	return !built.IsZero() && changed.After(built)
}

// FetchSource returns the path of a source file in debuginfod's cache. asked is false if no server is set, or there is no build ID to ask by.
func (m *Module) FetchSource(recorded string) (cached string, asked bool) {
	id := m.File().BuildID
	if m.set.servers == nil || id == "" {
		return "", false
	}
	return m.set.servers.FindSource(id, recorded), true
}

// SourceMatch is a file under --search whose path ends as a source's does.
type SourceMatch struct {
	Path string
	// Shared counts the last parts of the two paths that are the same.
	Shared int
	// IsAtRoot says that those parts lead to it from a directory that --search names.
	IsAtRoot bool
}

// SearchSources returns the files under --search that end in file, which the compiler read from directory.
func (s *Set) SearchSources(directory, file string) (matches []SourceMatch) {
	recorded := pathParts(path.Join(directory, file))
	needed := min(len(pathParts(file)), len(recorded))
	for candidate := range s.search.named(path.Base(file)) {
		absolute, _ := filepath.Abs(candidate) // after a failure, nothing is shared
		shared := sharedEnd(pathParts(filepath.ToSlash(absolute)), recorded)
		if shared < needed {
			continue
		}
		end := filepath.Join(recorded[len(recorded)-needed:]...)
		isAtRoot := slices.ContainsFunc(s.options.Search, func(root string) bool { return filepath.Join(root, end) == candidate })
		matches = append(matches, SourceMatch{Path: candidate, Shared: shared, IsAtRoot: isAtRoot})
	}
	return matches
}

// pathParts leaves out the steps up that a relative path starts with.
func pathParts(name string) []string { return strings.Split(path.Clean("/" + name)[1:], "/") }

func sharedEnd(a, b []string) (count int) {
	for count < min(len(a), len(b)) && a[len(a)-1-count] == b[len(b)-1-count] {
		count++
	}
	return count
}
