package dsa

import (
	"corestack/internal/arch"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// StackBias is how far above R4 an XPLINK frame starts. Its first words are the saved R4 to R15.
const StackBias = 2048

// savedRegister reads an address from the XPLINK frame at dsa, where its routine saved a register of its caller.
func (t *trace) savedRegister(mode mvs.Mode, dsa uint64, reg arch.Reg) (uint64, error) {
	wordSize := mode.WordSize()
	slot := dsa + StackBias + uint64(reg-r4)*uint64(wordSize)
	value, err := t.Uint(slot, wordSize)
	if err != nil {
		return 0, unreadable("the last frame's save area", slot, err)
	}
	return mode.Address(value), nil
}

// unwindDown finds the routine and the caller of an XPLINK frame.
func (t *trace) unwindDown(p *position) (callerLink, error) {
	if p.HasPC {
		p.Routine = t.code.Covering(p.Place())
	}
	if p.Routine != nil && startsThread(p.Routine) {
		return callerLink{}, errOutermost
	}
	if p.DSA == 0 {
		return callerLink{}, report.NoUnwindRule.Because("the dump gives no stack pointer for this task")
	}

	trust := report.Exact
	if p.Routine == nil {
		if link, isFrameless := t.identifyUnknownCode(p); isFrameless {
			return link, nil
		}
		trust = report.Derived
	}
	if p.isStopped() && p.Routine != nil {
		if link, applies, err := t.unwindIncompleteFrame(p, trust); applies {
			return link, err
		}
	}

	returnAddress, err := t.savedRegister(p.Mode, p.DSA, r7)
	if err != nil {
		return callerLink{}, err
	}
	if returnAddress == 0 { // this marks a transition frame
		if link, ok := t.unwindDownTransition(p); ok {
			return link, nil
		}
	}
	return t.unwindBuiltFrame(p, returnAddress, report.ByChain, trust)
}

// startsThread recognises the outermost routines of 64-bit threads. They are told by name, since their saved R7 is junk.
func startsThread(r *le.Routine) bool {
	return r.Name == "CELQINIT" || r.Name == "CELQPCMM"
}

// unwindBuiltFrame finds the DSA of the caller of a routine that has moved R4 to its own frame.
func (t *trace) unwindBuiltFrame(p *position, returnAddress uint64, method report.Method, trust report.Trust) (callerLink, error) {
	link := callerLink{format: report.Down, returnTo: pswAt(p.Mode, returnAddress), method: method, trust: trust}
	if p.Routine == nil {
		return t.guessCallerDSA(p, link)
	}
	// A routine that calls alloca moves R4 further once its prolog is over. It always saves R4.
	if p.Routine.Alloca && method != report.ByPrologue {
		savedR4, err := t.savedRegister(p.Mode, p.DSA, r4)
		link.dsa = savedR4
		return link, err
	}
	link.dsa = p.DSA + p.Routine.FrameSize
	t.searchDownDispatcher(p)
	return link, nil
}

// guessCallerDSA completes the link out of an unknown routine with its saved R4. That is a guess: only
// the PPA1 would say whether R4 was saved at all, so the slot may hold some earlier routine's.
func (t *trace) guessCallerDSA(p *position, link callerLink) (callerLink, error) {
	const maxFrameSize = 1 << 30
	savedR4, err := t.savedRegister(p.Mode, p.DSA, r4)
	if err != nil {
		return callerLink{}, err
	}
	if savedR4 > p.DSA && savedR4-p.DSA < maxFrameSize {
		link.dsa = savedR4
		link.trust = report.Guessed
		return link, nil
	}
	if p.HasPC && !t.text.Dumped(p.Place()) {
		return callerLink{}, report.NoUnwindRule.Because(
			"the code at %#x is not in the dump, and its frame does not say where its caller's is", p.PC)
	}
	return callerLink{}, report.NoUnwindRule.Because("no entry marker gives the size of the frame at %#x", p.DSA)
}

// identifyUnknownCode serves an XPLINK frame whose code no PPA1 covers. If it finds the call that
// entered the code, it sets the frame's routine. If the code has no frame, it returns the link to the caller.
func (t *trace) identifyUnknownCode(p *position) (link callerLink, isFrameless bool) {
	// The owner is the routine that built the frame at R4. Stopped code need not be part of it.
	savedR7, _ := t.savedRegister(p.Mode, p.DSA, r7)
	owner := t.frameOwner(p, savedR7)
	if owner != nil {
		if !p.HasPC || t.mayBeIn(owner, p) {
			p.Routine = owner
		}
	}
	if !p.isStopped() {
		return callerLink{}, false
	}

	live, ok := t.liveCall(report.Down, p)
	if !ok {
		return callerLink{}, false
	}
	if called := t.xplinkRoutineAt(live.target); called != nil && t.mayBeIn(called, p) {
		isNearer := p.Routine == nil || called.Entry > p.Routine.Entry
		if isNearer {
			p.Routine = called
			return callerLink{}, false
		}
	}
	if live.wentTo(p.Instruction) {
		// This is a wild call, and nothing has run at its target.
		p.Routine = nil
		return framelessLink(p, live.returnTo, report.Derived), true
	}
	if p.Routine != nil || live.returnTo.Address == savedR7 {
		return callerLink{}, false
	}
	return t.guessByLiveR7(p, live.returnTo, owner)
}

// guessByLiveR7 takes unknown code to have no frame, if R7 leads to a known routine. Such code
// is a stub, a leaf that is not dumped, or the target of a wild jump that followed a call.
func (t *trace) guessByLiveR7(p *position, returnTo mvs.PSW, owner *le.Routine) (callerLink, bool) {
	if t.code.Covering(returnTo.Address) == nil {
		return callerLink{}, false
	}
	link := framelessLink(p, returnTo, report.Guessed)
	link.mayFollowGap = true
	if owner != nil && owner.Covers(returnTo.Address) {
		link.trust = report.Derived // R4 and R7 agree on the caller
	}
	return link, true
}

// frameOwner finds an XPLINK frame's routine as LE does, from the call that its saved R7 follows. It may return nil.
func (t *trace) frameOwner(p *position, savedR7 uint64) *le.Routine {
	entry, _ := t.savedRegister(p.Mode, p.DSA, r6)
	c, followsCall := t.xplinkCallBefore(savedR7)
	if c.target != 0 {
		entry = c.target // R6 is junk after a relative call
	}
	owner := t.xplinkRoutineAt(entry)
	isTransition := savedR7 == 0
	if !followsCall && !isTransition {
		return nil
	}
	return owner
}

// xplinkRoutineAt returns the XPLINK routine that is entered at this address, or nil.
func (t *trace) xplinkRoutineAt(entry uint64) *le.Routine {
	r := t.code.At(entry)
	if r == nil || r.Linkage != le.XPLINK {
		return nil
	}
	return r
}

// mayBeIn reports whether a frame's code may be in r, although no PPA1 covers it. A tail call can mislead it.
func (t *trace) mayBeIn(r *le.Routine, p *position) bool {
	nearest := t.code.Before(p.Place())
	if nearest != nil && nearest.Entry >= r.Entry {
		return false
	}
	// A PPA1 would have covered the code.
	return !r.HasPPA1 && t.mayHold(r.Entry, p.Place())
}

// unwindIncompleteFrame finds the caller of a stopped routine that is a leaf, or is in its prolog or epilog.
// It does not apply to one whose frame is complete.
func (t *trace) unwindIncompleteFrame(p *position, trust report.Trust) (link callerLink, applies bool, err error) {
	r := p.Routine
	isR7Unsaved := t.isBeforeInProlog(p, r.Entry, storesR7)
	if r.Leaf || r.FrameSize == 0 {
		link, err = t.unwindLeaf(p, isR7Unsaved, trust)
		return link, true, err
	}
	if t.isBeforeInProlog(p, r.Entry, writesR4) || t.isReturning(p) {
		link, err = t.unwindByLiveR7(p, report.Derived)
		return link, true, err
	}
	// The prolog of a large frame moves R4 before it saves R7.
	if liveR7, known := p.regs.Get(r7); known && isR7Unsaved {
		link, err = t.unwindBuiltFrame(p, liveR7, report.ByPrologue, report.Derived)
		return link, true, err
	}
	return callerLink{}, false, nil
}

// unwindLeaf finds the caller of a stopped routine that never moves R4.
func (t *trace) unwindLeaf(p *position, isR7Unsaved bool, trust report.Trust) (callerLink, error) {
	r := p.Routine
	if !r.Saves.Has(r7) || isR7Unsaved || t.isReturning(p) {
		return t.unwindByLiveR7(p, trust)
	}
	// XL C's leaves can save registers where their frame would be.
	savedR7, err := t.savedRegister(p.Mode, p.DSA-r.FrameSize, r7)
	if err != nil {
		return callerLink{}, err
	}
	return framelessLink(p, pswAt(p.Mode, savedR7), trust), nil
}

// unwindByLiveR7 finds the caller of a stopped routine whose R4 and R7 are as that caller left them.
func (t *trace) unwindByLiveR7(p *position, trust report.Trust) (callerLink, error) {
	returnTo, known := t.liveReturnAddress(report.Down, p)
	if !known {
		return callerLink{}, report.UnreadableMemory.Because("the dump lacks this task's R7")
	}
	return framelessLink(p, returnTo, trust), nil
}
