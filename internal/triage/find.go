package triage

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"corestack/internal/report"
)

// find lists the regular files under paths, each once, and notes what it passes over.
func (b *batch) find(paths []string) (files []string, err error) {
	// A file goes by its own path if that is found, and else by the first link to it.
	seen, links := map[string]bool{}, map[string]string{}
	for _, path := range paths {
		target, err := resolved(path)
		if err != nil {
			return nil, report.Unreadable.Fail("%s cannot be opened (%v); check the path, or name a directory, which may be empty", path, errors.Unwrap(err))
		}
		_ = filepath.WalkDir(target, func(actual string, entry fs.DirEntry, err error) error {
			rest, _ := filepath.Rel(target, actual) // it lies under target
			switch shown := filepath.Join(path, rest); {
			case seen[actual] && err == nil:
			case err != nil:
				b.Failed = append(b.Failed, failure(shown, report.Unreadable.Fail("%s cannot be listed (%v); check its permissions", shown, errors.Unwrap(err))))
			case entry.Type().IsRegular():
				files = append(files, shown)
			case entry.Type() == fs.ModeSymlink:
				links[shown] = actual
			case !entry.IsDir():
				b.Skipped = append(b.Skipped, report.Skipped{Path: shown, Reason: "not a regular file"})
			}
			seen[actual] = true
			return nil
		})
	}
	for _, shown := range slices.Sorted(maps.Keys(links)) {
		target, _ := resolved(links[shown]) // what is left of a broken or looping one names no file
		switch info, _ := os.Stat(target); {
		case info == nil || !info.Mode().IsRegular():
			b.Skipped = append(b.Skipped, report.Skipped{Path: shown, Reason: "a link that leads to no regular file"})
		case seen[target]:
			b.Skipped = append(b.Skipped, report.Skipped{Path: shown, Reason: "a link to a file that is counted already"})
		default:
			files, seen[target] = append(files, shown), true
		}
	}
	return files, nil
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
