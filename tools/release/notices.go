package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// dependency is a package that the product links. Those of the standard library have no module.
type dependency struct {
	Dir, Root string
	Module    *struct {
		Path, Version, Dir string
		Main               bool
	}
}

var licenceName = regexp.MustCompile(`^(?i)(licen[cs]e|copying|notice|patents)([.-][\w.-]+)?$`)

func writeNotices(path string, targets []string) error {
	// By the title of each: the module, its version, and the file's place in it.
	files := map[string]string{}
	for _, target := range targets {
		dependencies, err := linkedFor(target)
		if err != nil {
			return err
		}
		for _, d := range dependencies {
			if err := d.addLicences(files); err != nil {
				return err
			}
		}
	}
	text := []byte("corestack is built with the Go modules below, unmodified. The source of each is that\nmodule at that version, which `go mod download MODULE@VERSION` fetches.\n")
	for _, title := range slices.Sorted(maps.Keys(files)) {
		licence, err := os.ReadFile(files[title])
		if err != nil {
			return err
		}
		text = fmt.Appendf(text, "\n======== %s\n\n%s\n", title, bytes.TrimRight(licence, "\n"))
	}
	return os.WriteFile(path, text, 0o644)
}

func linkedFor(target string) (dependencies []dependency, err error) {
	system, cpu, _ := strings.Cut(target, "/")
	list := exec.Command(cmp.Or(os.Getenv("GO"), "go"), "list", "-deps", "-json=Dir,Root,Module", "corestack/cmd/corestack")
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+cpu), os.Stderr
	output, err := list.Output()
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		dependencies = append(dependencies, dependency{})
		err = decoder.Decode(&dependencies[len(dependencies)-1])
	}
	return dependencies, err
}

// addLicences looks from the package up to its module's root, since a part can have a licence of its own.
func (d dependency) addLicences(files map[string]string) error {
	root, name := d.Root, "the standard library of "+runtime.Version()
	if d.Module != nil && d.Module.Main {
		return nil
	} else if d.Module != nil {
		root, name = d.Module.Dir, d.Module.Path+"@"+d.Module.Version
	}
	found := false
	for dir := d.Dir; len(dir) >= len(root); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); licenceName.MatchString(entry.Name()) && filepath.Ext(path) != ".go" && !entry.IsDir() {
				files[name+": "+filepath.ToSlash(path[len(root)+1:])], found = path, true
			}
		}
	}
	// A distribution moves Go's own, but the golang.org/x modules carry the same text.
	if !found && d.Module != nil {
		return fmt.Errorf("%s has no licence file", name)
	}
	return nil
}
