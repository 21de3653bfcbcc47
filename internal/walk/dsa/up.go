package dsa

import (
	"strings"

	"corestack/internal/arch"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// The word at +4 of a save area is the previous area's address, or one of these tags.
const (
	tagF1SA       = 0xc6f1e2c1
	tagF4SA       = 0xc6f4e2c1
	tagF5SA       = 0xc6f5e2c1
	tagF6SA       = 0xc6f6e2c1
	tagF7SA       = 0xc6f7e2c1
	tagF8SA       = 0xc6f8e2c1
	tagTransition = 0xffffffff
)

// leaveUp steps out of a frame in R13: a standard DSA or a plain save area.
func (t *trace) leaveUp(p *position) (link, error) {
	l, entry, err := t.previousArea(p)
	isDispatcher := t.isDispatcher(p.DSA)
	if isDispatcher {
		t.searchDispatcherFrame(p, l.dsa)
	}
	if t.visited[l.dsa] || t.isInterrupted(l.dsa) {
		entry = 0 // what that area holds is not of this call
	}
	if !p.HasPC {
		p.Instruction = entry
	}
	if p.regs != nil {
		if l, ok := t.leaveFrameless(p, entry); ok {
			return l, nil
		}
	}
	if !t.nameUp(p, entry) {
		l.trust = report.Guessed
	}
	if err != nil {
		return l, err
	}
	if p.regs != nil && entry != 0 && p.Routine == nil && t.code.At(entry) != nil && !t.mayHold(entry, p.Instruction) {
		l.mayFollowGap = true // the frame's owner has jumped away, and nothing says from where
	}
	// Unless LE itself called the dispatcher, a fault entered it, and the R14 in the area is of some earlier call.
	if caller := t.code.Before(l.returnTo.Address); isDispatcher && (caller == nil || !strings.HasPrefix(caller.Name, "CEE")) {
		l.lostPC = true
		return l, nil
	}
	return t.beyondSupervisor(l)
}

// previousArea follows a back chain. The area that it leads to holds this frame's entry point and return address.
func (t *trace) previousArea(p *position) (l link, entry uint64, err error) {
	if p.DSA == 0 {
		return l, 0, report.NoUnwindRule.Because("R13 points to no save area")
	}
	chain, err := t.Uint(p.DSA+4, 4)
	if err != nil {
		return l, 0, unreadable("the last frame's save area", p.DSA, err)
	}
	l = link{format: report.Up, method: report.ByChain, trust: report.Exact}
	wordSize := 4
	switch chain {
	case 0:
		if t.environment(p.Mode) != nil {
			return l, 0, report.BadFrame.Because("the back chain of the frame at %#x is null", p.DSA)
		} else if p.regs != nil {
			return l, 0, report.NoUnwindRule.Because("the save area at %#x is chained to no other", p.DSA)
		}
		return l, 0, errOutermost
	case tagTransition:
		return t.leaveUpTransition(p)
	case tagF1SA, tagF6SA:
		return t.unstack()
	case tagF4SA, tagF7SA:
		wordSize = 8
		fallthrough
	case tagF5SA, tagF8SA:
		if l.dsa, err = t.Uint(p.DSA+0x80, 8); err != nil {
			return l, 0, unreadable("the last frame's save area", p.DSA+0x80, err)
		}
	default:
		l.dsa = min(p.Mode, mvs.Mode31).Address(chain)
	}
	if l.dsa%4 != 0 || l.dsa == 0 {
		return l, 0, report.BadFrame.Because("the back chain %#x cannot be a frame's address", chain)
	}
	return t.savedIn(l, wordSize)
}

// savedIn completes a link from the registers that a callee stored in its caller's area: R14, R15, then R0 on.
func (t *trace) savedIn(l link, wordSize int) (_ link, entry uint64, _ error) {
	word := uint64(wordSize)
	r14At := l.dsa + 16 - word
	returnTo, err := t.Uint(r14At, wordSize)
	if err != nil {
		return l, 0, unreadable("the frame that the back chain leads to", l.dsa, err)
	}
	l.returnTo = t.savedR14(returnTo, wordSize)
	entry = l.returnTo.Mode.Address(t.Field(r14At, word, wordSize)) &^ 1
	if l.returnTo.Mode == mvs.Mode24 && t.code.At(entry) == nil {
		entry = t.Pointer(r14At, word) &^ 1 // BASSM can enter 31-bit code from 24-bit
	}
	// The glue that switches modes (BASSM 14,15; L 14,108(,13)) keeps the true return address in the frame.
	if t.Holds(l.returnTo.Address-2, "\x0c\xef\x58\xe0\xd0\x6c") {
		l.returnTo = t.savedR14(t.Field(l.dsa, 0x6c, 4), 4)
	}
	// XPLINK code that calls assembler lends it a save area within its own frame.
	if _, ok := t.callBefore(report.Down, l.returnTo); ok && t.code.Covering(l.returnTo.Address) != nil {
		l.dsa, l.format, l.crossing = t.Address(l.returnTo.Mode, r14At, (2+uint64(r4))*word), report.Down, true
	}
	return l, entry, nil
}

// savedR14 tells a return address from the mode bits that a call puts around it.
func (t *trace) savedR14(value uint64, wordSize int) mvs.PSW {
	const mode31Bit = 1 << 31
	switch {
	case value>>32 == 0 && value&mode31Bit != 0:
		in31, in24 := mvs.Mode31.Address(value)&^1, mvs.Mode24.Address(value)
		// In 24-bit mode, BAL puts its length there.
		if !t.Dumped(in31) && t.Field(in24-4, 0, 1) == 0x45 {
			return mvs.PSW{Address: in24, Mode: mvs.Mode24}
		}
		return mvs.PSW{Address: in31, Mode: mvs.Mode31}
	case wordSize == 8:
		return mvs.PSW{Address: value &^ 1, Mode: mvs.Mode64}
	}
	// A 64-bit program below the bar, which saved only the low half.
	if _, ok := t.callLinking(r14, mvs.Mode31.Address(value), 2, 4, 6); ok && mvs.Mode31.Address(value)>>24 != 0 {
		return mvs.PSW{Address: mvs.Mode31.Address(value), Mode: mvs.Mode31}
	}
	return mvs.PSW{Address: mvs.Mode24.Address(value), Mode: mvs.Mode24}
}

func (t *trace) leaveUpTransition(p *position) (link, uint64, error) {
	x, ok := t.transitionAt(t.Pointer(p.DSA, 0x64), mvs.Mode31)
	if !ok || x.kind != fromDownStack {
		return link{}, 0, report.BadFrame.Because("the frame at %#x is marked as a transition, but has no table for one", p.DSA)
	}
	returnTo := mvs.PSW{Address: mvs.Mode31.Address(x.returnTo), Mode: mvs.Mode31}
	return link{dsa: x.dsa, format: report.Down, returnTo: returnTo, method: report.ByChain, trust: report.Exact, crossing: true}, x.entry, nil
}

// unstack takes the caller of a routine that saved its registers with BAKR.
func (t *trace) unstack() (link, uint64, error) {
	if len(t.stacked) == 0 {
		return link{}, 0, report.UnreadableMemory.Because("the last frame's caller is on the linkage stack, which is not in the dump")
	}
	state := &t.stacked[0]
	t.stacked = t.stacked[1:]
	l := link{dsa: state.Mode.Address(state.Regs.Value[r13]), format: report.Up, returnTo: state.PSW, method: report.ByChain, trust: report.Exact}
	return l, state.Mode.Address(state.Regs.Value[r15]) &^ 1, nil
}

// beyondSupervisor deals with a return to SVC 3, by which a program that the
// system started ends. If it was started by LINK, a request block has its caller.
func (t *trace) beyondSupervisor(l link) (link, error) {
	const exit = 0x0a03
	if l.format == report.Down || t.Field(l.returnTo.Address, 0, 2) != exit || t.isDummy(l.dsa) || t.isInterrupted(l.dsa) {
		return l, nil
	}
	for i := range t.task.States {
		if state := &t.task.States[i]; state.Mode.Address(state.Regs.Value[r13]) == l.dsa && t.isSystemCall(state.Address-2) {
			l.returnTo = state.PSW
			return l, nil
		}
	}
	if t.Field(l.dsa, 4, 4) != 0 {
		return l, report.NoUnwindRule.Because("the last frame returns to the system, and no request block says who linked to it")
	}
	return l, errOutermost
}

// nameUp finds a frame's routine, given the entry point that it saved, if any.
// It returns false if that is provably another routine's, so that the back chain is suspect.
func (t *trace) nameUp(p *position, entry uint64) (consistent bool) {
	saved, nearest := t.code.At(entry), t.nearestUp(p.Place())
	if t.isDispatcher(p.DSA) { // it saves no entry point
		if p.Routine = nearest; nearest == nil || nearest.Name != "CEEHDSP" {
			p.Routine = &le.Routine{Linkage: le.Standard, Name: "CEEHDSP"}
		}
		return true
	}
	inReach := t.mayHold(entry, p.Place())
	switch {
	case saved != nil && saved.Linkage != le.XPLINK && inReach && (nearest == nil || nearest.Entry <= entry || t.owns(saved, p.DSA)):
		p.Routine = saved
	case nearest != nil && (t.owns(nearest, p.DSA) || nearest.Covers(p.Place())):
		p.Routine = nearest
		return saved == nil || saved.Linkage != le.Standard
	case saved == nil && inReach && (nearest == nil || nearest.Entry < entry):
		p.Routine = &le.Routine{Entry: entry, Linkage: le.Plain}
		if m := t.modules.At(entry); m != nil && m.Entry == entry && t.Dumped(entry) {
			p.Routine.Name = m.Name
		}
	}
	return true
}

// nearestUp returns the routine that starts before addr, if it uses the upward stack and may hold addr.
func (t *trace) nearestUp(addr uint64) *le.Routine {
	if r := t.code.Before(addr); r != nil && r.Linkage != le.XPLINK && t.mayHold(r.Entry, addr) {
		return r
	}
	return nil
}

// owns reports whether a standard frame has the size that a routine asks for.
func (t *trace) owns(r *le.Routine, dsa uint64) bool {
	return r.FrameSize != 0 && t.Pointer(dsa, 0x4c) == dsa+r.FrameSize
}

// leaveFrameless steps out of stopped code that does not own the frame in R13:
// a wild call, a prolog or an epilog, or a routine that needs no frame.
func (t *trace) leaveFrameless(p *position, owner uint64) (link, bool) {
	live, afterCall := t.liveCall(report.Up, p)
	r := t.nearestUp(p.Instruction)
	if afterCall && live.reaches(p.Instruction) {
		if r != nil && r.Entry == p.Instruction {
			p.Routine = r
		}
		return unbuilt(p, live.returnTo, report.Derived), true
	}
	inProlog := r != nil && t.precedes(p, t.code.FirstInstruction(r), func(inst arch.Inst) bool { return writes(inst, r13) })
	inOwner := t.mayHold(owner, p.Instruction) && (r == nil || r.Entry <= owner)
	if inOwner && !inProlog {
		return link{}, false
	}
	if r != nil && afterCall && live.reaches(r.Entry) {
		p.Routine = r
		return unbuilt(p, live.returnTo, report.Derived), true
	}
	// It may have saved its registers in the area, though it has none of its own.
	if l, entry, err := t.savedIn(unbuilt(p, mvs.PSW{}, report.Derived), p.Mode.WordSize()); err == nil && r != nil && entry == r.Entry {
		p.Routine = r
		return l, true
	}
	// Otherwise R14 serves if it is in the frame's owner, though that call may have returned since.
	ownedByR := r != nil && t.owns(r, p.DSA)
	if afterCall && !ownedByR && t.mayHold(owner, live.returnTo.Address) && t.code.Before(live.returnTo.Address) == t.code.At(owner) {
		l := unbuilt(p, live.returnTo, report.Derived)
		l.mayFollowGap = true
		return l, true
	}
	return link{}, false
}
