package elf

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"os"
	"path"
	"path/filepath"
	"slices"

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
	m := a.moduleOf(stack, blamed)
	if m == nil || m.File() == nil {
		return nil
	}
	source, warnings := sourceAround(stack.Frames[blamed], stack.Call(blamed).Checksum, m, a.options.SourceMaps)
	if source != nil && !a.options.KeepSecrets {
		source.Lines = secret.BlankLiterals(source.Lines)
	}
	a.crash.Source = source
	return warnings
}

// sourceAround returns the lines around a frame's, or nil. m holds the frame, and has its file. checksum is the source's MD5 sum, or empty.
func sourceAround(frame *report.Frame, checksum string, m *module.Module, maps []target.SourceMap) (*report.Source, []report.Warning) {
	if !target.HasSource(frame) {
		return nil, nil
	}
	var warnings []report.Warning
	for _, candidate := range sourcePaths(frame, m, maps) {
		text, changed, err := target.ReadSource(candidate, path.Base(frame.File))
		if err != nil {
			continue
		}
		if checksum != "" && !hasChecksum(text, checksum) {
			warnings = []report.Warning{report.ChangedSource.Warn(
				"%s is not the version that was compiled, so its lines are not shown; check out that version, or name it with --source-map", candidate)}
			continue
		}
		if source := target.LinesAround(text, frame.Line); source != nil {
			built, err := os.Stat(m.File().Path)
			source.Path = candidate
			source.Newer = checksum == "" && err == nil && changed.After(built.ModTime())
			return source, nil
		}
	}
	return nil, warnings
}

func sourcePaths(frame *report.Frame, m *module.Module, maps []target.SourceMap) (paths []string) {
	recorded := path.Join(frame.Directory, frame.File)
	root, mayFollow := m.SourceRoot()
	for _, mapping := range maps {
		for _, name := range []string{recorded, frame.File} {
			rest, err := filepath.Rel(mapping.Old, name)
			if err != nil || !filepath.IsLocal(rest) {
				continue
			}
			if mayFollow {
				paths = append(paths, filepath.Join(mapping.New, rest))
			} else {
				paths = append(paths, disk.Root(cmp.Or(mapping.New, ".")).Find(rest)) // which no link leads out of
			}
		}
	}
	if mayFollow {
		paths = append(paths, root.Find(recorded))
	}
	return paths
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
