package flow

import (
	"maps"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// This file decides whether code that no function has reached yet is the entry of a new one.

// entryEvidence is what is known of an address before the code there is analysed.
type entryEvidence struct {
	// isFirst says that the region starts here.
	isFirst bool
	// isStated says that a symbol or an unwind table starts a function here.
	isStated bool
	// isCalled says that calls enter here. A stated start counts, and so does one with a name.
	isCalled bool
	// isJumpTarget says that no call enters here, but a jump from another function does.
	isJumpTarget bool
}

// assign makes the code at addr a new function of r, or part of the current one, which may be nil.
// It returns the function that the code after it may belong to, or nil.
func (a *Analyzer) assign(r *region, addr uint64, current *pass) *pass {
	if addr != r.Start && r.Kind != core.Gap {
		// The tables say that all of this region is one function.
		if current != nil {
			current.adopt(addr)
		}
		return current
	}

	evidence := a.evidenceAt(r, addr, current)
	p := a.analyzeAsEntry(addr, r.Extent, evidence)
	isEntry := p.looksLikeFunction(evidence, current)
	mayBeOrphan := current != nil && !evidence.isJumpTarget
	if mayBeOrphan && current.adoptIfLikelier(addr, p, isEntry) {
		return current
	}
	if isEntry {
		p.isJumpTarget = evidence.isJumpTarget
		r.functions = append(r.functions, p.function)
		r.passes = append(r.passes, p)
		if evidence.isFirst {
			r.startsWithFunction = true
		}
		return p
	}
	// A function that fails only by an unknown instruction still ends the one before it.
	isUnreadable := p.hasPrologue && p.flaws&contradictions == badInstruction && a.isCalled(addr)
	if mayBeOrphan && !isUnreadable {
		return current
	}
	return nil
}

func (a *Analyzer) evidenceAt(r *region, addr uint64, current *pass) entryEvidence {
	evidence := entryEvidence{isFirst: addr == r.Start}
	if evidence.isFirst {
		evidence.isStated = r.Kind == core.Function
		evidence.isCalled = evidence.isStated || a.isCalled(addr)
	}
	if !evidence.isCalled {
		name := a.program.Callee(addr)
		evidence.isCalled = name != "" && !strings.Contains(name, ".cold")
	}
	if !evidence.isCalled {
		evidence.isJumpTarget = a.hasJumpFromElsewhere(r, addr, current)
	}
	return evidence
}

// hasJumpFromElsewhere reports whether a jump to addr comes from a function other than the current one.
func (a *Analyzer) hasJumpFromElsewhere(r *region, addr uint64, current *pass) bool {
	// No table bounds the current function, so only distance tells its own jumps from those to a cold part.
	const maxLocalJump = 16 << 10
	for _, j := range a.jumpsTo(addr) {
		isLocal := current != nil && r.Contains(j.source) && j.source <= addr+maxLocalJump
		if !isLocal {
			return true
		}
	}
	return false
}

// analyzeAsEntry analyses the code at start as a function, and repairs the two ways in which a real one can seem flawed.
func (a *Analyzer) analyzeAsEntry(start uint64, bounds core.Extent, evidence entryEvidence) *pass {
	p := a.analyze(start, bounds)
	isLikelyReal := evidence.isCalled || p.hasPrologue
	if isLikelyReal && p.flaws&badReturn != 0 {
		p = p.retryWithoutNextFunction(start)
	}
	if p.excessPop > 0 && p.flaws&contradictions == badReturn {
		p = p.retryBelowPushedWords(start)
	}
	// The head of a PLT saves the link register and never uses it again. That counts as a prologue too.
	if evidence.isFirst && p.savedEarly.Has(a.cpu.Link) {
		p.hasPrologue = true
	}
	return p
}

// retryWithoutNextFunction repairs an analysis that ran on into another function, past a
// call that never returns. It returns p itself if it finds no such call.
func (p *pass) retryWithoutNextFunction(start uint64) *pass {
	const maxTried = 64
	returnPCs := slices.Sorted(maps.Keys(p.inCall))
	for _, returnPC := range returnPCs[:min(len(returnPCs), maxTried)] {
		call := p.precedingCall[returnPC]
		if call == 0 || returnPC < start || !p.bounds.Contains(returnPC) {
			continue
		}
		following := p.analyze(p.skipPadding(returnPC), p.bounds)
		isFunction := following.confirmed && following.flaws == 0
		if !isFunction {
			continue
		}
		p.noReturn[call] = true
		if repaired := p.analyzeAssuming(start, p.bounds, p.noReturn); !repaired.isContradicted() {
			return repaired
		}
	}
	return p
}

// retryBelowPushedWords repairs the analysis of a function that pops more than it pushed, and so
// must be entered below words that other code pushed. It returns p itself if that does not help.
//
// The dynamic linker's resolver gets two such words from the PLT. On aarch64 the upper one is the return address.
func (p *pass) retryBelowPushedWords(start uint64) *pass {
	returnSlot := min(0, entryCFA(p.cpu)-int64(p.cpu.WordSize))
	entry := *p.entry
	entry.regs[p.cpu.SP].offset = -p.excessPop
	entry.slots = []slot{{offset: returnSlot, holds: returnAddress(p.cpu)}}

	repaired := p.newPass(p.bounds)
	repaired.run(start, &entry)
	if repaired.flaws&^misalignedCall != 0 {
		return p
	}
	repaired.confirmed = true
	return repaired
}

// looksLikeFunction judges the hypothesis that a function starts where p does. previous is the one before it, or nil.
func (p *pass) looksLikeFunction(evidence entryEvidence, previous *pass) bool {
	if evidence.isStated {
		return true
	}
	if !p.isPlausible() {
		return false
	}
	if evidence.isCalled {
		return true
	}
	actsAsFunction := p.confirmed || p.hasPrologue || p.hasIndirectTailCall
	return actsAsFunction && !p.conflictsWith(previous)
}

// conflictsWith reports whether p reaches code of the previous function, but with
// a different frame. One of that function's switch cases would do so.
func (p *pass) conflictsWith(previous *pass) bool {
	if previous == nil {
		return false
	}
	for pc, s := range p.before {
		if other := previous.before[pc]; other != nil && other.contradicts(p.cpu, s) {
			return true
		}
	}
	return false
}

// adoptIfLikelier makes the code at addr an orphan of p, unless it is likelier to be a function of its own,
// and reports whether it did. alone is the analysis of that code as a function, and isEntry the verdict on it.
func (p *pass) adoptIfLikelier(addr uint64, alone *pass, isEntry bool) bool {
	// The head of a PLT looks like a switch, but the stubs after it are not its cases.
	first := p.decode(addr)
	isStub := first != nil && first.Flow == arch.JumpIndirect && first.Slot != 0
	if isEntry && (alone.confirmed || isStub) {
		return false
	}
	s, confirmed := p.stateOfOrphan(addr)
	if s == nil {
		return false
	}
	if isEntry && !confirmed {
		// Both readings are possible and neither is confirmed. Only a likely switch case is adopted.
		isSwitchCase := !alone.hasPrologue && p.hasSwitch()
		if !isSwitchCase {
			return false
		}
	}
	p.run(addr, s)
	return true
}

// hasSwitch reports whether an indirect jump is made with the frame built, and so stays in the function.
func (p *pass) hasSwitch() bool {
	for _, s := range p.atIndirectJump {
		if gone, _ := s.isFrameGone(p.cpu); !gone {
			return true
		}
	}
	return false
}
