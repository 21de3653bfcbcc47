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

// result builds what read returns. There must be at least one incident.
func (p *parser) result(joined *joinedAccounts) *Text {
	threads := joined.threads()
	core.PutFirst(threads, slices.IndexFunc(threads, (*thread).failed))
	leading := threads[0].incident

	text := &Text{Dump: p.describe(leading), Modules: listModules(threads)}
	text.Warnings = p.warnings(threads, joined, p.unreadFailures(leading), text.Dump.Truncated)
	text.Tracebacks = make([]Traceback, len(threads))
	for i, t := range threads {
		text.Tracebacks[i] = t.traceback()
		if len(joined.incidents) > 1 {
			text.Tracebacks[i].Thread.Report = t.incident.number
		}
	}
	return text
}

// describe says what the text is, and where one of its incidents happened.
func (p *parser) describe(in *incident) report.Dump {
	from := in.origin
	// A run-time message says nothing of its origin, and the CEEDUMP that follows it may have only its heading.
	if first := p.ceedumps[0]; first.isEmpty() && len(p.ceedumps) == 1 && !from.differsFrom(&first.origin) {
		from = first.origin
		from.fillFrom(&in.origin)
	}
	dump := report.Dump{Format: report.ZOSText, OS: arch.ZOS, Arch: p.archName(), PID: from.pid}
	dump.Truncated = slices.ContainsFunc(p.ceedumps, (*incident).isCut)
	dump.Title = from.title
	dump.Release = from.release
	dump.ASID = from.asid
	dump.Job = from.job
	dump.Occasion = from.Occasion
	return dump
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

func (t *thread) traceback() Traceback {
	original := t.originalCondition()
	if !t.hasTable() {
		// A traceback keeps the cause as its message states it, since its signature can be in a known list.
		original.abend = cmp.Or(original.abend, original.impliedAbend())
		t.separateWildAddress(original)
	}
	in := t.incident
	result := Traceback{Job: in.job, Occasion: in.Occasion, Doubt: t.doubt(), hasTable: t.hasTable(), storage: in.storage}
	result.Crash, result.Fault = t.reportCrash(original)
	result.Thread = t.reportThread(original)
	result.Thread.Crashed = t.failed() || t.firstPossibleFault() > 0

	if len(t.frames) > 0 {
		result.newestRegisters = t.frames[0].saved
	}
	if original.frame != nil {
		result.faultRegisters = original.frame.saved
	}
	if state := original.state; state != nil {
		if state.Regs.Known != 0 || result.faultRegisters == nil {
			result.faultRegisters = state
		}
		if state.isProgramCheckOf(original.abend) || state.isProgramCheckOf(original.impliedAbend()) {
			result.programCheck = &state.State
		}
	}
	return result
}

func (t *thread) reportThread(original *condition) report.Thread {
	result := report.Thread{ThreadHead: report.ThreadHead{ID: t.id, Stop: report.Outermost}}
	result.Abend = cmp.Or(t.ending.Code(), original.reportAbend().Code)
	result.Condition = original.id
	result.RelatedMessages = t.related
	left := t.incident.errnos[t.printedID]
	result.Errno = left.number
	result.Errnojr = left.reason
	for _, f := range t.frames {
		result.Frames = append(result.Frames, f.reportFrame())
	}
	if t.enclave != "" {
		markMainProgram(result.Frames, t.enclave)
	}
	if !t.hasOldestFrame() {
		result.Stop = report.EndOfText
		result.StopDetail = "the text shows no further frames"
	}
	if len(t.frames) == 0 {
		result.StopDetail = "the text shows no frame"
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

// firstPossibleFault is for a traceback that has lost the row or the column which shows its failure, but shows LE's
// condition handler, which runs only after one. It returns the index of the first frame that can be the one that
// failed, which is past the last if the text ends too soon. It is zero for any other thread.
func (t *thread) firstPossibleFault() int {
	const conditionHandler = "CEEHDSP"
	if t.failed() {
		return 0
	}
	mayBeFault := func(f *frame) bool { return f.lacksStatus || f.MayFollowGap }
	for i, f := range slices.Backward(t.frames) {
		if f.Symbol != conditionHandler {
			continue
		}
		if distance := slices.IndexFunc(t.frames[i+1:], mayBeFault); distance >= 0 {
			return i + 1 + distance
		}
		if !t.hasOldestFrame() {
			return len(t.frames)
		}
		break
	}
	return 0
}

// reportCrash returns nil if the thread did not fail. It also returns the index of the frame in which the failure began.
func (t *thread) reportCrash(original *condition) (*report.Crash, int) {
	possibleFault := t.firstPossibleFault()
	if !t.failed() && !t.ending.Occurred() && possibleFault == 0 {
		return nil, 0
	}
	crash := &report.Crash{Thread: t.id, Condition: original.id, Message: original.message}
	crash.Abend = original.reportAbend()
	if t.ending.Occurred() {
		crash.Abend = symbolize.Abend(t.ending)
	}
	if possibleFault > 0 {
		return crash, possibleFault
	}

	faultFrame := slices.Index(t.frames, original.frame)
	isUnderHandler := faultFrame > 0
	ledToAnotherAbend := t.ending.Occurred() && (faultFrame == 0 || !original.isVague())
	if isUnderHandler || ledToAnotherAbend {
		crash.Original = &report.Original{Fault: report.Fault{Abend: original.reportAbend()}}
	}
	if crash.Original != nil && faultFrame >= 0 {
		crash.Original.Frame = &faultFrame
	}
	return crash, max(faultFrame, 0)
}

func (c *condition) reportAbend() report.Abend {
	if c.cicsCode != "" && !c.abend.Occurred() {
		return report.Abend{Code: c.cicsCode, Meaning: cicsMeaning(c.cicsCode)}
	}
	return symbolize.Abend(c.abend)
}

// doubt says why the text does not show enough of a thread's failure. It is empty if the text does.
func (t *thread) doubt() string {
	// A run-time message is a whole account by itself, so it makes up for a cut.
	if t.incident.isCut() && !t.hasMessage {
		return "the CEEDUMP is cut short"
	}
	if t.failed() && t.originalCondition().isVague() || t.firstPossibleFault() > 0 {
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
