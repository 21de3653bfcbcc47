package packages

import (
	"path"
	"slices"
	"strings"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/report"
)

// Query describes a file that is looked for.
type Query struct {
	// BuildID is empty if it is not known.
	BuildID elfraw.BuildID
	// Names are the base names that the file may have.
	Names []string
	// Module is the recorded path of the program or library that it is, or belongs to.
	Module string
	// Package is the module's, if that is known.
	Package *report.Package
	// IsDebug says that it is a debug file, and IsProgram that it is the program's own file.
	IsDebug, IsProgram bool
	// IsFrugal passes over the debs that do not list their files and are not named after the module.
	IsFrugal bool
	// Fits, if set, recognizes a file that has no build ID under any name.
	Fits func(*object.File) bool
}

// rank says how likely a package is to hold a file. The likeliest comes first.
type rank int

const (
	// statesID means that its index has the build ID.
	statesID rank = iota
	// listsName means that it has a file of that name, and listsVersion one whose name differs only in a version.
	listsName
	listsVersion
	// namedAlike and unlisted mean that nothing rules it out, as a list of its files would. The first is named as the module is.
	namedAlike
	unlisted
	// renamedOnly means that it can hold the file only under another name.
	renamedOnly
	cannotHold
)

// isNamedAlike goes by the file's name alone, and so needs nothing to be read.
func (q *Query) isNamedAlike(p *Package) bool {
	stem := stemOf(p.fileName)
	return stem == stemOf(path.Base(q.Module)) || q.Package != nil && stem == stemOf(q.Package.Name)
}

// isNamedForKind follows the custom by which debug files, libraries and programs each have packages of their own.
func (q *Query) isNamedForKind(p *Package) bool {
	if q.IsDebug || isDebugName(p.fileName) {
		return q.IsDebug && isDebugName(p.fileName)
	}
	isLibrary := strings.HasPrefix(p.fileName, "lib")
	return isLibrary != q.IsProgram && !architectureIn(p.fileName).IsIndependent()
}

func (q *Query) rank(p *Package) rank {
	index := p.index()
	stated := index.CodeIDs
	if q.IsDebug {
		stated = index.DebugIDs
	}
	switch {
	case index.err != nil:
		return cannotHold
	case slices.Contains(stated, q.BuildID) && q.BuildID != "":
		return statesID
	case slices.ContainsFunc(q.Names, index.lists):
		return listsName
	case q.IsDebug:
		return q.rankForDebugFile(p)
	}
	return q.rankForCode(p)
}

func (q *Query) rankForDebugFile(p *Package) rank {
	index := p.index()
	isForDebugging := isDebugName(p.fileName) || isDebugName(index.Name)
	switch {
	case len(index.DebugIDs) > 0 && q.BuildID != "":
		return cannotHold
	case q.isNamedAlike(p) && (isForDebugging || index.names == nil):
		return namedAlike
	case index.names == nil && (isForDebugging || p.isArchive()):
		return unlisted
	}
	return renamedOnly
}

func (q *Query) rankForCode(p *Package) rank {
	index := p.index()
	_, isOnlyDebug := ownerName(index.Name)
	switch {
	case isOnlyDebug, len(index.CodeIDs) > 0 && q.BuildID != "":
		return cannotHold
	case slices.ContainsFunc(q.Names, index.listsVersionOf):
		return listsVersion
	case q.Package != nil && *q.Package == index.Package:
		return namedAlike
	case index.names == nil && q.isNamedAlike(p):
		return namedAlike
	case index.names != nil, index.Architecture.IsIndependent():
		return renamedOnly
	}
	return unlisted
}

// order puts first the module's own package, then those of its version, and then one with the module's very name.
func (q *Query) order(p *Package) int {
	index := p.index()
	name, _ := ownerName(index.Name)
	isSameVersion := q.Package != nil && q.Package.Version == index.Version
	switch {
	case isSameVersion && q.Package.Name == name:
		return 0
	case isSameVersion:
		return 1
	case name == path.Base(q.Module):
		return 2
	}
	return 3
}

// filesIn returns the files of a package that may be the one, best first. Their own checks decide.
func (q *Query) filesIn(c *contents) (found []*File) {
	add := func(isCandidate func(*File) bool) {
		for _, file := range c.files {
			if isCandidate(file) {
				found = append(found, file)
			}
		}
	}
	addLinked := func(isCandidate func(name string) bool) {
		for _, name := range c.links {
			if !isCandidate(name) {
				continue
			}
			if file := c.follow(name); file != nil {
				found = append(found, file)
			}
		}
	}
	isAtPath := func(name string) bool { return !q.IsDebug && sameRootedPath(name, q.Module) }
	hasName := func(name string) bool { return slices.Contains(q.Names, path.Base(name)) }

	add(func(f *File) bool { return q.BuildID != "" && f.buildID == q.BuildID && hasName(f.name) })
	add(func(f *File) bool { return q.BuildID != "" && f.buildID == q.BuildID })
	add(func(f *File) bool { return isAtPath(f.name) })
	addLinked(isAtPath)
	add(func(f *File) bool { return hasName(f.name) })
	addLinked(hasName)
	if q.BuildID == "" && !q.IsDebug {
		add(q.isVersioned)
		add(q.fits)
	}
	return found
}

// isVersioned stands in for a link that is made elsewhere: by another package, by ldconfig or by update-alternatives.
func (q *Query) isVersioned(file *File) bool {
	return slices.ContainsFunc(q.Names, func(name string) bool {
		version, isLonger := strings.CutPrefix(path.Base(file.name), name)
		return isLonger && withoutVersion(version) == ""
	})
}

func (q *Query) fits(file *File) bool {
	if q.Fits == nil {
		return false
	}
	opened, err := file.Open()
	if err != nil {
		return false
	}
	defer opened.Close()
	return q.Fits(opened)
}
