package dsa

import (
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// A transition frame stands where a call passed from one stack to another. It points to a table that gives its caller.

// The field of an XPLINK transition frame that points to its table, counted from R4. It is CEEDSAHPTRAN.
const (
	downTransitionTable31 = 0x838
	downTransitionTable64 = 0x870
)

// transitionLayout has the offsets in a transition table.
type transitionLayout struct {
	kind          uint64 // CEEDSAHP_TRTYPE
	entry         uint64 // CEEDSAHP_TRAN_EP
	callerDSA     uint64 // CEEDSAHP_BKC
	returnAddress uint64 // CEEDSAHP_RETADDR
}

var (
	transition31 = transitionLayout{kind: 0x08, entry: 0x1c, callerDSA: 0x30, returnAddress: 0x3c}
	transition64 = transitionLayout{kind: 0x08, entry: 0x30, callerDSA: 0x58, returnAddress: 0x70}
)

// The kinds of transition. Only these two change the stack's direction.
const (
	fromUpStack   = 2
	fromDownStack = 3

	firstTransitionKind = 1
	lastTransitionKind  = 6
)

// transition is what a transition table holds.
type transition struct {
	kind      uint64
	entry     uint64
	callerDSA uint64
	// returnAddress still has its mode bits.
	returnAddress uint64
}

// readTransition reads the table at an address, and reports whether it is plausible.
func (t *trace) readTransition(addr uint64, mode mvs.Mode) (transition, bool) {
	layout := transition31
	if mode == mvs.Mode64 {
		layout = transition64
	}
	table := transition{
		kind:          t.Field(addr, layout.kind, 4),
		entry:         t.Address(mode, addr, layout.entry),
		callerDSA:     t.Address(mode, addr, layout.callerDSA),
		returnAddress: t.Field(addr, layout.returnAddress, mode.WordSize()),
	}
	isKnownKind := table.kind >= firstTransitionKind && table.kind <= lastTransitionKind
	return table, isKnownKind && table.callerDSA != 0
}

// unwindDownTransition finds the caller of a transition frame on the XPLINK stack. It returns false if the frame has no table.
func (t *trace) unwindDownTransition(p *position) (callerLink, bool) {
	tableField := uint64(downTransitionTable31)
	if p.Mode == mvs.Mode64 {
		tableField = downTransitionTable64
	}
	table, ok := t.readTransition(t.Address(p.Mode, p.DSA, tableField), p.Mode)

	link := chainLink(report.Down)
	link.dsa = table.callerDSA
	link.crossesStacks = true
	if table.kind == fromUpStack {
		link.format = report.Up
		link.returnTo = t.decodeR14(table.returnAddress, p.Mode.WordSize())
	} else {
		link.returnTo = pswAt(p.Mode, table.returnAddress)
	}
	return link, ok
}

// unwindUpTransition finds the XPLINK caller of a transition frame on the upward stack.
func (t *trace) unwindUpTransition(p *position) (callerLink, error) {
	table, ok := t.readTransition(t.Pointer(p.DSA, dsaTransitionTable), mvs.Mode31)
	if !ok || table.kind != fromDownStack {
		return callerLink{}, report.BadFrame.Because("the frame at %#x is marked as a transition, but has no table for one", p.DSA)
	}
	link := chainLink(report.Down)
	link.dsa = table.callerDSA
	link.returnTo = pswAt(mvs.Mode31, table.returnAddress)
	link.calleeEntry = table.entry
	link.crossesStacks = true
	return link, nil
}
