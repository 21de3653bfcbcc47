package module

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/module/packages"
)

// few is how many files of one name are quicker to try than to index.
const few = 4

// searchTree is the files under --search or --debug-dir. They are listed when first needed,
// and opened only if no file of the right name will do. It is safe for concurrent use.
type searchTree struct {
	rooted, listed, identified sync.Once

	roots     []string
	paths     []string
	byName    map[string][]string
	byBuildID map[elfraw.BuildID][]string
	// heads stands for the loaded part of the first page of each file that has no build ID there.
	heads map[string]headSum

	mutex    sync.Mutex
	outlines map[string]func() *outline
}

func (t *searchTree) at(roots []string) *searchTree {
	t.rooted.Do(func() { t.roots = roots })
	return t
}

func (t *searchTree) pathsNamed(name string) []string {
	t.listed.Do(t.list)
	return t.byName[name]
}

func (t *searchTree) named(name string) iter.Seq[string] {
	return lazily(func() []string { return t.pathsNamed(name) })
}

// fewNamed is named where a search by build ID follows, which is quicker than trying a thousand builds called app.
func (t *searchTree) fewNamed(name string) iter.Seq[string] {
	return lazily(func() []string {
		paths := t.pathsNamed(name)
		return paths[:min(len(paths), few)]
	})
}

func (t *searchTree) withBuildID(id elfraw.BuildID) iter.Seq[string] {
	return lazily(func() []string {
		t.identified.Do(t.identify)
		return t.byBuildID[id]
	})
}

// withHead finds a renamed file that has no build ID, by its first page.
func (t *searchTree) withHead(head []byte) iter.Seq[string] {
	return lazily(func() []string {
		if head == nil {
			return nil
		}
		t.identified.Do(t.identify)
		return t.filtered(func(path string) bool { stored, ok := t.heads[path]; return ok && stored.matches(head) })
	})
}

func (t *searchTree) withSuffix(suffix string) iter.Seq[string] {
	return lazily(func() []string { return t.filtered(func(path string) bool { return strings.HasSuffix(path, suffix) }) })
}

func (t *searchTree) filtered(wanted func(path string) bool) []string {
	t.listed.Do(t.list)
	return slices.DeleteFunc(slices.Clone(t.paths), func(path string) bool { return !wanted(path) })
}

func (t *searchTree) list() {
	t.byName = map[string][]string{}
	add := func(path string) {
		name := filepath.Base(path)
		t.paths = append(t.paths, path)
		t.byName[name] = append(t.byName[name], path)
	}
	for _, root := range t.roots {
		if info, err := os.Stat(root); err == nil && !info.IsDir() {
			add(root)
			continue
		}
		// The separator lets a root be a link; links to directories below it are not followed, so none can loop.
		_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				add(path)
			}
			return nil // what cannot be read is passed over
		})
	}
}

// packages returns the files that may be packages. One that is named as a root need not have a package's name.
func (t *searchTree) packages() []string {
	return t.filtered(func(path string) bool {
		return packages.HasPackageName(path) || slices.Contains(t.roots, path) && !isELF(path)
	})
}

func isELF(path string) bool {
	file, err := object.Open(path)
	if err == nil {
		file.Close()
	}
	return !errors.Is(err, elfraw.ErrNotELF)
}

func (t *searchTree) identify() {
	t.listed.Do(t.list)
	t.byBuildID, t.heads = map[elfraw.BuildID][]string{}, map[string]headSum{}
	for _, path := range t.paths {
		if packages.HasPackageName(path) {
			continue
		}
		file, err := object.Open(path)
		if err != nil {
			continue
		}
		t.byBuildID[file.BuildID] = append(t.byBuildID[file.BuildID], path)
		if head, ok := headOf(file); ok && file.Header.BuildID(elfraw.Slice(file.Data, 0, headSize)) == "" {
			t.heads[path] = sumOf(head)
		}
		file.Close()
	}
}
