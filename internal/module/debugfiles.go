package module

import (
	"errors"
	"iter"
	"path"
	"path/filepath"

	"corestack/internal/core/bundle"
	"corestack/internal/format/debuginfo"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/module/debuginfod"
)

const systemDebugDir = "/usr/lib/debug"

// debugFile returns the separate debug file, or nil.
func (m *Module) debugFile() *object.File {
	if !m.debugResolved && m.File() != nil {
		m.debugResolved = true
		if !debuginfo.Present(m.file) || !m.file.HasSymbolTable() {
			m.debugRejected = m.firstAccepted(m.debugCandidates(), m.acceptDebug).reason
		}
	}
	return m.debug
}

// DWARF returns the file that holds the module's debug information, or nil.
func (m *Module) DWARF() *object.File {
	if file := m.File(); file == nil || debuginfo.Present(file) {
		return file
	}
	if debug := m.debugFile(); debug != nil && debuginfo.Present(debug) {
		return debug
	}
	return nil
}

// inDebugDirs returns the places for these paths under each directory of debug files.
func (s *Set) inDebugDirs(relatives ...string) (paths []string) {
	for _, relative := range relatives {
		for _, dir := range s.options.DebugDirs {
			paths = append(paths, s.beside(dir, relative))
		}
		paths = append(paths, s.options.Sysroot.Find(path.Join(systemDebugDir, relative)))
	}
	return paths
}

// byBuildID returns the quick places for a debug file, and then the slow ones. mayFit serves where there is no build ID.
func (s *Set) byBuildID(id elfraw.BuildID, name string, others []string, packaged iter.Seq[string], mayFit func(*outline) bool) places {
	if len(id) <= 2 {
		return places{listed(others), s.likelyNamed(s.search, name, mayFit), s.likelyNamed(s.debugTree, name, mayFit), packaged}
	}
	conventional := s.inDebugDirs(path.Join(".build-id", string(id[:2]), string(id[2:])+".debug"))
	return places{
		listed(conventional), listed(others), s.search.fewNamed(name), s.search.withBuildID(id),
		s.debugTree.withBuildID(id), packaged, s.onServers(id, debuginfod.DebugInfo),
	}
}

// debugCandidates follows gdb's conventions first.
func (m *Module) debugCandidates() places {
	s, name := m.set, m.Name+".debug"
	if link, _, linked := m.file.DebugLink(); linked {
		name = path.Base(link)
	}
	paths := s.inDebugDirs(path.Join(path.Dir(path.Join("/", m.Path)), name), name)
	isPackaged := s.packaged(m.file.Path) != nil
	if home := filepath.Dir(m.file.Path); !m.inDump && !isPackaged {
		paths = append(paths, s.beside(home, name), s.beside(home, ".debug/"+name))
	}
	paths = append(paths, s.beside(s.options.DumpDir, name))
	if m == s.named && m.inDump {
		paths = append(paths, s.options.Exe) // which may be only the debug file
	}
	names := []string{name}
	if !isPackaged && !m.inDump {
		names = append(names, m.Name) // a package may hold the same file before it was stripped
	}
	packaged := m.debugFilesInPackages(m.file.BuildID, names...)
	return append(places{s.carried(bundle.Debug, m.key())}, s.byBuildID(m.file.BuildID, name, paths, packaged, m.mayBeDebugFile)...)
}

// acceptDebug makes file the module's debug file, if it belongs to the accepted file.
func (m *Module) acceptDebug(file *object.File) error {
	_, crc, linked := m.file.DebugLink()
	haveIDs := m.file.BuildID != "" && (file.BuildID != "" || !linked)
	switch {
	case !m.set.dump.Arch.Runs(file.Machine, file.Layout):
		return errOtherCPU
	case haveIDs && file.BuildID != m.file.BuildID:
		return differentBuild(file, m.file.BuildID)
	case !haveIDs && !linked:
		return errors.New("there is no build ID or .gnu_debuglink to check it by")
	case !haveIDs && file.CRC() != crc:
		return errors.New("its checksum is not the one in .gnu_debuglink")
	case !addsTo(m.file, file):
		return errNothingNew
	}
	m.debug = file
	return nil
}

// errNothingNew passes over another copy of the stripped file.
var errNothingNew = errors.New("it has no debug information")

func addsTo(file, debug *object.File) bool {
	for _, name := range []string{".debug_info", ".debug_frame", ".symtab"} {
		if debug.Section(name).Size > 0 && file.Section(name).Size == 0 {
			return true
		}
	}
	return false
}
