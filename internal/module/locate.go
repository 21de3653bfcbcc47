package module

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"corestack/internal/arch"
	"corestack/internal/core/bundle"
	"corestack/internal/disk"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/module/debuginfod"
	"corestack/internal/report"
)

// maxVDSOSize is far above any kernel's few pages.
const maxVDSOSize = 1 << 20

// libraryDirs are tried in a sysroot that is laid out unlike the target, as a cross toolchain's is.
var libraryDirs = []string{"/lib", "/lib64", "/lib32", "/usr/lib", "/usr/lib64", "/usr/lib32"}

func (m *Module) resolve() {
	m.match = report.Missing
	m.readHead()
	if m.isVDSO {
		m.readVDSO()
		return
	}
	rejected := m.firstAccepted(m.candidates(), m.accept)
	if m.file != nil {
		return
	}
	if m.rejected = rejected.reason; rejected.otherBuild != "" || m == m.set.named && !m.set.exe.DebugOnly() {
		m.match = report.Mismatch
	}
	if rejected.otherBuild != "" && m.set.options.AllowMismatch {
		m.firstAccepted(places{listed([]string{rejected.otherBuild})}, m.force)
	} else if m.head != nil {
		m.readFromDump()
	}
}

// readFromDump makes do with the headers, symbols, tables and code that the dump holds. The file is still
// wanted, unless the system dumps all that for the purpose and nothing was offered in its place.
func (m *Module) readFromDump() {
	file, err := object.Loaded(m.set.dump.Memory, m.Start, m.head)
	if err != nil || !m.set.dump.Arch.Runs(file.Machine, file.Layout) {
		return
	}
	base, _ := elfraw.Span(file.Progs)
	if m.file, m.bias, m.inDump = file, m.Start-base, true; m.match == report.Missing && len(m.set.dump.SymbolTables) > 0 && file.HasCode() {
		m.match = report.Verified
	}
}

// readVDSO takes the kernel's library from the dump, which holds all of it.
func (m *Module) readVDSO() {
	image := make([]byte, min(m.End-m.Start, maxVDSOSize))
	if m.set.dump.Memory.Read(image, m.Start) != nil {
		return
	}
	if file, err := object.Parse(image); err == nil && m.accept(file) == nil {
		m.match, m.inDump = report.Verified, true
	}
}

// rejection says why the most telling file was not taken. otherBuild is its path, if that is the reason.
type rejection struct{ reason, otherBuild string }

// firstAccepted offers files to accept until it takes one.
func (m *Module) firstAccepted(where places, accept func(*object.File) error) (rejected rejection) {
	for path := range where.paths {
		file, err := m.set.open(path)
		opened := err == nil
		if opened {
			if err = accept(file); err == nil {
				m.set.opened = append(m.set.opened, file)
				m.noteAttempt(path, "taken")
				return rejection{}
			}
			m.set.cache.release(file)
		}
		m.noteAttempt(path, err.Error())
		switch reason := fmt.Sprintf("%s was rejected: %v", path, err); {
		case rejected.otherBuild != "", errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, errNothingNew):
		case opened && !errors.Is(err, errOtherCPU) && !errors.Is(err, errDebugOnly):
			rejected = rejection{reason: reason, otherBuild: path}
		case rejected.reason == "":
			rejected.reason = reason
		}
	}
	return rejected
}

func (m *Module) noteAttempt(path, outcome string) {
	if attempt := (report.Attempt{Path: path, Outcome: outcome}); m.set.options.Explain && path != "" && !slices.Contains(m.tried, attempt) {
		m.tried = append(m.tried, attempt)
	}
}

// places are lists of paths, best first. Each is drawn up only if those before it fail.
type places []func() []string

func listed(paths []string) func() []string { return func() []string { return paths } }

func (p places) paths(yield func(string) bool) {
	for _, list := range p {
		for _, path := range list() {
			if !yield(path) {
				return
			}
		}
	}
}

// candidates returns where the module's file may be.
func (m *Module) candidates() places {
	s := m.set
	if m == s.named {
		return places{listed([]string{s.options.Exe})}
	}
	carried := s.carried(bundle.Code, m.Path)
	// Without a build ID the first fit wins, so what the user named comes first.
	// With one any match is as good, and searching a tree is the slow way.
	if m.buildID == "" {
		return places{carried, s.search.named(m.Name), m.expectedPaths, s.search.withHead(m.head)}
	}
	return places{
		carried, m.expectedPaths, s.search.fewNamed(m.Name), s.search.withBuildID(m.buildID),
		func() []string { return s.server.Find(m.buildID, debuginfod.Executable) },
	}
}

func (m *Module) expectedPaths() (paths []string) {
	const maxComponents = 32
	for _, root := range m.set.roots {
		if paths = append(paths, root.Find(m.Path)); root == disk.Host {
			continue
		}
		// A container's files can be recorded as its host sees them, under some prefix.
		for parts := strings.SplitN(strings.TrimPrefix(m.Path, "/"), "/", maxComponents); len(parts) > 2; parts = parts[1:] {
			paths = append(paths, root.Find(path.Join(parts[1:]...)))
		}
		for _, dir := range libraryDirs {
			paths = append(paths, root.Find(path.Join(dir, m.Name)))
		}
	}
	return append(paths, m.set.beside(m.set.options.DumpDir, m.Name))
}

func (s *Set) findRoots() (roots []disk.Root) {
	switch {
	case s.options.Sysroot != disk.Host:
		return []disk.Root{s.options.Sysroot}
	case s.dump.OS != arch.Linux:
		// Without build IDs, a file of this system would pass too easily for one of another.
		if string(s.dump.OS) == strings.Replace(runtime.GOOS, "illumos", "solaris", 1) {
			return []disk.Root{disk.Host}
		}
		return nil
	}
	for _, dir := range append([]string{os.Getenv("QEMU_LD_PREFIX")}, s.dump.Port().Roots...) {
		if _, err := os.Stat(dir); err == nil {
			roots = append(roots, disk.Root(dir))
		}
	}
	// qemu-user lists no files, and itself prefers its prefix.
	if len(s.dump.Files) == 0 {
		return append(roots, disk.Host)
	}
	return append([]disk.Root{disk.Host}, roots...)
}

// beside returns where a name from a dump or its files leads from a directory, if it stays within bounds.
func (s *Set) beside(dir, name string) string { return s.options.Sysroot.Beside(dir, name) }

// checkDirectories warns of a mistyped flag, which would otherwise look like a missing file.
func (s *Set) checkDirectories() {
	check := func(flag string, dirs ...string) {
		for _, dir := range dirs {
			if info, err := os.Stat(dir); dir != "" && (err != nil || !info.IsDir()) {
				s.warnings = append(s.warnings, report.BadDirectory.Warn("%s %s is not a directory; check the path", flag, dir))
			}
		}
	}
	check("--sysroot", string(s.options.Sysroot))
	check("--search", s.options.Search...)
	check("--debug-dir", s.options.DebugDirs...)
}
