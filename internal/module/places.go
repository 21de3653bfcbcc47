package module

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core/bundle"
	"corestack/internal/disk"
	"corestack/internal/format/elfraw"
	"corestack/internal/module/debuginfod"
	"corestack/internal/report"
)

// places are lists of paths, best first. Each is drawn up only if those before it fail.
type places []iter.Seq[string]

func listed(paths []string) iter.Seq[string] { return slices.Values(paths) }

func lazily(list func() []string) iter.Seq[string] {
	return func(yield func(string) bool) { slices.Values(list())(yield) }
}

func (p places) paths(yield func(string) bool) {
	for _, list := range p {
		for path := range list {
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
	if m.offset != 0 {
		return m.memberCandidates()
	}
	carried := s.carried(bundle.Code, m.key())
	// Without a build ID the first fit wins, so what the user named comes first.
	// With one any match is as good, and searching a tree is the slow way.
	expected, packaged := lazily(m.expectedPaths), s.inPackages(m.codeQuery)
	if m.buildID == "" {
		return places{carried, s.likelyNamed(s.search, m.Name, m.mayBeOwnFile), packaged, expected, m.byContents()}
	}
	return places{carried, expected, s.search.fewNamed(m.Name), m.byContents(), packaged, s.onServers(m.buildID, debuginfod.Executable)}
}

// byContents returns where the module's file may be under --search, by any name.
func (m *Module) byContents() iter.Seq[string] {
	if m.buildID == "" {
		return m.set.search.withHead(m.head)
	}
	return m.set.search.withBuildID(m.buildID)
}

func (s *Set) onServers(id elfraw.BuildID, kind debuginfod.Kind) iter.Seq[string] {
	return lazily(func() []string { return s.servers.Find(id, kind) })
}

// libraryDirs are tried in a sysroot that is laid out unlike the target, as a cross toolchain's is.
var libraryDirs = []string{"/lib", "/lib64", "/lib32", "/usr/lib", "/usr/lib64", "/usr/lib32"}

func (m *Module) expectedPaths() (paths []string) {
	const maxComponents = 32
	name := path.Base(m.Path)
	for _, root := range m.set.roots {
		if paths = append(paths, root.Find(m.Path)); root == disk.Host {
			continue
		}
		// A container's files can be recorded as its host sees them, under some prefix.
		for parts := strings.SplitN(strings.TrimPrefix(m.Path, "/"), "/", maxComponents); len(parts) > 2; parts = parts[1:] {
			paths = append(paths, root.Find(path.Join(parts[1:]...)))
		}
		for _, dir := range libraryDirs {
			paths = append(paths, root.Find(path.Join(dir, name)))
		}
	}
	paths = append(paths, m.set.beside(m.set.options.DumpDir, name))
	if m.IsMain && m.set.options.DumpName != "" {
		kept := KeptProgram(m.set.options.DumpName, name)
		paths = append(paths, m.set.beside(m.set.options.DumpDir, kept))
	}
	return paths
}

// KeptProgram returns where a copy of a core's program is looked for. Each core has its own, since two builds can have one name.
func KeptProgram(corePath, name string) string {
	return filepath.Join(corePath+"-program", name)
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
	for _, root := range s.options.Search {
		info, err := os.Stat(root)
		isUsable := err == nil && (info.IsDir() || info.Mode().IsRegular())
		if !isUsable && root != "" {
			s.warnings = append(s.warnings, report.BadDirectory.Warn("--search %s is not a directory or a package; check the path", root))
		}
	}
	check("--debug-dir", s.options.DebugDirs...)
}
