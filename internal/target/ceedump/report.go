package ceedump

import (
	"cmp"
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/mvs"
	"corestack/internal/lang/langenv"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// result joins the accounts of each failure. It is nil if there are none.
func (p *parser) result(text string) *Text {
	for _, in := range p.incidents {
		in.threads = slices.DeleteFunc(in.threads, (*thread).isEmpty)
		for _, t := range in.threads {
			t.placeConditions()
		}
		p.dump.Truncated = p.dump.Truncated || in.isCut()
		if in.isEmpty() && (in.isCut() || in.isHeaded && !in.isEnded) {
			p.unread = append(p.unread, "a CEEDUMP that ends before its traceback")
		}
	}
	p.incidents = slices.DeleteFunc(p.incidents, (*incident).isEmpty)
	for _, message := range p.messages {
		p.addMessage(message)
	}
	ending := p.addSymptoms()
	if len(p.incidents) == 0 {
		return nil
	}
	result := &Text{Dump: p.dump}
	if p.wide {
		result.Dump.Arch = "s390x"
	} else if p.narrow {
		result.Dump.Arch = "s390"
	}
	threads, numbers := p.ordered()
	failures := 0
	for i, t := range threads {
		in := p.incidents[numbers[t]-1]
		traceback := Traceback{Thread: t.report(), Crash: t.crash(mvs.Abend{}), Job: in.job, Doubt: t.doubt(in)}
		if i == 0 {
			traceback.Crash = t.crash(ending)
			traceback.Thread.Abend = cmp.Or(ending.Code(), traceback.Thread.Abend)
		}
		if len(p.incidents) > 1 {
			traceback.Thread.Report = numbers[t]
		}
		if traceback.Crash != nil {
			failures++
		}
		result.Tracebacks = append(result.Tracebacks, traceback)
	}
	for _, in := range p.incidents {
		if in != p.incidents[numbers[threads[0]]-1] && in.isCut() && !slices.ContainsFunc(in.threads, (*thread).failed) {
			p.unread = append(p.unread, "a CEEDUMP that ends before the thread that failed")
		}
	}
	p.unread = append(p.unread, unreadSigns(text, p.codes, failures)...)
	result.Modules, result.Warnings = modulesOf(threads), p.warnings(threads)
	if p.dump.Truncated {
		result.Warnings = append(result.Warnings, report.TruncatedDump.Warn("a CEEDUMP in the text is cut short; save all of it, up to the message CEE3846I"))
	}
	if len(p.incidents) > 1 {
		result.Warnings = append(result.Warnings, report.SeveralReports.Warn(
			"the text holds %d reports; the threads of all are shown, and the cause is that of number %d", len(p.incidents), numbers[threads[0]]))
	}
	return result
}

// doubt says why the text does not show enough of a thread's failure. A run-time message is a whole account by itself.
func (t *thread) doubt(in *incident) string {
	switch {
	case in.isCut() && !t.hasMessage:
		return "the CEEDUMP is cut short"
	case t.failed() && t.original().isVague():
		return "the text does not say which condition was raised"
	}
	return ""
}

// ordered lists the threads, the first that failed leading, and numbers their incidents.
func (p *parser) ordered() ([]*thread, map[*thread]int) {
	var threads []*thread
	numbers := map[*thread]int{}
	for i, in := range p.incidents {
		for _, t := range in.threads {
			threads, numbers[t] = append(threads, t), i+1
		}
	}
	core.PutFirst(threads, slices.IndexFunc(threads, (*thread).failed))
	return threads, numbers
}

func (t *thread) failed() bool {
	return len(t.conditions) > 0 || slices.ContainsFunc(t.frames, func(f *frame) bool { return f.isException })
}

// frameOf returns the frame that a condition happened in, or nil. In a recursion, its status tells it from the others.
func (t *thread) frameOf(c *condition) *frame {
	for _, anyStatus := range [...]bool{false, true} {
		if i := slices.IndexFunc(t.frames, func(f *frame) bool { return (anyStatus || f.isException) && c.isAt(f) }); i >= 0 {
			return t.frames[i]
		}
	}
	return nil
}

// placeConditions joins each condition block to its row. Without a table, their locations are the frames.
func (t *thread) placeConditions() {
	for _, c := range t.conditions {
		if f := t.frameOf(c); f != nil {
			f.merge(c.frame)
			c.frame, f.isException = f, true
		} else if c.frame.Offset != nil {
			c.frame.isException, c.frame.MayFollowGap = true, len(t.frames) > 0
			t.frames = append(t.frames, c.frame)
		}
	}
}

// addMessage joins a run-time message to the traceback of the same failure, or makes it an incident.
func (p *parser) addMessage(message *condition) {
	for _, in := range p.incidents {
		for _, t := range in.threads {
			if t.takeMessage(message) {
				return
			}
		}
	}
	p.addIncident(message)
}

// takeMessage reports whether a message is of this thread's failure, and if so adds what it says.
func (t *thread) takeMessage(message *condition) bool {
	f := t.frameOf(message)
	if f == nil {
		return false
	}
	i := slices.IndexFunc(t.conditions, func(c *condition) bool { return c.frame == f })
	if i >= 0 && t.conditions[i].contradicts(message) {
		return false
	}
	f.merge(message.frame)
	message.frame, f.isException, t.hasMessage = f, true, true
	if i < 0 {
		t.conditions = append(t.conditions, message)
	} else if t.conditions[i].isVague() {
		t.conditions[i] = message
	}
	return true
}

func (p *parser) addIncident(c *condition) {
	t := &thread{id: "1", conditions: []*condition{c}}
	if c.frame != nil {
		c.frame.isException, t.frames = true, []*frame{c.frame}
	}
	p.incidents = append(p.incidents, &incident{threads: []*thread{t}})
}

// addSymptoms makes an incident of each symptom dump that is not of a failure
// already known. It returns the abend with which LE ended such a one, if any.
func (p *parser) addSymptoms() (ending mvs.Abend) {
	var known []*condition
	for _, in := range p.incidents {
		for _, t := range in.threads {
			known = append(known, t.conditions...)
		}
	}
	fromLE := len(p.incidents) > 0
	// A failure has one symptom dump, though a job's output may repeat it.
	joined := map[*condition]*condition{}
	for _, c := range p.symptoms {
		isSame := func(k *condition) bool {
			isFree := k.id != "" && joined[k] == nil
			return k.abend.Code() == c.abend.Code() && (isFree || samePC(cmp.Or(joined[k], k), c))
		}
		switch i := slices.IndexFunc(known, isSame); {
		case i >= 0:
			known[i].abend = c.abend // it has the reason
			joined[known[i]] = c
		case c.abend.IsFromLE() && fromLE:
			ending = cmp.Or(ending, c.abend)
		default:
			p.addIncident(c)
			known = append(known, c)
		}
	}
	return ending
}

func samePC(a, b *condition) bool {
	return a.frame != nil && b.frame != nil && a.frame.PC != nil && b.frame.PC != nil && *a.frame.PC == *b.frame.PC
}

// original is the oldest condition, which the others arose from.
func (t *thread) original() *condition {
	if len(t.conditions) > 0 {
		return t.conditions[len(t.conditions)-1]
	}
	for _, f := range slices.Backward(t.frames) {
		if f.isException {
			return &condition{frame: f}
		}
	}
	return &condition{}
}

func (t *thread) crash(ending mvs.Abend) *report.Crash {
	c := t.original()
	if !t.failed() && !ending.Occurred() {
		return nil
	}
	crash := &report.Crash{Thread: t.id, Condition: c.id, Message: c.message}
	crash.Abend = symbolize.Abend(cmp.Or(ending, c.abend))
	if at := slices.Index(t.frames, c.frame); at > 0 || at == 0 && ending.Occurred() {
		crash.Original = &report.Original{Fault: report.Fault{Abend: symbolize.Abend(c.abend)}, Frame: &at}
	}
	return crash
}

func (t *thread) report() report.Thread {
	result := report.Thread{ThreadHead: report.ThreadHead{ID: t.id, Crashed: t.failed(), Stop: report.Outermost}}
	result.Abend, result.Condition = t.original().abend.Code(), t.original().id
	for _, f := range t.frames {
		result.Frames = append(result.Frames, f.Frame)
	}
	// The enclave is named after its main program.
	if t.enclave != "" {
		found := false
		for _, f := range slices.Backward(result.Frames) {
			isMain := !found && f.Symbol == t.enclave
			f.MainProgram, found = &isMain, found || isMain
		}
	}
	// LE starts the second table when it has finished the first.
	if last := t.lastNumber(); last == 0 || t.lastAddressed != last && !langenv.IsRoot(t.frames[len(t.frames)-1].Symbol) {
		result.Stop, result.StopDetail = report.EndOfText, "the text shows no further frames"
	}
	return result
}

func modulesOf(threads []*thread) []report.Module {
	var modules []report.Module
	index := map[string]int{}
	for _, t := range threads {
		for _, f := range t.frames {
			if _, listed := index[f.Module]; !listed && f.Module != "" {
				index[f.Module], modules = len(modules), append(modules, report.Module{Name: f.Module, Match: report.Unverified})
			}
			if f.Module != "" && f.modulePath != f.Module {
				modules[index[f.Module]].Path = cmp.Or(modules[index[f.Module]].Path, f.modulePath)
			}
		}
	}
	return modules
}
