package dsa

import (
	"strings"

	"corestack/internal/format/le"
	"corestack/internal/report"
)

// unwindUp finds the routine and the caller of a frame in R13: a standard DSA or a plain save area.
func (t *trace) unwindUp(p *position) (callerLink, error) {
	// The frame gets a name even if its back chain is broken, so that error waits.
	link, chainErr := t.followBackChain(p)
	isDispatcher := t.isUpDispatcher(p.DSA)
	if isDispatcher {
		t.searchUpDispatcher(p, link.dsa)
	}

	entry := link.calleeEntry
	if t.visited[link.dsa] || t.isInterrupted(link.dsa) {
		entry = 0 // the registers in that area were saved by some other call
	}
	if !p.HasPC {
		p.Instruction = entry
	}
	if p.isStopped() {
		if frameless, ok := t.unwindFrameless(p, entry); ok {
			return frameless, nil
		}
	}
	isConsistent := t.identifyUpRoutine(p, entry, isDispatcher)
	if chainErr != nil {
		return callerLink{}, chainErr
	}
	if !isConsistent {
		link.trust = report.Guessed
	}
	if t.hasJumpedAway(p, entry) {
		link.mayFollowGap = true
	}

	// Unless LE itself called the dispatcher, a fault entered it, and the R14 in the area is of some earlier call.
	calledByLE := t.isInLE(link.returnTo.Address)
	if isDispatcher && !calledByLE {
		link.isReturnStale = true
		return link, nil
	}
	return t.followSystemExit(link)
}

// hasJumpedAway reports whether a stopped frame is in unknown code, far from the routine at entry that owns its area.
// Nothing then says from where that routine jumped.
func (t *trace) hasJumpedAway(p *position, entry uint64) bool {
	if !p.isStopped() || p.Routine != nil || entry == 0 {
		return false
	}
	return t.code.At(entry) != nil && !t.mayHold(entry, p.Instruction)
}

// isInLE reports whether the nearest routine before addr is one of LE's own.
func (t *trace) isInLE(addr uint64) bool {
	r := t.code.Before(addr)
	return r != nil && strings.HasPrefix(r.Name, "CEE")
}

// followSystemExit deals with a link that returns to SVC 3, by which a program that the system
// started ends. If it was started by LINK, a request block has its caller. Any other link stays as it is.
func (t *trace) followSystemExit(link callerLink) (callerLink, error) {
	const svcExit = 3
	if link.format == report.Down || t.Field(link.returnTo.Address, 0, svcLength) != svcInstruction(svcExit) {
		return link, nil
	}
	if t.isDummyDSA(link.dsa) || t.isInterrupted(link.dsa) {
		return link, nil
	}
	for i := range t.task.States {
		state := &t.task.States[i].State
		if saveAreaOf(state) == link.dsa && t.followsSVC(state.Address) {
			link.returnTo = state.PSW
			return link, nil
		}
	}
	// The area that the system gives a task's first program is chained to no other.
	if t.Field(link.dsa, saveAreaBackChain, 4) != 0 {
		return callerLink{}, report.NoUnwindRule.Because("the last frame returns to the system, and no request block says who linked to it")
	}
	return callerLink{}, errOutermost
}

// identifyUpRoutine sets a frame's routine. It weighs the entry point that was saved, which may be zero, against the
// nearest one in the code. It returns false if the saved one is provably another routine's, so that the back chain is suspect.
func (t *trace) identifyUpRoutine(p *position, entry uint64, isDispatcher bool) (isConsistent bool) {
	saved := t.code.At(entry)
	nearest := t.nearestUpRoutine(p.Place())
	if isDispatcher {
		p.Routine = dispatcherRoutine(nearest) // it saves no entry point
		return true
	}

	isInReach := t.mayHold(entry, p.Place())
	if isInReach && saved != nil && saved.Linkage != le.XPLINK {
		// A nearer entry point wins, unless the frame's size speaks for the saved one.
		hasNearer := nearest != nil && nearest.Entry > entry
		if !hasNearer || t.hasFrameSizeOf(saved, p.DSA) {
			p.Routine = saved
			return true
		}
	}
	if nearest != nil {
		if t.hasFrameSizeOf(nearest, p.DSA) || nearest.Covers(p.Place()) {
			p.Routine = nearest
			return saved == nil || saved.Linkage != le.Standard
		}
	}
	isSavedNearest := nearest == nil || nearest.Entry < entry
	if isInReach && saved == nil && isSavedNearest {
		p.Routine = t.unmarkedRoutine(entry)
	}
	return true
}

// dispatcherRoutine returns the nearest routine if that is the dispatcher, and otherwise one that has only its name.
func dispatcherRoutine(nearest *le.Routine) *le.Routine {
	if nearest != nil && nearest.Name == dispatcherName {
		return nearest
	}
	return &le.Routine{Linkage: le.Standard, Name: dispatcherName}
}

// unmarkedRoutine describes an entry point with no eyecatcher or name. It takes that of the load module that is entered there.
func (t *trace) unmarkedRoutine(entry uint64) *le.Routine {
	r := &le.Routine{Entry: entry, Linkage: le.Plain}
	if module := t.modules.At(entry); module != nil && module.Entry == entry && t.Dumped(entry) {
		r.Name = module.Name
	}
	return r
}

// nearestUpRoutine returns the routine that starts before addr, if it uses the upward stack and may hold addr.
func (t *trace) nearestUpRoutine(addr uint64) *le.Routine {
	r := t.code.Before(addr)
	if r == nil || r.Linkage == le.XPLINK || !t.mayHold(r.Entry, addr) {
		return nil
	}
	return r
}

// hasFrameSizeOf reports whether the standard frame at dsa has the size that r asks for.
func (t *trace) hasFrameSizeOf(r *le.Routine, dsa uint64) bool {
	return r.FrameSize != 0 && t.Pointer(dsa, dsaNextAvailable) == dsa+r.FrameSize
}
