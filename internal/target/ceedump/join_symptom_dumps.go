package ceedump

import (
	"cmp"
	"slices"

	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// LE ends an unhandled condition with these user abends. Its other abends, such as U4093, are failures of their own.
const (
	abendUnhandled   = 4038
	abendDumpRequest = 4039
)

func isEndingAbend(abend mvs.Abend) bool {
	return abend.IsFromLE() && (abend.User == abendUnhandled || abend.User == abendDumpRequest)
}

// canEndWith reports whether LE can have ended a thread's failure with an abend.
// It uses its other codes when it cannot start or its own handler fails, and then says why with no location.
func (t *thread) canEndWith(abend mvs.Abend) bool {
	hasOnlyNotice := t.firstNotice != nil && t.isFromLE()
	return isEndingAbend(abend) || abend.IsFromLE() && hasOnlyNotice
}

// addSymptomDumps adds those that pass a test.
func (j *joinedAccounts) addSymptomDumps(dumps []*symptomAccount, isWanted func(*symptomAccount) bool) {
	unfailed := j.onlyTraceback()
	for _, dump := range dumps {
		if !isWanted(dump) || j.joinSymptomDump(dump) || j.joinEnding(dump, unfailed) {
			continue
		}
		dump.symptoms = dump // A copy of the dump is compared with this one.
		lone := j.addLoneAccount(dump.condition, dump.origin, bySymptomDump)
		lone.incident.storage = dump.storage
	}
}

// onlyTraceback returns nil unless the text has just one traceback, which shows no failure and which the program did not ask for.
// A pasted traceback may have lost the row or the column that shows its failure.
func (j *joinedAccounts) onlyTraceback() *thread {
	var only *thread
	for _, in := range j.incidents {
		if in.teller != byCEEDUMP && !in.threads[0].isFromLE() {
			continue
		}
		if only != nil || in.isSnapshot() || len(in.threads) > 1 || in.hasFailedThread() {
			return nil
		}
		only = in.threads[0]
	}
	return only
}

// joinSymptomDump joins a dump to the nearest condition that it fits, and reports whether there is one.
func (j *joinedAccounts) joinSymptomDump(dump *symptomAccount) bool {
	var nearest *thread
	var fitted *condition
	for t := range j.threadsNear(dump.position, &dump.origin) {
		i := slices.IndexFunc(t.conditions, dump.fits)
		if i < 0 {
			continue
		}
		if nearest != nil {
			// The dump may be of either failure, so it adds nothing to them.
			fitted.symptoms = dump
			return true
		}
		nearest = t
		fitted = t.conditions[i]
	}
	if nearest == nil {
		return false
	}
	nearest.learnFromDump(fitted, dump)
	fitted.symptoms = dump
	return true
}

// learnFromDump adds to a condition what its symptom dump says.
func (t *thread) learnFromDump(c *condition, dump *symptomAccount) {
	t.incident.fillFrom(&dump.origin)
	t.learnAbend(c, dump.abend)
	if len(t.frames) == 0 && t.firstNotice != nil && (dump.showsPlaceOfFault() || !t.isFromLE()) {
		t.takeFrameOf(dump.condition)
	}
	// Two runs can fail at one place with other data.
	isAnotherRun := c.symptoms != nil && valuesDiffer(c.symptoms.stamp, dump.stamp)
	if !dump.showsPlaceOfFault() || isAnotherRun {
		return
	}
	if c.state == nil || !c.state.hasInterruption || c.state.Regs.Known == 0 {
		c.state = dump.state
	}
	t.incident.storage.add(dump.storage.runs...)
	t.incident.storage.batch = cmp.Or(t.incident.storage.batch, dump.storage.batch)

	// A nameless frame is signed by its module, and its signature must not depend on which other messages were saved.
	f := c.frame
	if f == nil || f.Symbol == "" || f.CallInstruction == nil {
		return
	}
	f.PC = dump.frame.PC
	if f.Entry != nil && dump.frame.ModuleAddress != nil && !dump.moduleExcludes(f.Entry) {
		f.Module = cmp.Or(f.Module, dump.module())
		f.ModuleAddress = dump.frame.ModuleAddress
	}
}

// joinEnding takes a dump of LE's own abend as the end of a failure that lacks one, and reports whether it could.
// unfailed is a thread that can take it although it shows no failure, or nil.
func (j *joinedAccounts) joinEnding(dump *symptomAccount, unfailed *thread) bool {
	if !dump.abend.IsFromLE() || !dump.mayBeFromLE() {
		return false
	}
	var ended *thread
	candidates := 0
	for t := range j.threadsNear(dump.position, &dump.origin) {
		isFailure := t == unfailed || t.failed() && t.incident.teller != bySymptomDump
		if !isFailure || !t.canEndWith(dump.abend) {
			continue
		}
		candidates++
		i := slices.IndexFunc(t.endingDumps, dump.hasSameCode)
		if i >= 0 && dump.isCopyOf(t.endingDumps[i]) {
			return true
		}
		if i < 0 && ended == nil {
			ended = t
		}
	}
	if ended == nil {
		return false
	}
	// Where several failures could have ended so, none is said to.
	if candidates == 1 {
		ended.incident.fillFrom(&dump.origin)
		if len(ended.endingDumps) == 0 && !isEndingAbend(ended.originalCondition().abend) {
			ended.ending = dump.abend
		}
	}
	ended.endingDumps = append(ended.endingDumps, dump)
	return true
}

// isEnding reports whether a dump shows LE ending an unhandled condition.
func (s *symptomAccount) isEnding() bool { return isEndingAbend(s.abend) && s.mayBeFromLE() }

// mayBeFromLE reports whether LE can have issued a dump's abend. Debugging tools issue U4039 for LE, from modules of their own.
func (s *symptomAccount) mayBeFromLE() bool {
	return s.abend.User == abendDumpRequest || s.module() == "" || isRuntimeName(s.module())
}

func (s *symptomAccount) hasSameCode(other *symptomAccount) bool {
	return s.abend.Code() == other.abend.Code()
}

// isCopyOf reports whether two dumps of LE's abend are one. All such dumps are at one place, so their stamps tell them apart.
func (s *symptomAccount) isCopyOf(other *symptomAccount) bool {
	return !s.disagreesWith(other) && !valuesDiffer(s.stamp, other.stamp)
}

// disagreesWith compares the abends, address spaces and places of two dumps.
func (s *symptomAccount) disagreesWith(other *symptomAccount) bool {
	if abendsDiffer(s.abend, other.abend) || s.origin.differsFrom(&other.origin) {
		return true
	}
	a := s.frame
	b := other.frame
	if a == nil || b == nil {
		return false
	}
	return knownToDiffer(a.PC, b.PC) || valuesDiffer(a.Module, b.Module) || knownToDiffer(a.ModuleAddress, b.ModuleAddress)
}

// fits reports whether a dump is of a condition's failure.
func (s *symptomAccount) fits(c *condition) bool {
	if !s.abend.Occurred() || !c.standsFor(s.abend) {
		return false
	}
	// A failure has one symptom dump, so another fits only if it shows the same place again.
	if earlier := c.symptoms; earlier != nil {
		return s.frame != nil && earlier.frame != nil && !s.disagreesWith(earlier)
	}
	return !s.showsPlaceOfFault() || c.frame == nil || s.isAt(c.frame)
}

// showsPlaceOfFault reports whether the PSW is where LE would place the fault.
// It is not when the system or LE issued the abend on the program's behalf.
func (s *symptomAccount) showsPlaceOfFault() bool {
	if s.frame == nil {
		return false
	}
	if s.isAbendCall && isRuntimeName(s.module()) {
		return false
	}
	return s.abend.IsProgramCheck() || s.abend.System == 0
}

// isAt reports whether a dump's PSW and module can be those of a fault in a frame.
func (s *symptomAccount) isAt(f *frame) bool {
	pc := *s.frame.PC
	switch {
	case f.PC != nil:
		if *f.PC != pc {
			return false
		}
	case f.CallInstruction != nil:
		instruction := withoutModeBit(*f.CallInstruction)
		if pc < instruction || pc > instruction+mvs.MaxInstructionLength {
			return false
		}
	}
	// After a wild branch, or a call to code that has no frame, the PSW is in another module than the frame's routine.
	if f.hasDamagedRow || s.moduleExcludes(f.Entry) {
		return true
	}
	return !modulesDiffer(f.Module, s.module())
}

// moduleExcludes reports whether an address is known to lie outside the part of the dump's module that precedes the PSW.
func (s *symptomAccount) moduleExcludes(address *report.Address) bool {
	if address == nil || s.frame.ModuleAddress == nil {
		return false
	}
	pc := *s.frame.PC
	moduleStart := pc - *s.frame.ModuleAddress
	plain := withoutModeBit(*address)
	return plain < moduleStart || plain > pc
}
