package golang

import (
	"slices"
	"strings"

	"corestack/internal/lang"
	"corestack/internal/module"
	"corestack/internal/report"
)

// standardFolders are the first elements of the standard library's import paths, up to Go 1.27.
var standardFolders = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed encoding errors
	expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp runtime
	slices sort strconv strings structs sync syscall testing text time unicode unique uuid vendor weak`)

// standardLibrary tells its frames from a program's, whose module may have a name like theirs.
type standardLibrary struct {
	*lang.Process
	// roots has the folder of its sources, for each module that was asked about.
	roots map[*module.Module]string
}

func newStandardLibrary(process *lang.Process) *standardLibrary {
	return &standardLibrary{Process: process, roots: map[*module.Module]string{}}
}

// holds goes by where the function's source lay. If the build has not recorded that, it goes by the package's name.
func (s *standardLibrary) holds(frame *report.Frame, importPath string) bool {
	folder, _, _ := strings.Cut(importPath, "/")
	hasStandardName := slices.Contains(standardFolders, folder)
	hasSource := strings.HasSuffix(frame.File, ".go") || strings.HasSuffix(frame.File, ".s")
	root := s.rootOf(s.ModuleOf(frame))
	if root == "" || !hasSource {
		return hasStandardName
	}
	// cgo's output lies in no tree.
	isMadeForLibrary := hasStandardName && !strings.Contains(frame.File, "/")
	return strings.HasPrefix(frame.File, root) || isMadeForLibrary
}

func (s *standardLibrary) rootOf(m *module.Module) string {
	if _, isKnown := s.roots[m]; !isKnown && m != nil && m.GoTable() != nil {
		s.roots[m] = m.GoTable().SourceRoot()
	}
	return s.roots[m]
}

// packageOf returns the import path in a name such as net/http.(*Server).Serve, or nothing if that is no Go function's.
func packageOf(function string) string {
	// Type arguments have paths of their own.
	function, _, _ = strings.Cut(function, "[")
	lastElement := strings.LastIndex(function, "/") + 1
	dot := strings.Index(function[lastElement:], ".")
	if dot < 0 {
		return ""
	}
	return function[:lastElement+dot]
}
