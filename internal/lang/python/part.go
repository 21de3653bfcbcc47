package python

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"corestack/internal/lang"
	"corestack/internal/report"
)

// evaluator is the function that runs bytecode.
const evaluator = "_PyEval_EvalFrameDefault"

func (p *process) partOf(frame *report.Frame) lang.Part {
	if !p.owns(frame) {
		return lang.Part{}
	}
	name := frame.Function
	evaluates := strings.HasPrefix(name, "_PyEval_EvalFrame")
	part := lang.Part{IsDependency: true, IsInterpreter: true, IsLibrary: evaluates || onlyMakesCall(name), RunsOtherCode: evaluates}
	if _, isFatal := messageArgument[name]; isFatal {
		part.Reports = report.Abort
	}
	return part
}

// onlyMakesCall reports whether a function is one of those that a call site goes through until it is warm.
func onlyMakesCall(name string) bool {
	return lang.ContainsAny(name, "vectorcall", "Vectorcall") || lang.HasAnyPrefix(name, "_PyObject_MakeTpCall", "cfunction_call")
}

var fileName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(lib)?python([23](\.\d+)?[a-z]{0,2})?(\.so[.\d]*)?$`)
})

func isInterpreterFile(name string) bool {
	return strings.Contains(name, "python") && fileName().MatchString(name)
}

func hasReservedName(frame *report.Frame) bool {
	name := strings.TrimPrefix(frame.Function, "_")
	return strings.HasPrefix(name, "Py") && !strings.HasPrefix(name, "PyInit_")
}

// owns reports whether a frame is the interpreter's, and not an extension's or an embedding program's.
func (p *process) owns(frame *report.Frame) bool {
	if isInterpreterFile(frame.Module) || strings.Contains(frame.File, "/include/python3") {
		return true
	}
	if p.isStandardModule(frame) || p.makesForeignCall(frame) {
		return true
	}
	hasOwnName := hasReservedName(frame) || onlyMakesCall(frame.Function) || strings.HasPrefix(frame.Function, "_TAIL_CALL_")
	return hasOwnName && p.interpreterIn(p.ModuleOf(frame)) != nil
}

// isStandardModule reports whether a frame lies in one of the extensions that come with Python.
func (p *process) isStandardModule(frame *report.Frame) bool {
	if !strings.Contains(frame.Module, ".cpython-") {
		return false
	}
	m := p.ModuleOf(frame)
	return m != nil && path.Base(path.Dir(m.Path)) == "lib-dynload"
}

// makesForeignCall reports whether a frame is part of how ctypes or cffi calls C, which is the same for every function.
func (p *process) makesForeignCall(frame *report.Frame) bool {
	isLibffi := lang.HasAnyPrefix(frame.Module, "libffi.so", "libffi-")
	return isLibffi && p.usesLibffi || strings.HasPrefix(frame.Module, "_cffi_backend.")
}

// partOfScript is for a Python frame.
func partOfScript(frame *report.Frame) lang.Part {
	name := frame.Function
	// From 3.12 on these have no frame, and the function around them has their line.
	isComprehension := slices.Contains([]string{"<listcomp>", "<setcomp>", "<dictcomp>"}, name)
	if isComprehension {
		return lang.Part{IsLibrary: true}
	}
	if isLibraryFile(frame.File) {
		return lang.Part{IsDependency: true}
	}
	return lang.Part{IsUsers: true, IsMain: name == "<module>" || name == "main", IsTest: strings.HasPrefix(name, "test")}
}

var standardFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/lib(?:32|64)?/python3(?:\.\d+t?|\d+t?\.zip)/([^/]+)`)
})

// isLibraryFile reports whether a file is the standard library's or pytest's. Any other package may be the user's own, installed for its tests.
func isLibraryFile(file string) bool {
	if strings.HasPrefix(file, "<frozen ") {
		return true
	}
	if _, inPackages, isInstalled := strings.Cut(file, "-packages/"); isInstalled {
		return lang.HasAnyPrefix(inPackages, "_pytest/", "pytest/", "pluggy/")
	}
	match := standardFolder().FindStringSubmatch(file)
	// The folder test has CPython's own tests.
	return match != nil && match[1] != "test"
}
