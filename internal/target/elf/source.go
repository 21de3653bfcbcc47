package elf

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"corestack/internal/disk"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/secret"
	"corestack/internal/target"
)

// addSource gives the crash the lines around the frame to blame.
func (a *analysis) addSource() (warnings []report.Warning) {
	if a.crash == nil || a.crash.Frame == nil {
		return nil
	}
	blamed := *a.crash.Frame
	stack := a.blamed.Stack
	frame := stack.Frames[blamed]
	lookup := a.FindSource(frame, stack.Call(blamed).Checksum, a.moduleOf(stack, blamed))
	a.crash.Source = lookup.Around(frame.Line)
	if a.options.Details.Explanations {
		a.crash.SourcesTried = lookup.Tried
	}
	return lookup.Warnings
}

// SourceLookup is the search for one source file.
type SourceLookup struct {
	// Tried has what became of each path.
	Tried    []report.Attempt
	Warnings []report.Warning

	core   *Core
	frame  *report.Frame
	module *module.Module
	// checksum is the file's MD5 sum, or empty. recorded is its path, which may be relative.
	checksum, recorded string
	// found is nil until a file is taken.
	found *sourceFile
}

type sourceFile struct {
	path    string
	text    []byte
	changed time.Time
	// isUnproved says that it has only the right name, and isFetched that a server has it for this build.
	isUnproved, isFetched bool
}

// FindSource looks for the source file of a frame in m, which may be nil. checksum is the file's MD5 sum, or empty.
func (c *Core) FindSource(frame *report.Frame, checksum string, m *module.Module) *SourceLookup {
	l := &SourceLookup{core: c, frame: frame, module: m, checksum: checksum, recorded: path.Join(frame.Directory, frame.File)}
	if !target.HasSource(frame) {
		return l
	}
	for _, step := range l.steps() {
		step()
		if l.found != nil {
			l.Warnings = nil
			break
		}
	}
	return l
}

// steps returns the ways to look for the file, in order.
func (l *SourceLookup) steps() []func() {
	switch {
	case l.frame.IsScript():
		return []func(){l.tryMaps, l.tryScriptPath, l.trySearch}
	case l.module == nil || l.module.File() == nil:
		return nil
	case l.module.Origin() == module.FromServer:
		return []func(){l.tryMaps, l.tryServers, l.tryRecordedPath, l.trySearch}
	}
	return []func(){l.tryMaps, l.tryRecordedPath, l.trySearch, l.tryServers}
}

// isStrangers reports whether the recorded path came in a bundle, or in a file that only the dump holds.
func (l *SourceLookup) isStrangers() bool {
	if l.frame.IsScript() {
		return l.core.options.Files.Bundle != nil
	}
	return l.module.Origin() == module.FromStranger
}

// isNewer reports whether a file was changed after it was compiled. A script was compiled by the process itself.
func (l *SourceLookup) isNewer(file *sourceFile) bool {
	if l.frame.IsScript() {
		written := l.core.Dump.Written
		return !written.IsZero() && file.changed.After(written)
	}
	return l.module.IsOlderThan(file.changed)
}

// Around returns the lines around one, with their secrets blanked unless those were asked for. It is nil if there is no such line.
func (l *SourceLookup) Around(line int) *report.Source {
	if l.found == nil {
		return nil
	}
	source := target.LinesAround(l.found.text, line)
	if source == nil {
		return nil
	}
	source.Path = l.found.path
	if isProved := l.checksum != "" || l.found.isFetched; !isProved {
		source.Newer = l.isNewer(l.found)
		source.Unproved = l.found.isUnproved
	}
	if !l.core.options.KeepSecrets {
		source.Lines = secret.BlankLiterals(source.Lines)
	}
	return source
}

// read returns nil, and notes why, unless the file at candidate can be the one that was compiled. It is called name.
func (l *SourceLookup) read(candidate, name string) *sourceFile {
	text, changed, err := target.ReadSource(candidate, name)
	switch {
	case err != nil:
	case l.checksum != "" && !hasChecksum(text, l.checksum):
		err = errors.New("its checksum is not the one in the debug information")
		l.Warnings = []report.Warning{report.ChangedSource.Warn(
			"%s is not the version that was compiled, so its lines are not shown; check out that version, or name it with --source-map", candidate)}
	case target.LinesAround(text, l.frame.Line) == nil:
		err = target.NoSuchLine(l.frame.Line)
	default:
		return &sourceFile{path: candidate, text: text, changed: changed}
	}
	l.note(candidate, err.Error())
	return nil
}

func (l *SourceLookup) readLocal(candidate string) *sourceFile {
	return l.read(candidate, path.Base(l.frame.File))
}

// take accepts a file, unless it is nil, and reports whether it did.
func (l *SourceLookup) take(file *sourceFile) bool {
	if file != nil {
		l.found = file
		l.note(file.path, "taken")
	}
	return file != nil
}

func (l *SourceLookup) note(candidate, outcome string) {
	attempt := report.Attempt{Path: candidate, Outcome: outcome}
	if candidate != "" && !slices.Contains(l.Tried, attempt) {
		l.Tried = append(l.Tried, attempt)
	}
}

func (l *SourceLookup) tryMaps() {
	for _, mapping := range l.core.options.SourceMaps {
		for _, name := range []string{l.recorded, l.frame.File} {
			rest, ok := mapping.Match(name)
			if !ok {
				continue
			}
			candidate := filepath.Join(mapping.New, rest)
			if l.isStrangers() && l.core.options.Files.Sysroot == disk.Host {
				candidate = disk.Root(cmp.Or(mapping.New, ".")).Find(rest) // which no link leads out of
			}
			if l.take(l.readLocal(candidate)) {
				return
			}
		}
	}
}

