package triage

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"corestack/internal/report"
	"corestack/internal/target"
)

// maxPathParts bounds the ends of one recorded path that are looked for.
const maxPathParts = 32

// Checkout is the tree of sources that a code-scanning page counts paths from.
type Checkout struct {
	root string
	// resolvedRoot is root with its links followed.
	resolvedRoot string
	maps         []target.SourceMap
	// isFile has the paths under root that have been looked at.
	isFile map[string]bool
}

// FindCheckout returns the Git repository that holds the current directory, or else that directory.
func FindCheckout(maps []target.SourceMap) *Checkout {
	current, _ := os.Getwd() // without it, no path is in the checkout
	c := &Checkout{root: current, maps: maps, isFile: map[string]bool{}}
	for dir := current; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			c.root = dir
			break
		}
	}
	c.resolvedRoot, _ = filepath.EvalSymlinks(c.root) // an empty path holds no absolute one
	return c
}

// PathOf returns where a frame's source file lies in the checkout. isInProgram says that the frame is not a library's.
func (c *Checkout) PathOf(frame *report.Frame, isInProgram bool) (string, bool) {
	recorded := path.Join(frame.Directory, frame.File)
	for _, mapping := range c.maps {
		for _, name := range []string{recorded, frame.File} {
			if rest, ok := mapping.Match(name); ok {
				mapped, _ := filepath.Abs(filepath.Join(mapping.New, rest)) // an empty path is under nothing
				return c.relative(mapped)
			}
		}
	}
	if relative, ok := c.relative(recorded); ok {
		return relative, true
	}
	// It may have been built in a copy of the checkout. A library's file can share its mere name with one of ours.
	parts := strings.Split(strings.TrimPrefix(recorded, "/"), "/")
	fewestParts := 2
	if isInProgram {
		fewestParts = 1
	}
	for count := min(len(parts), maxPathParts); count >= fewestParts; count-- {
		end := path.Join(parts[len(parts)-count:]...)
		if c.has(end) {
			return end, true
		}
	}
	return "", false
}

// relative allows for a checkout that is reached through a link, and was built under either name.
func (c *Checkout) relative(name string) (string, bool) {
	if rest, ok := under(c.root, name); ok {
		return rest, true
	}
	if !filepath.IsAbs(name) {
		return "", false
	}
	return under(c.resolvedRoot, name)
}

func under(dir, name string) (string, bool) {
	rest, err := filepath.Rel(dir, name)
	return filepath.ToSlash(rest), err == nil && filepath.IsLocal(rest)
}

func (c *Checkout) has(name string) bool {
	isFile, isKnown := c.isFile[name]
	if !isKnown && filepath.IsLocal(name) {
		info, err := os.Stat(filepath.Join(c.root, name))
		isFile = err == nil && info.Mode().IsRegular()
		c.isFile[name] = isFile
	}
	return isFile
}
