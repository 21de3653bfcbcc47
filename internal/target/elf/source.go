package elf

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/md5"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"corestack/internal/disk"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/secret"
	"corestack/internal/target"
)

// sourceSuffixes keep a stranger's binary from having any other file of this machine printed.
var sourceSuffixes = strings.Fields(".c .h .cc .cp .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tcc .m .mm .s .asm .go .rs .zig .d .swift .f .for .f90 .f95 .adb .ads .pas .y .yy .l .ll .vala .pyx")

// maxSourceSize bounds a source file, which is read whole for its checksum.
const maxSourceSize = 64 << 20

// addSource gives the crash the lines around the frame to blame.
func (a *analysis) addSource() (warnings []report.Warning) {
	if a.crash == nil || a.crash.Frame == nil {
		return nil
	}
	blamed := *a.crash.Frame
	m := a.moduleOf(blamed)
	if m == nil || m.File() == nil {
		return nil
	}
	source, warnings := sourceAround(a.first.Frames[blamed], a.first.Call(blamed).Checksum, m, a.options.SourceMaps)
	if source != nil && !a.options.KeepSecrets {
		source.Lines = secret.BlankLiterals(source.Lines)
	}
	a.crash.Source = source
	return warnings
}

// sourceAround returns the lines around a frame's, or nil. m holds the frame, and has its file. checksum is the source's MD5 sum, or empty.
func sourceAround(frame *report.Frame, checksum string, m *module.Module, maps []target.SourceMap) (*report.Source, []report.Warning) {
	isSource := slices.Contains(sourceSuffixes, strings.ToLower(path.Ext(frame.File)))
	if frame.Line == 0 || frame.Mismatch || !isSource {
		return nil, nil
	}
	var warnings []report.Warning
	for _, candidate := range sourcePaths(frame, m, maps) {
		text, changed, err := readSource(candidate, path.Base(frame.File))
		if err != nil {
			continue
		}
		if checksum != "" && !hasChecksum(text, checksum) {
			warnings = []report.Warning{report.ChangedSource.Warn(
				"%s is not the version that was compiled, so its lines are not shown; check out that version, or name it with --source-map", candidate)}
			continue
		}
		if source := linesAround(text, frame.Line); source != nil {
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

// readSource follows a link only to a file of the same name, as a build system makes them. Any other could be a stranger's.
func readSource(candidate, name string) (text []byte, changed time.Time, err error) {
	resolved, err := filepath.EvalSymlinks(candidate)
	if err != nil {
		return nil, changed, err
	}
	if filepath.Base(resolved) != name {
		return nil, changed, fs.ErrPermission
	}
	file, info, err := disk.OpenRegular(resolved)
	if err != nil {
		return nil, changed, err
	}
	defer file.Close()
	text, err = io.ReadAll(io.LimitReader(file, maxSourceSize))
	return text, info.ModTime(), err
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

func linesAround(text []byte, line int) *report.Source {
	const context, widest = 2, 200
	source := &report.Source{FirstLine: max(1, line-context)}
	lines := bufio.NewScanner(transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	for number := 1; number <= line+context && lines.Scan(); number++ {
		if number >= source.FirstLine {
			source.Lines = append(source.Lines, fmt.Sprintf("%.*s", widest, lines.Text()))
		}
	}
	if source.FirstLine+len(source.Lines) <= line {
		return nil
	}
	return source
}
