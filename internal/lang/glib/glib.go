// Package glib knows GLib, GObject and GIO: their frames, and the text of an assertion or a fatal message.
package glib

import (
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/lang"
	"corestack/internal/report"
)

type library struct{ *lang.Process }

// New returns the GLib of a process.
func New(process *lang.Process) lang.Runtime {
	return lang.Runtime{PartOf: partOf, Explain: library{process}.explain}
}

// loggers end the process if their message is fatal.
var loggers = []string{"g_log", "g_logv", "g_log_structured", "g_log_structured_array", "g_log_structured_standard", "g_log_variant"}

func isAssertion(function string) bool { return strings.HasPrefix(function, "g_assertion_message") }

func partOf(frame *report.Frame) lang.Part {
	if !isLibrary(frame) {
		return lang.Part{}
	}
	name := frame.Function
	isLogger := slices.Contains(loggers, name)
	part := lang.Part{
		IsDependency:  true,
		RunsOtherCode: strings.HasPrefix(name, "g_main_context_") || name == "g_main_dispatch" || name == "g_main_loop_run",
		PassesOn:      isLogger || name == "g_return_if_fail_warning",
		CallsHandler:  isLogger,
		EndsOnRequest: name == "g_abort",
	}
	if isAssertion(name) {
		part.Reports = report.Assert
	}
	return part
}

func isLibrary(frame *report.Frame) bool {
	isLibraryFile := lang.HasAnyPrefix(frame.Module, "libglib-2.0", "libgobject-2.0", "libgio-2.0", "libgmodule-2.0", "libgthread-2.0")
	isHeader := strings.Contains(frame.File, "/include/glib-2.0/")
	// In a static program, the sources or the lack of any lines show it.
	isLinkedSource := strings.HasPrefix(frame.Function, "g_") && strings.Contains(frame.File, "glib/g")
	isLinkedReporter := frame.File == "" && (slices.Contains(loggers, frame.Function) || isAssertion(frame.Function))
	return isLibraryFile || isHeader || isLinkedSource || isLinkedReporter
}

func (l library) explain(failure lang.Failure) (lang.Explanation, bool) {
	if at := failure.Frames.IndexOf(isAssertion); at >= 0 {
		return l.explainAssertion(failure.Frames[at]), true
	}
	// Any other signal is a fault in writing a message.
	signal := l.Dump.Signal.Name
	isOnPurpose := signal == arch.SIGTRAP || signal == arch.SIGABRT
	at := failure.Frames.IndexOf(lang.Named(loggers...))
	if at < 0 || !isOnPurpose || !failure.IsUnspecific() || !isLibrary(failure.Frames[at].Outer()) {
		return lang.Explanation{}, false
	}
	return lang.Explanation{Kind: report.Abort, Message: l.loggedText(failure)}, true
}
