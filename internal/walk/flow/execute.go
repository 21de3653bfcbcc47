package flow

import (
	"cmp"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// execute passes the state at pc on to every successor, and notes the rules that this breaks.
func (p *pass) execute(pc uint64) {
	inst := p.decode(pc)
	if inst == nil {
		p.flaws |= badInstruction
		return
	}
	before := p.before[pc]
	taken, notTaken, isTailCall := p.transfer(pc, inst, before)
	if taken == nil {
		p.flaws |= badInstruction
		return
	}
	if inst.Delay != arch.NoDelay {
		p.inDelaySlot[pc+inst.Len] = before.after(p.cpu, inst.Effects, inst.Clobbers)
	}
	p.noteParts(pc, inst)
	p.noteLiterals(pc, inst)
	p.notePrologue(taken)
	if !p.savesLink && p.bounds.Contains(pc) {
		p.savesLink = taken.savedRegs().Has(p.cpu.Link)
	}
	if taken.hasPoppedTooMuch(p.cpu) {
		p.flaws |= badReturn
	}
	next := addressAfter(pc, inst)
	if inst.Padding && p.precedingCall[pc] != 0 {
		// A call leads on through the padding after it, even where that is a branch over more padding.
		p.precedingCall[cmp.Or(inst.Target, next)] = p.precedingCall[pc]
	}

	if isTailCall {
		p.tailCall(inst, taken)
	} else {
		p.takeBranch(pc, inst, taken)
	}
	fallsThrough := inst.FallsThrough() && (inst.Flow != arch.Call || inst.Conditional) // a call has seen to its own return
	if fallsThrough && !p.startsNextFunction(pc, next) && !p.runsIntoData(next) {
		p.propagate(next, p.afterProbeLoop(pc, inst, notTaken))
	}
}

// takeBranch follows the call, return or jump that an instruction makes, if it makes one.
func (p *pass) takeBranch(pc uint64, inst *arch.Inst, s *state) {
	switch inst.Flow {
	case arch.Call:
		p.call(pc, inst, s)
	case arch.Return:
		if inst.OtherLink != 0 {
			p.returnByOtherLink(pc, inst, s)
			return
		}
		if p.jumpsByReturn(pc, inst, s) {
			return
		}
		// A conditional return through the link register is checked only where the caller can be found.
		mayNotReturn := inst.Conditional && p.cpu.Link != arch.NoReg
		if !mayNotReturn || s.canUnwind(p.cpu) {
			p.checkExit(s)
		}
	case arch.JumpIndirect:
		if inst.Cases != nil {
			p.jumpThroughTable(pc, inst, s)
		} else {
			p.jumpIndirectly(pc, inst, s)
		}
	case arch.Jump, arch.Branch:
		p.noteRest(s)
		p.jump(pc, inst, s)
	}
}

// notePrologue looks for a register that is saved. Unlike the push of an
// argument, a save comes before any call, and its register is then put to use.
func (p *pass) notePrologue(s *state) {
	if !p.hasCalled {
		p.savedEarly |= s.savedRegs() & allRegs
	}
	if s.windows == 1 {
		p.hasPrologue = true
	}
	if p.hasPrologue {
		return
	}
	for reg := range p.savedEarly.All {
		if s.regs[reg] != initialValue(reg) {
			p.hasPrologue = true
		}
	}
}

// startsNextFunction reports whether next, which follows pc, is in another function.
func (p *pass) startsNextFunction(pc, next uint64) bool {
	if p.bounds.Contains(pc) {
		return next >= p.bounds.End
	}
	extent := p.program.Extent(next)
	return extent.Kind == core.Function && extent.Start == next
}

// call records the state while a call runs, and goes on after it if it returns.
func (p *pass) call(pc uint64, inst *arch.Inst, s *state) {
	next := addressAfter(pc, inst)
	returned, isThunk := p.returnFrom(inst, s)
	during := s.afterCall(p.cpu)
	if isThunk {
		during = during.withReturnAddressOf(p.cpu, s, inst)
	} else {
		p.checkCall(s, returned)
		returned = p.afterUnknownPop(pc, inst, returned)
	}
	p.inCall[next] = during
	p.hasCalled = p.hasCalled || !isThunk
	p.notePrologue(during) // the call puts the link register to use

	if !p.noReturn[pc] && !p.runsIntoData(next) && p.callReturns(pc, inst, p.bounds) {
		p.precedingCall[next] = pc
		p.propagate(next, returned)
	}
}

// checkCall holds a call to the calling convention, given the states before it and after its return.
func (p *pass) checkCall(before, returned *state) {
	// The call may be in a function that never returns, and so has saved only its return address.
	maySkipSaves := p.cpu.NoReturnSkipsSaves && returned.canUnwind(p.cpu)
	if !maySkipSaves {
		p.flaws |= returned.registerFlaw(p.cpu)
	}
	// An outermost function never returns, so a call is all that can confirm it.
	p.confirmed = p.confirmed || before.isOutermost(p.cpu)

	sp, known := before.spOffset(p.cpu)
	if known && !canCallWith(p.cpu, entryCFA(p.cpu)-sp) {
		p.flaws |= misalignedCall
	}
}

// checkExit holds a return or a tail call to the calling convention. It proves nothing if the stack pointer is unknown.
func (p *pass) checkExit(s *state) {
	gone, known := s.isFrameGone(p.cpu)
	if !known {
		return
	}
	if !gone {
		p.flaws |= badReturn
		return
	}
	p.confirmed = p.confirmed || s.canRecover(p.cpu, returnAddress(p.cpu))
	p.flaws |= s.registerFlaw(p.cpu)
}

func (p *pass) tailCall(inst *arch.Inst, s *state) {
	p.checkExit(s)
	if inst.Direct {
		p.tailCalls = append(p.tailCalls, inst.Target)
	} else {
		p.hasIndirectTailCall = true
	}
}

// jump follows a direct jump or branch. One that leaves the bounds is a tail call, or enters a cold part.
func (p *pass) jump(pc uint64, inst *arch.Inst, s *state) {
	target := inst.Target
	// A jump with the frame still built is no tail call, whatever is at its target.
	gone, known := s.isFrameGone(p.cpu)
	if p.bounds.Contains(target) {
		if gone && known && p.startsOtherFunctionInGap(target) {
			p.tailCall(inst, s)
		} else {
			p.propagate(target, s)
		}
		return
	}
	if gone && p.isOtherFunction(target, p.bounds) {
		p.tailCall(inst, s)
		return
	}
	if p.program.Extent(target).Kind == core.NoFile {
		p.flaws |= badInstruction
		return
	}
	entersColdPart := !gone && p.bounds.Contains(pc)
	if entersColdPart && p.before[target] == nil {
		p.coldEntries = append(p.coldEntries, target)
	}
	p.propagate(target, s)
}

// startsOtherFunctionInGap reports whether calls enter at addr, in the gap that the function shares with others.
// If that code were followed, an orphan of this function could be given the other's frame.
func (p *pass) startsOtherFunctionInGap(addr uint64) bool {
	return p.bounds.Kind == core.Gap && p.before[addr] == nil && p.isCalled(addr)
}

// jumpThroughTable follows a switch whose targets the decoder has read.
func (p *pass) jumpThroughTable(pc uint64, inst *arch.Inst, s *state) {
	if inst.TableSize != 0 && !slices.Contains(p.switches, pc) {
		p.switches = append(p.switches, pc)
	}
	for _, target := range inst.Cases {
		p.propagate(target, s)
	}
}

// jumpIndirectly ends a path at a jump whose targets are unknown. It is a return, a switch or a tail call.
func (p *pass) jumpIndirectly(pc uint64, inst *arch.Inst, s *state) {
	via := inst.Via.First()
	isReturn := via != arch.NoReg && s.regs[via] == initialValue(returnAddress(p.cpu))
	if isReturn {
		// A return address that was popped leaves the stack pointer a word higher, which would fail the check.
		if p.cpu.Link != arch.NoReg {
			p.checkExit(s)
		}
		return
	}

	// The dynamic linker's resolver goes on to the function that was called, with the return address that the stub has left it.
	if link := p.cpu.ResolverLink; link != 0 && s.regs[p.cpu.Link] == initialValue(link.First()) {
		p.otherLink = link
	}
	p.atIndirectJump[pc] = s
	if sp, known := s.spOffset(p.cpu); known && !p.cpu.BuildsFrameAtOnce {
		p.excessPop = max(p.excessPop, sp)
	}
	if gone, known := s.isFrameGone(p.cpu); gone && known {
		p.hasIndirectTailCall = true
		if p.cpu.Link == arch.NoReg {
			// The slots below the stack pointer do not count: what was pushed and then dropped was an argument.
			p.flaws |= s.afterCall(p.cpu).registerFlaw(p.cpu)
		}
	}
}