func (l *SourceLookup) tryRecordedPath() {
	sysroot, origin := l.core.options.Files.Sysroot, l.module.Origin()
	onHost := disk.Host.Find(l.recorded)
	isOwn := origin == module.OwnBuild && (sysroot == disk.Host || !isSystemPath(l.recorded))
	if isOwn && l.take(l.readLocal(onHost)) {
		return
	}
	if sysroot != disk.Host && l.take(l.readLocal(sysroot.Find(l.recorded))) {
		return
	}
	switch {
	case isOwn, origin == module.InSysroot:
	case origin == module.FromStranger:
		l.note(onHost, "not read, since the program came with the dump; --source-map allows it")
	default:
		l.tryHostForForeignBuild(onHost)
	}
}

// tryScriptPath reads a path that the dump itself records, and so only in the sysroot or in the dump's own folder.
func (l *SourceLookup) tryScriptPath() {
	files := &l.core.options.Files
	if files.Sysroot != disk.Host && l.take(l.readLocal(files.Sysroot.Find(l.recorded))) {
		return
	}
	dir, _ := filepath.Abs(files.DumpDir) // after a failure, nothing is in it
	rest, isInDir := target.SourceMap{Old: dir}.Match(l.recorded)
	isRoot := dir == filepath.Dir(dir)
	if l.isStrangers() || !isInDir || isRoot {
		l.note(l.recorded, "not read, since it does not lie in a core's own folder; --search or --source-map allows it")
		return
	}
	l.take(l.readLocal(disk.Root(dir).Find(rest)))
}

// tryHostForForeignBuild is for a program that may have been built on another machine, where the same path held another file.
func (l *SourceLookup) tryHostForForeignBuild(onHost string) {
	file := l.readLocal(onHost)
	if file == nil {
		return
	}
	file.isUnproved = !l.isWhereItWasBuilt()
	isOnlyPlace := l.core.options.Files.Sysroot == disk.Host && path.IsAbs(l.recorded)
	isLikely := (isOnlyPlace || !file.isUnproved) && !isSystemPath(l.recorded) && !l.module.IsOlderThan(file.changed)
	if l.checksum == "" && !isLikely {
		l.note(onHost, "not used, since nothing shows that the program was built from this machine's file; --source-map allows it")
		return
	}
	l.take(file)
}

// isWhereItWasBuilt reports whether the module's file still lies in the directory where the compiler ran, or in the source's.
func (l *SourceLookup) isWhereItWasBuilt() bool {
	dir := cmp.Or(l.frame.Directory, path.Dir(l.recorded))
	return path.IsAbs(dir) && dir != "/" && disk.Root(dir).Holds(l.module.File().Path)
}

// isSystemPath tells the headers and sources that each system has in its own version.
func isSystemPath(recorded string) bool {
	dirs := []string{"/usr/include/", "/usr/local/include/", "/usr/lib/", "/usr/src/debug/"}
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(recorded, dir) })
}

// trySearch takes the file whose path ends most like the recorded one. Where files that differ do so equally, it takes none.
func (l *SourceLookup) trySearch() {
	const maxRead = 64
	if l.isStrangers() && l.checksum == "" {
		return
	}
	directory, name := l.frame.Directory, l.frame.File
	// A script's path is whole, and nothing says where the project's tree starts in it.
	if l.frame.IsScript() {
		directory, name = path.Split(name)
	}
	matches := l.core.Modules.SearchSources(directory, name)
	slices.SortStableFunc(matches, compareMatches)
	var best *sourceFile
	for i, match := range matches {
		isSettled := best != nil && (l.checksum != "" || compareMatches(matches[i-1], match) != 0)
		if isSettled {
			break
		}
		if i == maxRead {
			l.note(match.Path, fmt.Sprintf("not read, since more than %d files have this name; choose one with --source-map", maxRead))
			return
		}
		// A name such as util.c says little of a file in some library's tree.
		isPrograms := !l.frame.IsScript() && l.module.IsMain
		if match.Shared == 1 && !match.IsAtRoot && !isPrograms && l.checksum == "" {
			l.note(match.Path, "not used, since only its base name is the recorded one; --source-map allows it")
			continue
		}
		file := l.readLocal(match.Path)
		if file != nil && best != nil && !bytes.Equal(file.text, best.text) {
			l.note(best.path, "not used, since "+file.path+" fits as well, and differs; choose one with --source-map")
			return
		}
		best = cmp.Or(best, file)
	}
	if l.take(best) {
		best.isUnproved = true
	}
}

// compareMatches puts the better first.
func compareMatches(a, b module.SourceMatch) int {
	switch {
	case a.Shared != b.Shared:
		return cmp.Compare(b.Shared, a.Shared)
	case a.IsAtRoot == b.IsAtRoot:
		return 0
	case a.IsAtRoot:
		return -1
	}
	return 1
}

func (l *SourceLookup) tryServers() {
	cached, asked := l.module.FetchSource(l.recorded)
	if !asked {
		return
	}
	if cached == "" {
		l.note(l.recorded, "no debuginfod server gave it")
		return
	}
	file := l.read(cached, filepath.Base(cached))
	if l.take(file) {
		file.isFetched = true
	}
}

// hasChecksum allows for a checkout that has changed the ends of the lines.
func hasChecksum(text []byte, checksum string) bool {
	unix := bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	windows := bytes.ReplaceAll(unix, []byte("\n"), []byte("\r\n"))
	return slices.ContainsFunc([][]byte{text, unix, windows}, func(form []byte) bool {
		sum := md5.Sum(form)
		return string(sum[:]) == checksum
	})
}
