package dsa

import (
	"corestack/internal/arch"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// stackBias is how far above R4 an XPLINK frame starts, with its saved R4 to R15.
const stackBias = 2048

func slot(dsa uint64, mode mvs.Mode, reg arch.Reg) uint64 {
	return dsa + stackBias + uint64(reg-r4)*uint64(mode.WordSize())
}

// saved reads a register of the caller from an XPLINK frame.
func (t *trace) saved(p *position, dsa uint64, reg arch.Reg) (uint64, error) {
	addr := slot(dsa, p.Mode, reg)
	value, err := t.Uint(addr, p.Mode.WordSize())
	if err != nil {
		return 0, unreadable("the last frame's save area", addr, err)
	}
	return p.Mode.Address(value), nil
}

// leaveDown steps out of an XPLINK frame.
func (t *trace) leaveDown(p *position) (link, error) {
	if p.HasPC {
		p.Routine = t.code.Covering(p.Place())
	}
	if r := p.Routine; r != nil && (r.Name == "CELQINIT" || r.Name == "CELQPCMM") {
		return link{}, errOutermost // their saved R7 is junk
	}
	if p.DSA == 0 {
		return link{}, report.NoUnwindRule.Because("the dump gives no stack pointer for this task")
	}
	trust := report.Exact
	if p.Routine == nil {
		if l, ok := t.leaveUnknownCode(p); ok {
			return l, nil
		}
		trust = report.Derived
	}
	if p.regs != nil && p.Routine != nil {
		if l, ok, err := t.leaveUnfinished(p, trust); ok {
			return l, err
		}
	}
	returnTo, err := t.saved(p, p.DSA, r7)
	if err != nil {
		return link{}, err
	}
	if returnTo == 0 {
		if l, ok := t.leaveDownTransition(p); ok {
			return l, nil
		}
	}
	return t.leaveBuilt(p, returnTo, report.ByChain, trust)
}

func (t *trace) leaveBuilt(p *position, returnTo uint64, method report.Method, trust report.Trust) (link, error) {
	l := link{format: report.Down, returnTo: mvs.PSW{Address: returnTo, Mode: p.Mode}, method: method, trust: trust}
	r := p.Routine
	if r != nil && (!r.Alloca || method == report.ByPrologue) {
		l.dsa = p.DSA + r.FrameSize
		t.searchHandlerFrame(p)
		return l, nil
	}
	var err error
	if l.dsa, err = t.saved(p, p.DSA, r4); err != nil || r != nil {
		return l, err
	}
	// Only the PPA1 would say whether R4 was saved at all, so this may be some earlier routine's.
	const maxFrameSize = 1 << 30
	if l.trust = report.Guessed; l.dsa > p.DSA && l.dsa-p.DSA < maxFrameSize {
		return l, nil
	}
	if p.HasPC && !t.Dumped(p.Place()) {
		return l, report.NoUnwindRule.Because("the code at %#x is not in the dump, and its frame does not say where its caller's is", p.PC)
	}
	return l, report.NoUnwindRule.Because("no entry marker gives the size of the frame at %#x", p.DSA)
}

// leaveUnknownCode serves a frame that no PPA1 covers. It either finds the
// routine from the call that entered it, or shows that there is no frame.
func (t *trace) leaveUnknownCode(p *position) (link, bool) {
	savedR7, _ := t.saved(p, p.DSA, r7)
	owner := t.enteredBy(p, savedR7)
	if owner != nil && (!p.HasPC || t.couldBeIn(owner, p)) {
		p.Routine = owner
	}
	if p.regs == nil {
		return link{}, false
	}
	live, ok := t.liveCall(report.Down, p)
	if !ok {
		return link{}, false
	}
	called := t.code.At(live.target)
	switch {
	case called != nil && called.Linkage == le.XPLINK && t.couldBeIn(called, p) && (p.Routine == nil || called.Entry > p.Routine.Entry):
		p.Routine = called
	case live.reaches(p.Instruction):
		p.Routine = nil
		return unbuilt(p, live.returnTo, report.Derived), true // a wild call: nothing has run there
	case p.Routine == nil && savedR7 != live.returnTo.Address && t.code.Covering(live.returnTo.Address) != nil:
		// A stub, a leaf that is not dumped, or a wild jump that followed a call.
		l := unbuilt(p, live.returnTo, report.Guessed)
		if owner != nil && owner.Covers(live.returnTo.Address) {
			l.trust = report.Derived
		}
		l.mayFollowGap = true
		return l, true
	}
	return link{}, false
}

// enteredBy finds a frame's routine as Language Environment does, from the call that its saved R7 follows.
func (t *trace) enteredBy(p *position, returnTo uint64) *le.Routine {
	entry, _ := t.saved(p, p.DSA, r6)
	c, ok := t.callBefore(report.Down, mvs.PSW{Address: returnTo, Mode: p.Mode})
	if c.target != 0 {
		entry = c.target // R6 is junk after a relative call
	}
	if r := t.code.At(entry); (ok || returnTo == 0) && r != nil && r.Linkage == le.XPLINK {
		return r
	}
	return nil
}

// couldBeIn reports whether a frame may be in a routine whose PPA1 is not dumped. A tail call can mislead it.
func (t *trace) couldBeIn(r *le.Routine, p *position) bool {
	nearer := t.code.Before(p.Place())
	return !r.HasPPA1 && t.mayHold(r.Entry, p.Place()) && (nearer == nil || nearer.Entry < r.Entry)
}

// leaveUnfinished steps out of a stopped routine that is a leaf, or in its prolog or epilog.
func (t *trace) leaveUnfinished(p *position, trust report.Trust) (l link, applies bool, err error) {
	r := p.Routine
	savesR7 := func(inst arch.Inst) bool { return stores(inst, r7) }
	inR7 := t.precedes(p, r.Entry, savesR7)
	returnTo, known := p.regs.Get(r7)
	returnTo = p.Mode.Address(returnTo)
	switch {
	case r.Leaf || r.FrameSize == 0:
		// XL C's leaves can save registers in the frame that they never move R4 to.
		if r.Saves.Has(r7) && !inR7 && !t.isReturning(p) {
			returnTo, err = t.saved(p, p.DSA-r.FrameSize, r7)
			known = true
		}
	case t.precedes(p, r.Entry, func(inst arch.Inst) bool { return writes(inst, r4) }), t.isReturning(p):
		trust = report.Derived
	case inR7 && known:
		l, err = t.leaveBuilt(p, returnTo, report.ByPrologue, report.Derived) // a large frame moves R4 first
		return l, true, err
	default:
		return link{}, false, nil
	}
	if !known {
		err = report.UnreadableMemory.Because("the dump lacks this task's R7")
	}
	return unbuilt(p, mvs.PSW{Address: returnTo, Mode: p.Mode}, trust), true, err
}

// transition is the table that a frame between two stacks points to.
type transition struct{ kind, entry, dsa, returnTo uint64 }

// The kinds of transition that change the stack's direction.
const fromUpStack, fromDownStack = 2, 3

func (t *trace) transitionAt(table uint64, mode mvs.Mode) (transition, bool) {
	const lastKind = 6
	entryAt, dsaAt, returnAt := uint64(0x1c), uint64(0x30), uint64(0x3c)
	if mode == mvs.Mode64 {
		entryAt, dsaAt, returnAt = 0x30, 0x58, 0x70
	}
	x := transition{
		kind: t.Field(table, 8, 4), entry: t.Address(mode, table, entryAt),
		dsa: t.Address(mode, table, dsaAt), returnTo: t.Field(table, returnAt, mode.WordSize()),
	}
	return x, x.kind >= 1 && x.kind <= lastKind && x.dsa != 0
}

func (t *trace) leaveDownTransition(p *position) (link, bool) {
	tableAt := uint64(0x838)
	if p.Mode == mvs.Mode64 {
		tableAt = 0x870
	}
	x, ok := t.transitionAt(t.Address(p.Mode, p.DSA, tableAt), p.Mode)
	l := link{dsa: x.dsa, format: report.Down, method: report.ByChain, trust: report.Exact, crossing: true}
	l.returnTo = mvs.PSW{Address: p.Mode.Address(x.returnTo), Mode: p.Mode}
	if x.kind == fromUpStack {
		l.format, l.returnTo = report.Up, t.savedR14(x.returnTo, p.Mode.WordSize())
	}
	return l, ok
}
