// Package python knows CPython: the interpreter's own frames, and the text of a fatal error.
package python

import (
	"regexp"
	"strings"
	"sync"

	"corestack/internal/lang"
	"corestack/internal/module"
	"corestack/internal/report"
)

type interpreter struct {
	*lang.Process
	// embeds says of each module that was asked about whether the interpreter is linked into it.
	embeds map[*module.Module]bool
}

// New returns the interpreter of a process.
func New(process *lang.Process) lang.Runtime {
	p := interpreter{Process: process, embeds: map[*module.Module]bool{}}
	return lang.Runtime{PartOf: p.partOf, Explain: p.explain}
}

// messageArgument says which argument of each function that reports a fatal error is the text.
var messageArgument = map[string]int{"Py_FatalError": 0, "_Py_FatalErrorFunc": 1, "_Py_FatalErrorFormat": 1}

func (p interpreter) partOf(frame *report.Frame) lang.Part {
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

// owns reports whether a frame is the interpreter's, and not an extension's or an embedding program's.
func (p interpreter) owns(frame *report.Frame) bool {
	if strings.Contains(frame.Module, "python") && fileName().MatchString(frame.Module) {
		return true
	}
	if strings.Contains(frame.File, "/include/python3") {
		return true
	}
	isReserved := lang.HasAnyPrefix(frame.Function, "Py", "_Py") && !strings.HasPrefix(frame.Function, "PyInit_")
	return isReserved && p.isLinkedInto(p.ModuleOf(frame))
}

func (p interpreter) isLinkedInto(m *module.Module) bool {
	if _, isKnown := p.embeds[m]; !isKnown && m != nil {
		_, p.embeds[m] = m.Variable("_PyRuntime")
	}
	return p.embeds[m]
}

// explain takes the text from the call, since the interpreter prints it and keeps no copy.
func (p interpreter) explain(failure lang.Failure) (lang.Explanation, bool) {
	for function, argument := range messageArgument {
		caller, isFatal := failure.CallerOf(function)
		if !isFatal {
			continue
		}
		text := p.TextArgument(caller, argument)
		// The text of a format would show its directives in place of the values.
		if function == "_Py_FatalErrorFormat" && strings.Contains(text, "%") {
			text = ""
		}
		return lang.Explanation{Kind: report.Abort, Message: text}, true
	}
	return lang.Explanation{}, false
}
