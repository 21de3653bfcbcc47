package disk

import (
	"path/filepath"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"
)

// Root is the directory that stands for / in the paths that a dump records. An empty path that it gives names no file.
type Root string

// Host stands for this machine's own files.
const Host Root = ""

// Find returns where a recorded path is on this machine. Links are resolved inside the root.
func (r Root) Find(recorded string) string {
	recorded = filepath.FromSlash(recorded)
	if r == Host {
		if strings.HasPrefix(filepath.VolumeName(filepath.Clean(recorded)), `\\`) {
			return "" // on Windows, a device or another machine
		}
		return recorded
	}
	root, err := filepath.Abs(string(r))
	if err != nil {
		return ""
	}
	found, _ := securejoin.SecureJoin(root, recorded)
	return found
}

// Beside returns where a recorded name leads from a directory of this machine. Unless the root is the Host, that is inside the one or the other.
func (r Root) Beside(dir, name string) string {
	if within, ok := r.within(dir); ok {
		return r.Find(within + "/" + name)
	}
	if name = filepath.Join(".", name); r != Host && !filepath.IsLocal(name) {
		return ""
	}
	return filepath.Join(dir, name)
}

// Holds reports whether a path of this machine is one of the target's. The Host holds none.
func (r Root) Holds(path string) bool {
	_, ok := r.within(path)
	return ok
}

func (r Root) within(path string) (string, bool) {
	if r == Host {
		return "", false
	}
	root, _ := filepath.Abs(string(r)) // after a failure, Rel fails too
	path, _ = filepath.Abs(path)
	rest, err := filepath.Rel(root, path)
	return rest, err == nil && filepath.IsLocal(rest)
}
