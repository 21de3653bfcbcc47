package triage

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"corestack/internal/core/load"
	"corestack/internal/report"
)

// finder lists the regular files under some paths, each once, and notes in the batch what it passes over.
type finder struct {
	*batch
	files []string
	// seen has the resolved paths, and links those of the links, by the paths that they are shown as.
	seen  map[string]bool
	links map[string]string
}

func (b *batch) find(paths []string) ([]string, error) {
	f := finder{batch: b, seen: map[string]bool{}, links: map[string]string{}}
	for _, path := range paths {
		target, err := resolved(path)
		if err != nil {
			return nil, report.Unreadable.Fail("%s cannot be opened (%v); check the path, or name a directory, which may be empty", path, errors.Unwrap(err))
		}
		if isLinkToFile(path) {
			f.links[filepath.Clean(path)] = path
			continue
		}
		_ = filepath.WalkDir(target, func(actual string, entry fs.DirEntry, err error) error {
			rest, _ := filepath.Rel(target, actual) // it lies under target
			f.visit(filepath.Join(path, rest), actual, entry, err)
			return nil
		})
	}
	// A file goes by its own path if that is found, and else by the first link to it.
	for _, shown := range slices.Sorted(maps.Keys(f.links)) {
		f.followLink(shown, f.links[shown])
	}
	return f.files, nil
}

func (f *finder) visit(shown, actual string, entry fs.DirEntry, err error) {
	if err != nil {
		f.Failed = append(f.Failed, failure(shown, report.Unreadable.Fail("%s cannot be listed (%v); check its permissions", shown, errors.Unwrap(err))))
		return
	}
	if f.seen[actual] || entry.IsDir() {
		return
	}
	f.seen[actual] = true
	switch {
	case entry.Type() == fs.ModeSymlink:
		f.links[shown] = actual
	case !entry.Type().IsRegular():
		f.Skip(shown, "not a regular file")
	case f.isOutput(entry):
		f.Skip(shown, "the file that this report is written to")
	default:
		f.files = append(f.files, shown)
	}
}

func (f *finder) followLink(shown, link string) {
	target, _ := resolved(link) // what is left of a broken or looping one names no file
	info, err := os.Stat(target)
	isExpected := load.MayBeDumpName(shown) || hasJSONName(shown)
	switch {
	case err != nil && isExpected:
		f.Failed = append(f.Failed, failure(shown, report.Unreadable.Fail("%s is a link that leads to no file; copy the file itself", shown)))
	case err != nil || !info.Mode().IsRegular():
		f.Skip(shown, "a link that leads to no regular file")
	case f.seen[target] && info.Size() == 0 && load.IsDumpName(shown):
		f.Failed = append(f.Failed, failure(shown, report.Damaged.Fail("%s is a link to an empty file; copy the dump again", shown)))
	case f.seen[target]:
		f.Skip(shown, "a link to a file that is counted already")
	default:
		f.seen[target] = true
		f.files = append(f.files, shown)
	}
}

func (f *finder) isOutput(entry fs.DirEntry) bool {
	if len(f.options.Outputs) == 0 {
		return false
	}
	info, err := entry.Info()
	// One that has something in it already is being added to.
	return err == nil && info.Size() == 0 && slices.ContainsFunc(f.options.Outputs, func(output fs.FileInfo) bool { return os.SameFile(info, output) })
}

func isLinkToFile(path string) bool {
	link, err := os.Lstat(path)
	if err != nil || link.Mode().Type() != fs.ModeSymlink {
		return false
	}
	target, err := os.Stat(path)
	return err == nil && target.Mode().IsRegular()
}

func resolved(path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
