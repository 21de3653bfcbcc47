package module

import (
	"debug/elf"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"path"
	"strings"
	"time"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/module/packages"
	"corestack/internal/report"
)

// inPackages returns the place for a file inside the packages under --search.
func (s *Set) inPackages(query func() packages.Query) iter.Seq[string] {
	return func(yield func(string) bool) {
		if len(s.options.Search) == 0 {
			return
		}
		if s.packages == nil {
			var machines []elf.Machine
			if s.dump.Arch != nil {
				machines = s.dump.Arch.Machines
			}
			s.packages = s.cache.packageStore(s.options.Packages).NewFinder(machines)
		}
		q := query()
		q.IsFrugal = s.isFrugal
		s.packages.Find(q)(yield)
	}
}

// packaged returns the file in a package that goes by this path, or nil.
func (s *Set) packaged(path string) *packages.File {
	if s.packages == nil {
		return nil
	}
	return s.packages.File(path)
}

func (m *Module) codeQuery() packages.Query {
	query := packages.Query{BuildID: m.buildID, Names: []string{path.Base(m.Path)}, Module: m.Path, Package: m.notedPackage(), IsProgram: m.IsMain}
	if m.head != nil {
		query.Fits = func(file *object.File) bool {
			head, ok := headOf(file)
			return ok && file.BuildID == "" && head.matches(m.head)
		}
	}
	return query
}

// debugFilesInPackages returns the place for a file with the module's DWARF, or with a part of it.
func (m *Module) debugFilesInPackages(id elfraw.BuildID, names ...string) iter.Seq[string] {
	return m.set.inPackages(func() packages.Query {
		if len(id) > 2 {
			names = append(names, string(id[2:])+".debug")
		}
		return packages.Query{BuildID: id, Names: names, Module: m.Path, Package: m.Package(), IsDebug: true}
	})
}

// Package returns the one that the module came in, or nil if nothing says so.
func (m *Module) Package() *report.Package {
	if m.original != nil {
		return m.original.Package()
	}
	file := m.File()
	if noted := m.notedPackage(); noted != nil {
		return noted
	}
	isOwnFile := file != nil && !m.inDump && !m.forced
	if isOwnFile {
		if noted := parsePackageNote(file.PackageNote()); noted != nil {
			return noted
		}
		if held := m.set.packaged(file.Path); held != nil {
			return held.Package()
		}
	}
	if bundle := m.set.options.Bundle; bundle != nil {
		return bundle.Packages[m.key()]
	}
	return nil
}

// notedPackage reads .note.package in the dump's memory.
func (m *Module) notedPackage() *report.Package {
	for notes := range m.notesInDump {
		if noted := parsePackageNote(elfraw.PackageNoteIn(m.set.dump.Arch.Layout, notes)); noted != nil {
			return noted
		}
	}
	return nil
}

func parsePackageNote(text []byte) *report.Package {
	var noted report.Package
	if len(text) == 0 || json.Unmarshal(text, &noted) != nil || noted.Name == "" {
		return nil
	}
	return &noted
}

// Packages gives those of the modules that have been needed so far, by the names that a bundle knows them by.
func (s *Set) Packages() map[string]*report.Package {
	known := map[string]*report.Package{}
	for _, m := range s.All {
		if !m.resolved {
			continue
		}
		if owner := m.Package(); owner != nil {
			known[m.key()] = owner
		}
	}
	return known
}

// adviceForFile says how to supply the module's file.
func (m *Module) adviceForFile(what string) string {
	wanted := m.Package()
	if wanted == nil && m.set.packages != nil {
		wanted = m.set.packages.Owner(m.buildID)
	}
	if wanted == nil {
		return fmt.Sprintf("supply %s with %s", what, m.fileFlags())
	}
	return fmt.Sprintf("get the package %v, and name it with --search", wanted)
}

// adviceForDebugFile says how to supply the module's debug file.
func (m *Module) adviceForDebugFile() string {
	if wanted := m.Package(); wanted != nil {
		return fmt.Sprintf("get the debug package (-dbgsym, -dbg or -debuginfo) of %v, and name it with --search", wanted)
	}
	return "supply its debug file with --debug-dir"
}

// modified returns when the module's file was last changed. It is zero for a file in a bundle.
func (m *Module) modified() time.Time {
	if held := m.set.packaged(m.file.Path); held != nil {
		return held.Modified
	}
	info, err := os.Stat(strings.TrimSuffix(m.file.Path, m.memberSuffix()))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// originOf returns the file on this machine that a file is, or lies in.
func (s *Set) originOf(file *object.File) string {
	if held := s.packaged(file.Path); held != nil {
		return held.Origin()
	}
	return file.Path
}
