// Package python knows CPython: the frames of the Python code that it runs, its own frames, and the text of a fatal error.
package python

import (
	"slices"
	"strings"
	"sync"

	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// process is one that may hold an interpreter.
type process struct {
	*lang.Process
	// named are the modules that have an interpreter's name.
	named []*module.Module
	// usesLibffi says that ctypes or cffi is loaded.
	usesLibffi bool
	// interpreters has nil for a module that was asked about, and holds none.
	interpreters map[*module.Module]*interpreter
	// linkedIn returns the program's own, or nil.
	linkedIn func() *interpreter
}

// New returns the interpreter of a process.
func New(native *lang.Process) lang.Runtime {
	p := &process{Process: native, interpreters: map[*module.Module]*interpreter{}}
	p.linkedIn = sync.OnceValue(p.findLinkedIn)
	if native != nil {
		p.noteModules()
	}
	return lang.Runtime{
		PartOf: p.partOf, Explain: p.explain,
		AddScriptFrames: p.addFrames, PartOfScript: partOfScript, Warnings: p.warnings,
	}
}

func (p *process) noteModules() {
	for _, m := range p.Modules.All {
		if isInterpreterFile(m.Name) {
			p.named = append(p.named, m)
		}
		p.usesLibffi = p.usesLibffi || lang.HasAnyPrefix(m.Name, "_ctypes.", "_cffi_backend.")
	}
}

// interpreterIn returns the one that is linked into a module, or nil. The module may be nil.
func (p *process) interpreterIn(m *module.Module) *interpreter {
	in, isKnown := p.interpreters[m]
	if isKnown || m == nil {
		return in
	}
	if runtime, hasRuntime := findRuntime(m); hasRuntime {
		in = &interpreter{Process: p.Process, module: m, runtime: runtime}
	}
	p.interpreters[m] = in
	return in
}

// findRuntime returns the address of _PyRuntime.
func findRuntime(m *module.Module) (uint64, bool) {
	if addr, hasSymbol := m.Variable("_PyRuntime"); hasSymbol {
		return addr, true
	}
	return runtimeSection(m)
}

// runtimeSection serves in a stripped program that exports nothing. _PyRuntime has that section to itself.
func runtimeSection(m *module.Module) (uint64, bool) {
	if m == nil || m.File() == nil {
		return 0, false
	}
	section := m.File().Section(".PyRuntime")
	return section.Addr + m.Bias(), section.Size > 0
}

// interpreterOf returns the one that may have run Python on a stack, or nil. It opens no library that a whole stack does not run through.
func (p *process) interpreterOf(stack *symbolize.Stack) *interpreter {
	for i, frame := range stack.Frames {
		if isRepeat := i > 0 && frame == stack.Frames[i-1]; isRepeat {
			continue
		}
		isNamed := func(m *module.Module) bool { return m.Name == frame.Module }
		if !hasReservedName(frame) && !slices.ContainsFunc(p.named, isNamed) {
			continue
		}
		if in := p.interpreterIn(p.ModuleOf(frame)); in != nil {
			return in
		}
	}
	if in := p.linkedIn(); in != nil || stack.Physical.Stop == report.Outermost {
		return in
	}
	for _, m := range p.named {
		if in := p.interpreterIn(m); in != nil {
			return in
		}
	}
	return nil
}

func (p *process) findLinkedIn() *interpreter {
	if _, isLinkedIn := runtimeSection(p.Modules.Main); isLinkedIn {
		return p.interpreterIn(p.Modules.Main)
	}
	return nil
}

// addFrames is lang.Runtime.AddScriptFrames.
func (p *process) addFrames(stack *symbolize.Stack, memory func() []core.Mapping) {
	in := p.interpreterOf(stack)
	if in == nil {
		return
	}
	in.load()
	if len(in.anchors) > 0 {
		in.splice(stack, memory())
	}
}

func (p *process) warnings() (warnings []report.Warning) {
	for _, m := range p.Modules.All {
		if in := p.interpreters[m]; in != nil {
			warnings = append(warnings, in.warnings()...)
		}
	}
	return warnings
}

// messageArgument says which argument of each function that reports a fatal error is the text.
var messageArgument = map[string]int{"Py_FatalError": 0, "_Py_FatalErrorFunc": 1, "_Py_FatalErrorFormat": 1}

// explain takes the text from the call, since the interpreter prints it and keeps no copy.
func (p *process) explain(failure lang.Failure) (lang.Explanation, bool) {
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
