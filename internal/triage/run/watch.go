package run

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"corestack/internal/core/load"
)

// watch tells the cores that a command left from those that were there before.
type watch struct {
	dirs   []string
	before map[string]version
}

type version struct {
	modified time.Time
	size     int64
}

func newWatch(dirs []string) *watch {
	w := &watch{dirs: dirs}
	w.before = w.list()
	return w
}

func (w *watch) list() map[string]version {
	files := map[string]version{}
	for _, dir := range w.dirs {
		_ = filepath.WalkDir(dir+string(os.PathSeparator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil {
					files[filepath.Clean(path)] = version{modified: info.ModTime(), size: info.Size()}
				}
			}
			return nil // what cannot be read is passed over
		})
	}
	return files
}

func (w *watch) newCores() (cores []string) {
	for path, now := range w.list() {
		if then, ok := w.before[path]; (!ok || then.size != now.size || !then.modified.Equal(now.modified)) && load.IsCore(path) {
			cores = append(cores, path)
		}
	}
	slices.Sort(cores)
	return cores
}

// setAside renames the new cores that have the one name which the next would be written to.
func (w *watch) setAside() {
	for _, path := range w.newCores() {
		if filepath.Base(path) != "core" {
			continue
		}
		for number := 1; ; number++ {
			free := fmt.Sprint(path, ".", number)
			if _, err := os.Lstat(free); err != nil {
				_ = os.Rename(path, free) // if it cannot be, it stays where it is
				break
			}
		}
	}
}
