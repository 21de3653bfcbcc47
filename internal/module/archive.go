package module

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"corestack/internal/core"
	"corestack/internal/core/bundle"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/module/debuginfod"
)

// A member is a library that was mapped from inside an archive, as Android maps one from an APK. The dump records only
// the archive's path. The kind of archive does not matter, since a member's first mapping starts with its ELF header.

const (
	// maxArchives bounds the recorded paths that are looked for as archives, and maxArchiveCopies the files that are tried for each.
	maxArchives      = 256
	maxArchiveCopies = 16
	// maxMemberMappings is far more than a library has.
	maxMemberMappings = 256
)

// addMembers makes a module of each member in a run, and of any other code there.
func (s *Set) addMembers(mappings run) {
	for at := 0; at < len(mappings); {
		member := s.memberAt(mappings[at:])
		if member == nil {
			at++
			continue
		}
		s.addIfCode(mappings[:at])
		s.All = append(s.All, member)
		mappings = mappings[at+len(member.mappings):]
		at = 0
	}
	s.addIfCode(mappings)
}

func (s *Set) addIfCode(mappings run) {
	if slices.ContainsFunc(mappings, s.isCode) {
		s.All = append(s.All, newModule(s, mappings))
	}
}

// memberAt returns the member that starts with the first of these mappings, or nil. Only its headers say
// where a member ends, and the kernel seldom dumps them. So its file is looked for at once.
func (s *Set) memberAt(mappings run) *Module {
	first := mappings[0]
	if first.Offset == 0 {
		return nil
	}
	m := newModule(s, mappings[:min(len(mappings), maxMemberMappings)])
	m.offset = first.Offset
	m.Name += m.memberSuffix()
	file := m.File()
	if file == nil {
		return nil
	}
	_, end := elfraw.Span(file.Progs)
	if past := slices.IndexFunc(m.mappings, func(f core.FileMapping) bool { return f.Start >= end+m.bias }); past > 0 {
		m.mappings = m.mappings[:past]
	}
	m.End = m.mappings[len(m.mappings)-1].End
	if soname := file.Soname(); soname != "" {
		m.Name = path.Base(soname)
	}
	return m
}

// memberSuffix tells a member from its archive, in a path or a name. It is empty for any other module.
func (m *Module) memberSuffix() string {
	if m.offset == 0 {
		return ""
	}
	return fmt.Sprintf("@%#x", m.offset)
}

// key is what a bundle knows the module by.
func (m *Module) key() string { return m.Path + m.memberSuffix() }

// memberCandidates returns where a member's file may be.
func (m *Module) memberCandidates() places {
	inArchives := func() (paths []string) {
		for _, archive := range m.archives() {
			paths = append(paths, archive+m.memberSuffix())
		}
		return paths
	}
	return places{m.set.carried(bundle.Code, m.key()), lazily(inArchives), m.byContents(), m.set.onServers(m.buildID, debuginfod.Executable)}
}

// archives returns the files that may be the module's archive.
func (m *Module) archives() []string {
	s := m.set
	found, known := s.archives[m.Path]
	if known || len(s.archives) == maxArchives {
		return found
	}
	for candidate := range (places{s.search.named(path.Base(m.Path)), lazily(m.expectedPaths)}).paths {
		if _, err := os.Stat(candidate); err == nil && len(found) < maxArchiveCopies && !slices.Contains(found, candidate) {
			found = append(found, candidate)
		}
	}
	s.archives[m.Path] = found
	return found
}

// open returns a candidate for the module's file, or for its debug file. The cache must release it.
func (m *Module) open(path string) (*object.File, error) {
	s := m.set
	archive := strings.TrimSuffix(path, m.memberSuffix())
	if archive != path && !s.carries(path) {
		return s.cache.acquire(path, func(string) (*object.File, error) { return object.OpenMember(archive, m.offset, path) })
	}
	file, err := s.open(path)
	if offset := m.mappings[0].Offset; offset != 0 && errors.Is(err, elfraw.ErrNotELF) {
		return nil, fmt.Errorf("it is not an ELF file, and holds none that fits the code at its offset %#x", offset)
	}
	return file, err
}

// placeMember asks more than is asked of another file, since no recorded path vouches for it: each segment must be in place.
func (m *Module) placeMember(file *object.File) (bias uint64, ok bool) {
	base, _ := elfraw.Span(file.Progs)
	bias = m.Start - base
	for _, load := range file.Loads {
		if load.Filesz > 0 && !m.maps(load, bias) {
			return 0, false
		}
	}
	return bias, len(file.Loads) > 0 && m.fitsAt(file, bias)
}
