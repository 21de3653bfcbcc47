package module

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
)

// searchTree is the files under --search or --debug-dir. They are listed when first needed,
// and opened only if no file of the right name will do.
type searchTree struct {
	roots     []string
	paths     []string
	byName    map[string][]string
	byBuildID map[elfraw.BuildID][]string
}

func (t *searchTree) named(name string) func() []string {
	return func() []string {
		t.list()
		return t.byName[name]
	}
}

func (t *searchTree) withBuildID(id elfraw.BuildID) func() []string {
	return func() []string {
		t.identify()
		return t.byBuildID[id]
	}
}

// withHead finds a renamed file that has no build ID, by its first page.
func (t *searchTree) withHead(head []byte) func() []string {
	return t.filtered(func(path string) bool {
		if head == nil {
			return false
		}
		file, err := object.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		return len(file.Loads) > 0 && file.Loads[0].Off == 0 && sameHead(head, file)
	})
}

func (t *searchTree) withSuffix(suffix string) func() []string {
	return t.filtered(func(path string) bool { return strings.HasSuffix(path, suffix) })
}

func (t *searchTree) filtered(wanted func(path string) bool) func() []string {
	return func() []string {
		t.list()
		return slices.DeleteFunc(slices.Clone(t.paths), func(path string) bool { return !wanted(path) })
	}
}

func (t *searchTree) list() {
	if t.byName != nil {
		return
	}
	t.byName = map[string][]string{}
	for _, root := range t.roots {
		// The separator lets a root be a link; links to directories below it are not followed, so none can loop.
		_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				t.paths = append(t.paths, path)
				t.byName[entry.Name()] = append(t.byName[entry.Name()], path)
			}
			return nil // what cannot be read is passed over
		})
	}
}

func (t *searchTree) identify() {
	if t.byBuildID != nil {
		return
	}
	t.list()
	t.byBuildID = map[elfraw.BuildID][]string{}
	for _, path := range t.paths {
		if file, err := object.Open(path); err == nil {
			t.byBuildID[file.BuildID] = append(t.byBuildID[file.BuildID], path)
			file.Close()
		}
	}
}
