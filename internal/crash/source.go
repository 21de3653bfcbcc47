package crash

import (
	"bufio"
	"fmt"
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
)

// SourceMap says that the sources which were under Old when they were compiled are now under New.
type SourceMap struct{ Old, New string }

// sourceSuffixes keep a stranger's binary from having any other file of this machine printed.
var sourceSuffixes = strings.Fields(".c .h .cc .cp .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tcc .m .mm .s .asm .go .rs .zig .d .swift .f .for .f90 .f95 .adb .ads .pas .y .yy .l .ll .vala .pyx")

// sourceAround returns the lines around a frame's, or nil. m holds the frame, and has its file.
func sourceAround(frame *report.Frame, m *module.Module, maps []SourceMap) *report.Source {
	if frame.Line == 0 || frame.Mismatch || !slices.Contains(sourceSuffixes, strings.ToLower(path.Ext(frame.File))) {
		return nil
	}
	for _, candidate := range sourcePaths(frame, m.SourceRoot(), maps) {
		if source, changed := readLines(candidate, frame.Line); source != nil {
			built, err := os.Stat(m.File().Path)
			source.Newer = err == nil && changed.After(built.ModTime())
			return source
		}
	}
	return nil
}

func sourcePaths(frame *report.Frame, root disk.Root, maps []SourceMap) (paths []string) {
	recorded := path.Join(frame.Directory, frame.File)
	for _, m := range maps {
		for _, name := range []string{recorded, frame.File} {
			if rest, err := filepath.Rel(m.Old, name); err == nil && filepath.IsLocal(rest) {
				paths = append(paths, filepath.Join(m.New, rest))
			}
		}
	}
	return append(paths, root.Find(recorded))
}

func readLines(name string, line int) (_ *report.Source, changed time.Time) {
	const context, widest = 2, 200
	file, info, err := disk.OpenRegular(name)
	if err != nil {
		return nil, changed
	}
	defer file.Close()
	source := &report.Source{Path: name, FirstLine: max(1, line-context)}
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	for number := 1; number <= line+context && lines.Scan(); number++ {
		if number >= source.FirstLine {
			source.Lines = append(source.Lines, fmt.Sprintf("%.*s", widest, lines.Text()))
		}
	}
	if source.FirstLine+len(source.Lines) <= line {
		return nil, changed
	}
	return source, info.ModTime()
}
