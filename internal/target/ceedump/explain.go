package ceedump

import (
	"slices"
	"strings"

	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
)

// A failure that was read explains at most one sign of each kind, and only one that agrees with it in all that both state.

// wrapperIDs are the messages that only pass on the failure that another message states.
var wrapperIDs = []string{le.Unhandled, "CEE3322C"}

// explainer matches signs with the failures that were read.
type explainer struct {
	failures []*thread
	// explained has the sign of each kind that each failure accounts for.
	explained map[failureAndKind]sign
	// programs has every name by which a sign can refer to a frame of each failure.
	programs map[*thread]map[string]bool
}

type failureAndKind struct {
	failure *thread
	kind    signKind
}

func newExplainer(failures []*thread) *explainer {
	e := &explainer{failures: failures, explained: map[failureAndKind]sign{}, programs: map[*thread]map[string]bool{}}
	for _, t := range failures {
		e.programs[t] = programNames(t)
	}
	return e
}

// programNames returns the names of a thread's routines, compile units and load modules.
func programNames(t *thread) map[string]bool {
	const consoleNameWidth = 14 // CEE0374C cuts a routine's name at this length.
	names := map[string]bool{}
	for _, f := range t.frames {
		names[f.Symbol] = true
		names[firstBytes(f.Symbol, consoleNameWidth)] = true
		names[f.CompileUnit] = true
		names[f.Module] = true
	}
	return names
}

// explain finds a failure for a sign, and reports whether there is one.
func (e *explainer) explain(s sign) bool {
	for _, t := range e.failures {
		key := failureAndKind{failure: t, kind: s.kind}
		earlier, isTaken := e.explained[key]
		if isTaken && s.repeats(earlier) {
			return true
		}
		if !isTaken && e.agrees(s, t) {
			e.explained[key] = s
			return true
		}
	}
	return false
}

// repeats reports whether a sign is another copy of an earlier one of its kind.
// JES keeps what goes to the console both in its log and among the job's messages, and IPCS lists a symptom twice.
func (s sign) repeats(earlier sign) bool {
	switch s.kind {
	case stepEnd:
		isSameStep := s.job == earlier.job && s.steps == earlier.steps
		return isSameStep && !abendsDiffer(s.abend, earlier.abend)
	case consoleCondition, symptomString:
		return s.name == earlier.name && s.program == earlier.program
	}
	return false
}

// agrees reports whether a sign can be of a thread's failure.
func (e *explainer) agrees(s sign, t *thread) bool {
	return s.isFrom(t.incident.origin) && e.programAgrees(s, t) && s.causeAgreesWith(t)
}

// isFrom reports whether a sign can be from a job, step or transaction.
func (s sign) isFrom(o origin) bool {
	if valuesDiffer(s.job, o.job) || valuesDiffer(s.transaction, o.transaction) {
		return false
	}
	return s.steps == "" || o.step == "" || slices.Contains(strings.Fields(s.steps), o.step)
}

// programAgrees reports whether the program that a sign names can be on a thread's stack.
func (e *explainer) programAgrees(s sign, t *thread) bool {
	namesUserProgram := s.program != "" && s.program != "UNKNOWN" && !isRuntimeName(s.program)
	// Under CICS a traceback has no load modules, so it may not show the program's name at all.
	isSameTransaction := s.transaction != "" && s.transaction == t.incident.transaction
	return !namesUserProgram || isSameTransaction || e.programs[t][s.program]
}

func (s sign) causeAgreesWith(t *thread) bool {
	isFromLE := !t.incident.isSymptomDump
	if isFromLE && s.onlyPassesFailureOn() {
		return true
	}
	return slices.ContainsFunc(t.conditions, s.tellsOf)
}

// onlyPassesFailureOn reports whether a sign is one that can follow any condition that LE finds unhandled.
func (s sign) onlyPassesFailureOn() bool {
	if s.message != nil {
		return slices.Contains(wrapperIDs, s.message.id)
	}
	// CICS shows a user abend as its four digits.
	return isEndingAbend(s.abend) || isEndingAbend(mvs.ParseAbend("U"+s.cicsCode, ""))
}

// tellsOf reports whether the cause that a sign gives is a condition's.
func (s sign) tellsOf(c *condition) bool {
	switch {
	case s.message != nil:
		bothNameCause := c.id != "" && !c.isVague() && !s.message.isVague()
		return bothNameCause && !c.contradicts(s.message)
	case s.abend.Occurred():
		return c.standsFor(s.abend)
	case s.cicsCode != "":
		return c.hasCICSCode(s.cicsCode)
	}
	return s.kind != stepEnd // A step that ends with a code of zero shows no cause to agree with.
}

// hasCICSCode reports whether CICS would end a transaction with a code because of a condition.
func (c *condition) hasCICSCode(code string) bool {
	const (
		programCheck = "ASRA"
		systemAbend  = "ASRB"
	)
	switch code {
	case programCheck:
		return len(c.programChecks()) > 0
	case systemAbend:
		return c.abend.Occurred() && !c.abend.IsProgramCheck()
	}
	return strings.Contains(c.message, code)
}
