package module

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	securejoin "github.com/cyphar/filepath-securejoin"

	"corestack/internal/arch"
	"corestack/internal/format/object"
	"corestack/internal/report"
)

const (
	systemDebugDir = "/usr/lib/debug"
	// maxVDSOSize is far above any kernel's few pages.
	maxVDSOSize = 1 << 20
)

// libraryDirs are tried in a sysroot that is laid out unlike the target, as a cross toolchain's is.
var libraryDirs = []string{"/lib", "/lib64", "/lib32", "/usr/lib", "/usr/lib64", "/usr/lib32"}

func (m *Module) resolve() {
	m.match = report.Missing
	m.readHead()
	switch {
	case m.isVDSO:
		m.readVDSO()
	case m.IsMain && m.set.exe != nil:
		if err := m.accept(m.set.exe); err != nil {
			m.match, m.rejected = report.Mismatch, rejection(m.set.exe.Path, err)
		}
	default:
		var differs bool
		if m.rejected, differs = m.set.firstAccepted(m.candidates(), m.accept); differs && m.file == nil {
			m.match = report.Mismatch
		}
	}
	if m.file == nil && m.head != nil {
		m.readFromDump()
	}
}

// readFromDump makes do without a file, if the dump holds the code. The file is still wanted,
// unless the system dumps code and symbols for that purpose and nothing was offered in its place.
func (m *Module) readFromDump() {
	match := m.match
	if file, err := object.Loaded(m.set.dump.Memory, m.Start, m.head); err != nil || m.accept(file) != nil {
		return
	}
	if m.match, m.inDump = match, true; match == report.Missing && len(m.set.dump.SymbolTables) > 0 {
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

// firstAccepted offers files to accept until it takes one. Otherwise it says
// why the most telling one was rejected, and whether that was another build.
func (s *Set) firstAccepted(where places, accept func(*object.File) error) (rejected string, differs bool) {
	for path := range where.paths {
		file, err := object.Open(path)
		opened := err == nil
		if opened {
			if err = accept(file); err == nil {
				s.opened = append(s.opened, file)
				return "", false
			}
			file.Close()
		}
		switch {
		case differs, errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, errNothingNew):
		case opened && !errors.Is(err, errOtherCPU) && !errors.Is(err, errDebugOnly):
			rejected, differs = rejection(path, err), true
		case rejected == "":
			rejected = rejection(path, err)
		}
	}
	return rejected, differs
}

func rejection(path string, reason error) string {
	return fmt.Sprintf("%s was rejected: %v", path, reason)
}

// places are lists of paths, best first. Each is drawn up only if those before it fail.
type places []func() []string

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
	expected := func() []string {
		var paths []string
		for _, root := range s.roots {
			paths = append(paths, inside(root, m.Path))
			for _, dir := range libraryDirs {
				if root != hostRoot {
					paths = append(paths, inside(root, path.Join(dir, m.Name)))
				}
			}
		}
		return append(paths, filepath.Join(s.options.DumpDir, m.Name))
	}
	// Without a build ID the first fit wins, so what the user named comes first.
	// With one any match is as good, and searching a tree is the slow way.
	if m.buildID == "" {
		return places{s.search.named(m.Name), expected}
	}
	return places{expected, s.search.named(m.Name), s.search.withBuildID(m.buildID)}
}

// hostRoot stands for this machine's own files.
const hostRoot = ""

func (s *Set) findRoots() []string {
	switch {
	case s.options.Sysroot != "":
		return []string{s.options.Sysroot}
	case s.dump.OS != arch.Linux:
		// Without build IDs, a file of this system would pass too easily for one of another.
		if string(s.dump.OS) == strings.Replace(runtime.GOOS, "illumos", "solaris", 1) {
			return []string{hostRoot}
		}
		return nil
	}
	foreign := slices.DeleteFunc(append([]string{os.Getenv("QEMU_LD_PREFIX")}, s.dump.Port().Roots...), func(dir string) bool {
		_, err := os.Stat(dir)
		return err != nil
	})
	// qemu-user lists no files, and itself prefers its prefix.
	if len(s.dump.Files) == 0 {
		return append(foreign, hostRoot)
	}
	return append([]string{hostRoot}, foreign...)
}

// inside returns where a path of the target is on this machine.
func inside(root, recorded string) string {
	if root == hostRoot {
		return filepath.FromSlash(recorded)
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return ""
	}
	// Links are resolved inside the root. After an error the path is empty, and names no file.
	joined, _ := securejoin.SecureJoin(root, filepath.FromSlash(recorded))
	return joined
}

// debugCandidates returns the places of gdb's conventions, then those under --search.
func (m *Module) debugCandidates() places {
	s, id := m.set, string(m.file.BuildID)
	name := m.Name + ".debug"
	if link, _, linked := m.file.DebugLink(); linked {
		name = path.Base(link)
	}
	var inDebugDir []string
	if len(id) > 2 {
		inDebugDir = append(inDebugDir, path.Join(".build-id", id[:2], id[2:]+".debug"))
	}
	inDebugDir = append(inDebugDir, path.Join(path.Dir(path.Join("/", m.Path)), name), name)

	var paths []string
	for _, relative := range inDebugDir {
		for _, dir := range s.options.DebugDirs {
			paths = append(paths, filepath.Join(dir, relative))
		}
		paths = append(paths, inside(s.options.Sysroot, path.Join(systemDebugDir, relative)))
	}
	if beside := filepath.Dir(m.file.Path); !m.inDump {
		paths = append(paths, filepath.Join(beside, name), filepath.Join(beside, ".debug", name), filepath.Join(s.options.DumpDir, name))
	}
	where := places{func() []string { return paths }, s.search.named(name)}
	if id != "" {
		where = append(where, s.search.withBuildID(m.file.BuildID))
	}
	return where
}

// checkDirectories warns of a mistyped flag, which would otherwise look like a missing file.
func (s *Set) checkDirectories() {
	check := func(flag string, dirs ...string) {
		for _, dir := range dirs {
			if info, err := os.Stat(dir); dir != "" && (err != nil || !info.IsDir()) {
				s.Warnings = append(s.Warnings, report.BadDirectory.Warn("%s %s is not a directory; check the path", flag, dir))
			}
		}
	}
	check("--sysroot", s.options.Sysroot)
	check("--search", s.options.Search...)
	check("--debug-dir", s.options.DebugDirs...)
}
