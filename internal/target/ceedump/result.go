package ceedump

import (
	"cmp"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang/langenv"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// result builds what Read returns. There must be at least one incident. body is the text that the sections came from.
func (p *parser) result(joined *joinedAccounts, body string) *Text {
	threads := joined.threads()
	core.PutFirst(threads, slices.IndexFunc(threads, (*thread).failed))

	text := &Text{Dump: p.dump, Modules: listModules(threads)}
	text.Dump.Arch = p.archName()
	text.Tracebacks = buildTracebacks(threads, joined)
	unread := slices.Concat(
		p.unread,
		unreadInCutReports(joined.incidents, threads[0].incident),
		unreadSigns(body, p.readIDs, joined.failures()),
		unreadPastLimit(p.budget),
	)
	text.Warnings = p.warnings(threads, len(joined.incidents), unread)
	return text
}

// archName is empty if the text has no address.
func (p *parser) archName() arch.Name {
	switch {
	case p.has64BitAddress:
		return "s390x"
	case p.has31BitAddress:
		return "s390"
	}
	return ""
}

func buildTracebacks(threads []*thread, joined *joinedAccounts) []Traceback {
	tracebacks := make([]Traceback, len(threads))
	for i, t := range threads {
		tracebacks[i] = Traceback{Thread: t.reportThread(), Crash: t.reportCrash(), Job: t.incident.job, Doubt: t.doubt()}
		if len(joined.incidents) > 1 {
			tracebacks[i].Thread.Report = t.incident.number
		}
	}
	return tracebacks
}

func (t *thread) reportThread() report.Thread {
	original := t.originalCondition()
	result := report.Thread{ThreadHead: report.ThreadHead{ID: t.id, Crashed: t.failed(), Stop: report.Outermost}}
	result.Abend = cmp.Or(t.ending.Code(), original.abend.Code())
	result.Condition = original.id
	for _, f := range t.frames {
		result.Frames = append(result.Frames, f.Frame)
	}
	if t.enclave != "" {
		markMainProgram(result.Frames, t.enclave)
	}
	if !t.hasOldestFrame() {
		result.Stop = report.EndOfText
		result.StopDetail = "the text shows no further frames"
	}
	return result
}

// markMainProgram marks the oldest frame that has the enclave's name, since LE names an enclave after its main program.
func markMainProgram(frames []*report.Frame, enclave string) {
	found := false
	for _, f := range slices.Backward(frames) {
		isMain := !found && f.Symbol == enclave
		f.MainProgram = &isMain
		found = found || isMain
	}
}

// hasOldestFrame reports whether the traceback is known to reach the bottom of the stack.
func (t *thread) hasOldestFrame() bool {
	if t.lastNumber() == 0 {
		return false // No table shows the last frame.
	}
	// LE starts the table of addresses only when it has finished the table of entries.
	bothTablesEndTogether := t.lastAddressed == t.lastNumber()
	last := t.frames[len(t.frames)-1]
	return bothTablesEndTogether || langenv.IsRoot(last.Symbol)
}

// reportCrash returns nil if the thread did not fail.
func (t *thread) reportCrash() *report.Crash {
	if !t.failed() && !t.ending.Occurred() {
		return nil
	}
	original := t.originalCondition()
	crash := &report.Crash{Thread: t.id, Condition: original.id, Message: original.message}
	crash.Abend = symbolize.Abend(cmp.Or(t.ending, original.abend))

	faultFrame := slices.Index(t.frames, original.frame)
	isUnderHandler := faultFrame > 0
	ledToAnotherAbend := faultFrame == 0 && t.ending.Occurred()
	if isUnderHandler || ledToAnotherAbend {
		crash.Original = &report.Original{Fault: report.Fault{Abend: symbolize.Abend(original.abend)}, Frame: &faultFrame}
	}
	return crash
}

// doubt says why the text does not show enough of a thread's failure. It is empty if the text does.
func (t *thread) doubt() string {
	// A run-time message is a whole account by itself, so it makes up for a cut.
	if t.incident.isCut() && !t.hasMessage {
		return "the CEEDUMP is cut short"
	}
	if t.failed() && t.originalCondition().isVague() {
		return "the text does not say which condition was raised"
	}
	return ""
}

// listModules lists the frames' load modules in the order in which they appear, each with the first path given for it.
func listModules(threads []*thread) []report.Module {
	var modules []report.Module
	indexes := map[string]int{}
	for _, t := range threads {
		for _, f := range t.frames {
			if f.Module == "" {
				continue
			}
			i, isListed := indexes[f.Module]
			if !isListed {
				i = len(modules)
				indexes[f.Module] = i
				modules = append(modules, report.Module{Name: f.Module, Match: report.Unverified})
			}
			if f.modulePath != f.Module {
				modules[i].Path = cmp.Or(modules[i].Path, f.modulePath)
			}
		}
	}
	return modules
}
