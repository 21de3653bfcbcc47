package run

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"corestack/internal/core/load"
	"corestack/internal/report"
)

// watch tells the cores that a command left from those that were there before.
type watch struct {
	pattern corePattern
	roots   []root
	before  map[string]version
	// keeper is nil unless the kernel is known to write the cores.
	keeper   *keeper
	problems []report.Failure
}

// root is a directory where cores may be left.
type root struct {
	dir string
	// isShallow says that those below it are not searched.
	isShallow bool
	// isWrittenTo says that the kernel may write there itself.
	isWrittenTo bool
}

type version struct {
	modified int64
	size     int64
}

func startWatch(pattern corePattern, coreDirs []string) *watch {
	w := &watch{pattern: pattern}
	isAbsolute := path.IsAbs(pattern.text)
	w.roots = []root{{dir: ".", isWrittenTo: !isAbsolute}}
	if dir, isWhole := pattern.fixedDirectory(); isAbsolute && (isWhole || dir != "/") {
		w.roots = append(w.roots, root{dir: dir, isShallow: isWhole, isWrittenTo: true})
	}
	for _, dir := range coreDirs {
		w.roots = append(w.roots, root{dir: dir, isWrittenTo: true})
	}
	w.before = w.list()
	if pattern.isWritten() {
		w.keeper = startKeeper(pattern, slices.DeleteFunc(slices.Clone(w.roots), func(r root) bool { return !r.isWrittenTo }))
	}
	return w
}

// walk visits the root and what lies under it. What cannot be read is passed over.
func (r root) walk(visit func(path string, entry fs.DirEntry)) {
	top := r.dir + string(os.PathSeparator) // which lets it be a link
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // the rest is still of use
		}
		if r.isShallow && entry.IsDir() && path != top {
			return fs.SkipDir
		}
		visit(filepath.Clean(path), entry)
		return nil
	})
}

func (w *watch) list() map[string]version {
	files := map[string]version{}
	for _, r := range w.roots {
		r.walk(func(path string, entry fs.DirEntry) {
			if !entry.Type().IsRegular() {
				return
			}
			if info, err := entry.Info(); err == nil {
				files[path] = version{modified: info.ModTime().UnixNano(), size: info.Size()}
			}
		})
	}
	return files
}

// catchUp returns once every core so far is out of the way of the next.
func (w *watch) catchUp() {
	if w.keeper != nil {
		w.keeper.catchUp()
	}
}

// finish returns the new files that are cores, or were meant to be.
func (w *watch) finish() (cores []string) {
	if w.keeper != nil {
		w.problems = w.keeper.finish()
	}
	for path, now := range w.settledList() {
		if then, existed := w.before[path]; (!existed || then != now) && w.mayBeCore(path) {
			cores = append(cores, path)
		}
	}
	slices.Sort(cores)
	return cores
}

// settledList waits for a program that is handed the cores, since that stores one after its process has ended.
func (w *watch) settledList() map[string]version {
	const quiet, longest = 2 * time.Second, 2 * time.Minute
	files := w.list()
	hasCoreDirs := len(w.roots) > 1
	for start := time.Now(); w.pattern.isHandedOn() && hasCoreDirs && time.Since(start) < longest; {
		time.Sleep(quiet)
		earlier := files
		files = w.list()
		if maps.Equal(earlier, files) {
			break
		}
	}
	return files
}

// mayBeCore takes the names too, so that triage sees a core that is empty, packed or cannot be opened.
func (w *watch) mayBeCore(path string) bool {
	if load.IsCore(path) {
		return true
	}
	fitsPattern := w.keeper != nil && !w.keeper.hasFreeText && w.keeper.isCoreName(path)
	isNamed := fitsPattern || load.MayBeDumpName(path)
	return isNamed && !load.IsProgram(path)
}
