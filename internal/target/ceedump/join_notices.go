package ceedump

import (
	"cmp"
	"slices"

	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// A failure accounts for at most one notice of each kind, and only one that agrees with it in all that both state.

// claim is a notice that a failure accounts for.
type claim struct {
	*notice
	thread *thread
	// isDoubtful says that the notice could be another failure's, or that another notice could be this failure's. It then adds nothing.
	isDoubtful bool
}

// copyKey has what the copies of one notice share.
type copyKey struct {
	job, step, jobStep string
	program            string
	cause              string
	pc                 report.Address
}

func (n *notice) copyKey() copyKey {
	key := copyKey{job: n.origin.job, step: n.origin.Step, jobStep: n.origin.jobStep, program: n.program, cause: n.condition.id + n.abend.Code()}
	if n.state != nil {
		key.pc = report.Address(n.state.Address)
	}
	return key
}

// addNotices adds the notices of some kinds, one kind after another.
func (j *joinedAccounts) addNotices(notices []*notice, kinds ...noticeKind) {
	for _, kind := range kinds {
		var claims []*claim
		seen := map[copyKey]*notice{}
		for _, n := range notices {
			if n.kind != kind {
				continue
			}
			if earlier := seen[n.copyKey()]; earlier != nil && kind.isPrintedTwice() && !abendsDiffer(earlier.abend, n.abend) {
				continue
			}
			seen[n.copyKey()] = n
			if c := j.addNotice(n); c != nil {
				claims = append(claims, c)
			}
		}
		for _, c := range claims {
			if !c.isDoubtful {
				c.thread.learnFrom(c.notice)
			}
		}
	}
}

// addNotice returns nil if the notice is a failure of its own.
func (j *joinedAccounts) addNotice(n *notice) *claim {
	var made *claim
	var rivals []*claim
	agreeing := 0
	for t := range j.threadsNear(n.position, &n.origin) {
		if !t.failed() || !n.agreesWith(t) {
			continue
		}
		agreeing++
		if rival := t.claimLike(n); rival != nil {
			rivals = append(rivals, rival)
		} else if made == nil {
			made = &claim{notice: n, thread: t}
		}
		if made != nil && agreeing > 1 {
			break
		}
	}
	for _, rival := range rivals {
		rival.isDoubtful = true
	}
	if made == nil {
		j.addLoneNotice(n)
		return nil
	}
	made.isDoubtful = agreeing > 1
	made.thread.notices = append(made.thread.notices, made)
	return made
}

// claimLike returns the thread's claim to a notice of the same kind, or nil.
func (t *thread) claimLike(n *notice) *claim {
	for _, c := range t.notices {
		if c.kind == n.kind && c.id == n.id {
			return c
		}
	}
	return nil
}

func (j *joinedAccounts) addLoneNotice(n *notice) {
	// A fault in LE's handler makes it print one console message for each condition, the first of which is the cause.
	if first := j.consoleFailureJustBefore(n); first != nil {
		first.addRelated(report.Message{ID: consoleID, Text: "CONDITION=" + n.condition.id + " in " + cmp.Or(n.program, "an unknown program")})
		first.incident.position = n.position
		return
	}
	t := j.addLoneAccount(n.condition, n.origin, byNotice)
	t.firstNotice = n
	t.notices = []*claim{{notice: n, thread: t}}
}

// consoleFailureJustBefore returns nil unless a console message directly follows another that is a failure of its own.
func (j *joinedAccounts) consoleFailureJustBefore(n *notice) *thread {
	before := j.indexAfter(n.position) - 1
	if n.kind != consoleCondition || n.condition.id == "" || before < 0 {
		return nil
	}
	in := j.incidents[before]
	t := in.threads[0]
	isOnlyOnConsole := t.firstNotice != nil && t.firstNotice.kind == consoleCondition
	if isOnlyOnConsole && in.position == n.position-1 {
		return t
	}
	return nil
}

// learnFrom adds to a failure what a notice says of it.
func (t *thread) learnFrom(n *notice) {
	t.incident.fillFrom(&n.origin)
	t.addRelated(n.related...)
	c := t.originalCondition()
	if len(t.conditions) == 0 {
		return
	}
	if t.canEndWith(n.abend) && !c.standsFor(n.abend) {
		t.noteEnding(n.abend)
		return
	}
	if !n.tellsOf(c) {
		return
	}
	t.takeFrameOf(n.condition)
	if n.kind == consoleCondition {
		c.state = cmp.Or(c.state, n.state)
	}
	if n.abend.Occurred() {
		t.learnAbend(c, n.abend)
	}
	if t.firstNotice != nil && c.message == "" && c.id == "" {
		c.message = n.message
	}
}

// learnAbend takes the abend that another account gives for a condition. That account may have the reason, which a message often lacks.
func (t *thread) learnAbend(c *condition, abend mvs.Abend) {
	switch {
	case c.abend.HasReason:
	case c.abend.Occurred() || !t.hasTable():
		c.abend = abend
	default:
		// A traceback's signature must not depend on which other messages were saved with it.
		t.noteEnding(abend)
	}
}

// noteEnding keeps the first abend that is said to have ended the thread.
func (t *thread) noteEnding(abend mvs.Abend) {
	t.ending = cmp.Or(t.ending, abend)
}

// agreesWith reports whether a notice can be of a thread's failure, if they are of one origin.
func (n *notice) agreesWith(t *thread) bool {
	return n.causeAgreesWith(t) && n.programAgreesWith(t) && n.placeAgreesWith(t)
}

// programAgreesWith reports whether the program that a notice names can be on a thread's stack.
func (n *notice) programAgreesWith(t *thread) bool {
	const consoleNameWidth = 14 // CEE0374C cuts a routine's name at this length.
	if n.program == "" || isRuntimeName(n.program) {
		return true
	}
	// Under CICS a traceback has no load modules, so it may not show the program's name at all.
	if n.origin.Transaction != "" && n.origin.Transaction == t.incident.Transaction {
		return true
	}
	if len(t.frames) == 0 {
		return t.firstNotice == nil || !valuesDiffer(t.firstNotice.program, n.program)
	}
	unit := ""
	if n.frame != nil {
		unit = n.frame.CompileUnit
	}
	return slices.ContainsFunc(t.frames, func(f *frame) bool {
		names := []string{f.Symbol, firstBytes(f.Symbol, consoleNameWidth), f.CompileUnit, f.Module}
		return slices.Contains(names, n.program) || unit != "" && slices.Contains(names, unit)
	})
}

// placeAgreesWith compares what numbers a notice has: its offset in a compile unit, and its PSW.
func (n *notice) placeAgreesWith(t *thread) bool {
	if n.frame == nil {
		return true
	}
	isInUnit := func(f *frame) bool { return f.unitOffset != nil && f.CompileUnit == n.frame.CompileUnit }
	isAtOffset := func(f *frame) bool { return isInUnit(f) && *f.unitOffset == *n.frame.unitOffset }
	if n.frame.unitOffset != nil && slices.ContainsFunc(t.frames, isInUnit) {
		return slices.ContainsFunc(t.frames, isAtOffset)
	}
	mayBeAtPSW := func(c *condition) bool { return c.frame == nil || !knownToDiffer(c.frame.PC, n.frame.PC) }
	return len(t.conditions) == 0 || slices.ContainsFunc(t.conditions, mayBeAtPSW)
}

func (n *notice) causeAgreesWith(t *thread) bool {
	if n.kind == wrapperMessage {
		return t.isFromLE() || t.ending.Occurred() || t.originalCondition().abend.IsFromLE()
	}
	if t.isFromLE() && t.canEndWith(n.abend) {
		return true
	}
	return slices.ContainsFunc(t.conditions, n.tellsOf)
}

// tellsOf reports whether the cause that a notice gives is a condition's.
func (n *notice) tellsOf(c *condition) bool {
	switch {
	case n.condition.id != "":
		bothNameCause := c.id != "" && !c.isVague() && !n.isVague()
		return bothNameCause && !c.contradicts(n.condition)
	case n.abend.Occurred():
		return c.standsFor(n.abend)
	case n.cicsCode != "":
		return c.hasCICSCode(n.cicsCode)
	}
	return true // It is cut before its cause.
}
