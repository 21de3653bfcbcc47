package ceedump

import (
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

// addSymptomDumps must come last, since it compares each symptom dump with all the other accounts.
func (j *joinedAccounts) addSymptomDumps(dumps []*symptomAccount) {
	fromLE := j.endedByLE()
	failures := j.failures()
	for _, dump := range dumps {
		if joinSymptomDump(dump, failures) || joinEnding(dump, fromLE) {
			continue
		}
		dump.symptoms = dump // A copy of the dump is compared with this one.
		lone := j.addLoneAccount(dump.condition, origin{asid: dump.asid})
		lone.incident.isSymptomDump = true
		failures = append(failures, lone)
	}
}

// endedByLE lists the threads that LE can have ended with an abend. It must be called before any symptom dump is added.
func (j *joinedAccounts) endedByLE() []*thread {
	failures := j.failures()
	if len(failures) > 0 || len(j.incidents) != 1 {
		return failures
	}
	// A pasted traceback may have lost the row or the column that shows its failure.
	if only := j.incidents[0]; !only.isSnapshot() && len(only.threads) == 1 {
		return only.threads
	}
	return nil
}

// joinSymptomDump joins a dump to the first condition that it fits, and reports whether there is one.
func joinSymptomDump(dump *symptomAccount, failures []*thread) bool {
	for _, t := range failures {
		if valuesDiffer(t.incident.asid, dump.asid) {
			continue
		}
		for _, c := range t.conditions {
			if dump.fits(c) {
				c.abend = dump.abend // The symptom dump has the reason code, which a message may lack.
				c.symptoms = dump
				return true
			}
		}
	}
	return false
}

// joinEnding takes a dump of LE's own abend as the end of a failure that lacks one, and reports whether it could.
func joinEnding(dump *symptomAccount, failures []*thread) bool {
	if !dump.isEnding() {
		return false
	}
	var candidates []*thread
	for _, t := range failures {
		if !valuesDiffer(t.incident.asid, dump.asid) {
			candidates = append(candidates, t)
		}
	}
	for _, t := range candidates {
		i := slices.IndexFunc(t.endingDumps, dump.hasSameCode)
		if i >= 0 && dump.isCopyOf(t.endingDumps[i]) {
			return true
		}
		if i >= 0 {
			continue
		}
		t.endingDumps = append(t.endingDumps, dump)
		// Where several failures could have ended so, none is said to.
		if len(candidates) == 1 && !t.ending.Occurred() {
			t.ending = dump.abend
		}
		return true
	}
	return false
}

// isEnding reports whether a dump shows LE ending a failure. Debugging tools issue U4039 for LE, from modules of their own.
func (s *symptomAccount) isEnding() bool {
	if !isEndingAbend(s.abend) {
		return false
	}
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
	if abendsDiffer(s.abend, other.abend) || valuesDiffer(s.asid, other.asid) {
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
	if !c.abend.Occurred() || abendsDiffer(c.abend, s.abend) {
		return false
	}
	// A failure has one symptom dump, so another fits only if it shows the same place again.
	if earlier := c.symptoms; earlier != nil {
		return s.frame != nil && earlier.frame != nil && !s.disagreesWith(earlier)
	}
	return !s.showsPlaceOfFault() || s.isAt(c.frame)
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
