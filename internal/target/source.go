package target

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"corestack/internal/disk"
	"corestack/internal/report"
	"corestack/internal/secret"
)

// sourceSuffixes keep a stranger's binary from having any other file of this machine printed.
var sourceSuffixes = strings.Fields(".c .h .cc .cp .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tcc .m .mm .s .asm .go .rs .zig .d .swift .f .for .f90 .f95 .adb .ads .pas .y .yy .l .ll .vala .pyx .py")

// maxSourceSize bounds a source file, which is read whole for its checksum.
const maxSourceSize = 64 << 20

// SourceMap says that the sources which were under Old when they were compiled are now under New.
type SourceMap struct{ Old, New string }

// Match reports whether a recorded path lies under Old, and returns the rest of it.
func (m SourceMap) Match(recorded string) (rest string, ok bool) {
	rest, err := filepath.Rel(m.Old, recorded)
	return rest, err == nil && filepath.IsLocal(rest)
}

// HasSource reports whether a frame names a line of a file that may be shown.
func HasSource(frame *report.Frame) bool {
	isSource := slices.Contains(sourceSuffixes, strings.ToLower(path.Ext(frame.File)))
	return frame.Line != 0 && !frame.Mismatch && isSource
}

// MappedSource returns the lines around a frame's, or nil, and the paths that it tried.
// It looks only where the source maps lead, for a frame whose paths are another machine's.
func (o *Options) MappedSource(frame *report.Frame) (source *report.Source, tried []report.Attempt) {
	if !HasSource(frame) {
		return nil, nil
	}
	recorded := path.Join(frame.Directory, frame.File)
	for _, mapping := range o.SourceMaps {
		rest, ok := mapping.Match(recorded)
		if !ok {
			continue
		}
		candidate := disk.Root(cmp.Or(mapping.New, ".")).Find(rest)
		text, _, err := ReadSource(candidate, path.Base(frame.File))
		source = LinesAround(text, frame.Line)
		if source == nil {
			tried = append(tried, report.Attempt{Path: candidate, Outcome: cmp.Or(err, NoSuchLine(frame.Line)).Error()})
			continue
		}
		source.Path = candidate
		if !o.KeepSecrets {
			source.Lines = secret.BlankLiterals(source.Lines)
		}
		return source, append(tried, report.Attempt{Path: candidate, Outcome: "taken"})
	}
	return nil, append(tried, report.Attempt{Path: recorded, Outcome: "not read, since it is a path on another system; --source-map leads to a copy"})
}

// NoSuchLine says why a file that is too short is not taken.
func NoSuchLine(line int) error { return fmt.Errorf("it has no line %d", line) }

// ReadSource follows a link only to a file of the same name, as a build system makes them. Any other could be a stranger's.
func ReadSource(candidate, name string) (text []byte, changed time.Time, err error) {
	resolved, err := filepath.EvalSymlinks(candidate)
	if err != nil {
		return nil, changed, cmp.Or(errors.Unwrap(err), err) // which does not repeat the path
	}
	if filepath.Base(resolved) != name {
		return nil, changed, errors.New("it is a link to a file of another name")
	}
	file, info, err := disk.OpenRegular(resolved)
	if err != nil {
		return nil, changed, err
	}
	defer file.Close()
	if info.Size() > maxSourceSize {
		return nil, changed, fmt.Errorf("it has more than %d MiB, the limit for a source file; open it in an editor", maxSourceSize>>20)
	}
	text, err = io.ReadAll(io.LimitReader(file, maxSourceSize))
	return text, info.ModTime(), err
}

// WidestLine is the most characters that are shown of a source line.
const WidestLine = 200

// LinesAround returns nil if the text has no such line.
func LinesAround(text []byte, line int) *report.Source {
	const context = 2
	source := &report.Source{FirstLine: max(1, line-context)}
	lines := bufio.NewScanner(transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	for number := 1; number <= line+context && lines.Scan(); number++ {
		if number >= source.FirstLine {
			source.Lines = append(source.Lines, fmt.Sprintf("%.*s", WidestLine, lines.Text()))
		}
	}
	if source.FirstLine+len(source.Lines) <= line {
		return nil
	}
	return source
}
