package load

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"corestack/internal/core"
	"corestack/internal/core/zosdump"
	"corestack/internal/report"
)

// partName is a name with the number that IEATDUMP gives each part of a large dump.
type partName struct {
	stem, suffix string
	// number is zero in a name without one.
	number int
}

var partPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(.*\.X)(\d{3})(\..*)?$`) })

func parsePartName(path string) partName {
	match := partPattern().FindStringSubmatch(filepath.Base(path))
	if match == nil {
		return partName{}
	}
	number, _ := strconv.Atoi(match[2])
	return partName{stem: match[1], suffix: match[3], number: number}
}

// AddressSpace reads a file of kind ZOSDump, with the further parts that are named or lie beside it.
func (f *File) AddressSpace(further []string, options zosdump.Options) (*core.AddressSpace, error) {
	if f.Bundle == nil { // which holds all that it needs of the parts
		further = withSiblings(append([]string{f.Path}, further...))
	}
	for _, path := range f.distinct(further) {
		other, err := Open(path, f.options)
		if err != nil {
			return nil, err
		}
		f.others = append(f.others, other)
		if other.Kind != ZOSDump {
			return nil, cmp.Or(other.Refusal(), other.Failure(report.NotADump.Fail("is not a part of a z/OS dump; name the parts of one dump only")))
		}
	}
	files := append([]*File{f}, f.others...)
	slices.SortStableFunc(files, func(a, b *File) int { return parsePartName(a.Path).number - parsePartName(b.Path).number })

	var parts []zosdump.Part
	var warnings []report.Warning
	for _, file := range files {
		parts, warnings = append(parts, zosdump.Part{Path: file.Path, File: file.File}), append(warnings, file.Warnings()...)
	}
	space, err := zosdump.Read(parts, options)
	if err != nil {
		return nil, files[0].Failure(err)
	}
	space.Truncated = space.Truncated || len(warnings) > 0
	if missing := missingParts(files); len(missing) > 0 {
		space.Truncated = true
		warnings = append(warnings, report.MissingPart.Warn("the dump lacks its part %s; put all parts in one directory, or name them", strings.Join(missing, ", ")))
	}
	space.InParts = space.InParts || parsePartName(files[len(files)-1].Path).number > 0
	space.Warnings = append(warnings, space.Warnings...)
	return space, nil
}

// Paths lists the file and the further parts that have been opened.
func (f *File) Paths() []string {
	paths := []string{f.Path}
	for _, other := range f.others {
		paths = append(paths, other.Path)
	}
	return paths
}

// TotalSize is that of those, unpacked.
func (f *File) TotalSize() uint64 {
	size := f.Size
	for _, other := range f.others {
		size += other.Size
	}
	return size
}

// FirstPart returns the part that a dump starts with, among those beside path; path itself if it is not named like a part.
func FirstPart(path string) string {
	return slices.MinFunc(withSiblings([]string{path}), func(a, b string) int { return parsePartName(a).number - parsePartName(b).number })
}

// withSiblings adds the parts that are not named, from beside those that are.
func withSiblings(paths []string) []string {
	given := map[int]bool{0: true}
	for _, path := range paths {
		given[parsePartName(path).number] = true
	}
	all := slices.Clone(paths)
	for _, path := range paths {
		name := parsePartName(path)
		if name.number == 0 {
			continue
		}
		entries, _ := os.ReadDir(filepath.Dir(path)) // the parts that this misses are reported
		// Of X002 and X002.gz, the one that is named like this part is taken.
		for _, anySuffix := range [...]bool{false, true} {
			for _, entry := range entries {
				other := parsePartName(entry.Name())
				isPart := strings.EqualFold(other.stem, name.stem) && (other.suffix == name.suffix || anySuffix && isPackedName(other.suffix))
				if !isPart || given[other.number] {
					continue
				}
				sibling := filepath.Join(filepath.Dir(path), entry.Name())
				if info, err := os.Stat(sibling); err == nil && info.Mode().IsRegular() {
					given[other.number], all = true, append(all, sibling)
				}
			}
		}
	}
	return all
}

func isPackedName(suffix string) bool {
	return slices.Contains([]string{"", ".gz", ".trs", ".tersed", ".xmi", ".xmit"}, strings.ToLower(suffix))
}

// distinct drops the paths that name this file or an earlier one.
func (f *File) distinct(paths []string) []string {
	var seen []os.FileInfo
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		repeated := err == nil && slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) })
		seen = append(seen, info)
		return repeated || path == f.Path
	})
}

// missingParts lists the gaps in the sorted files' numbers. A file that was renamed is taken to fill the first.
func missingParts(files []*File) []string {
	var missing []string
	next, unnumbered := 1, 0
	for _, file := range files {
		number := parsePartName(file.Path).number
		if number == 0 {
			unnumbered++
		}
		for ; next <= number; next++ {
			if next < number {
				missing = append(missing, fmt.Sprintf("X%03d", next))
			}
		}
	}
	return missing[min(unnumbered, len(missing)):]
}
