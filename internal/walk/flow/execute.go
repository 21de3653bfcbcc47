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
	before, next := p.before[pc], p.next(pc, inst)
	taken, notTaken, isTailCall := p.transfer(pc, inst, before)
	if taken == nil {
		p.flaws |= badInstruction
		return
	}
	if inst.Delay != arch.NoDelay {
		p.inSlot[pc+inst.Len] = before.after(p.cpu, inst.Effects, inst.Clobbers)
	}
	p.noteSaves(taken)
	if depth, known := taken.depth(p.cpu); taken.windows == lostWindows || known && depth > 0 && !taken.holdsInRegister(pushedReturn) && !taken.isOutermost(p.cpu) {
		p.flaws |= badReturn
	}
	if inst.Padding && p.fellFrom[pc] != 0 {
		p.fellFrom[cmp.Or(inst.Target, next)] = p.fellFrom[pc]
	}
	switch {
	case isTailCall:
		p.tailCall(inst, taken)
	case inst.Flow == arch.Call:
		p.call(pc, inst, taken)
	case inst.Flow == arch.Return && (p.cpu.Link == arch.NoReg || !inst.Conditional || taken.isFramed(p.cpu)):
		p.leave(taken)
	case inst.Flow == arch.JumpIndirect:
		p.jumpIndirectly(pc, inst, taken)
	case inst.Flow == arch.Jump || inst.Flow == arch.Branch:
		p.jump(pc, inst, taken)
	}
	if inst.FallsThrough() && inst.Flow != arch.Call && !p.endsAt(pc, next) {
		p.reach(next, p.afterProbes(pc, inst, notTaken))
	}
}

// noteSaves tells a save from the push of an argument: it precedes any call, and its register is then put to use.
func (p *pass) noteSaves(s *state) {
	if len(p.inCall) == 0 {
		p.savedEarly |= s.savedRegs() & allRegs
	}
	p.saves = p.saves || s.windows == 1
	for reg := range p.savedEarly.All {
		p.saves = p.saves || s.regs[reg] != value{base: reg}
	}
}

// afterProbes gives the stack pointer the value that ended a probing loop.
func (p *pass) afterProbes(pc uint64, inst *arch.Inst, s *state) *state {
	if inst.Flow != arch.Branch || inst.Target > pc || !p.isProbeLoop(inst.Target) {
		return s
	}
	for at := inst.Target; at <= pc && p.decode(at) != nil; at += p.decode(at).Len {
		if limit := p.decode(at).ComparesSP.First(); limit != arch.NoReg {
			return s.after(p.cpu, []arch.Effect{{Op: arch.Add, Dst: p.cpu.SP, Src: limit, Other: arch.NoReg}}, 0)
		}
	}
	return s
}

// endsAt reports whether next, which follows pc, is in another function.
func (p *pass) endsAt(pc, next uint64) bool {
	if p.home.Contains(pc) {
		return next >= p.home.End
	}
	extent := p.program.Extent(next)
	return extent.Kind == core.Function && extent.Start == next
}

func (p *pass) call(pc uint64, inst *arch.Inst, s *state) {
	next := p.next(pc, inst)
	returned, isThunk := p.returnFrom(inst, s)
	p.inCall[next] = s.afterCall(p.cpu)
	if isThunk {
		p.inCall[next] = p.inCall[next].withReturnOf(p.cpu, s)
	} else {
		p.checkRegisters(returned)
		p.confirmed = p.confirmed || s.isOutermost(p.cpu)
		if depth, known := s.depth(p.cpu); known && !canCallWith(p.cpu, entryCFA(p.cpu)-depth) {
			p.flaws |= misalignedCall
		}
	}
	if !p.noReturn[pc] && p.continuesAfter(pc, inst, p.home) {
		p.fellFrom[next] = pc
		p.reach(next, returned)
	}
}

// canCallWith reports whether the ABI allows a call with the CFA this far above the stack pointer.
func canCallWith(cpu *arch.Arch, distance int64) bool {
	if cpu.Link != arch.NoReg {
		return distance > cpu.CFAOffset // the callee needs an area for its saves
	}
	return cpu.CallAlign == 0 || distance%cpu.CallAlign == 0
}

func (p *pass) checkRegisters(s *state) { p.flaws |= s.registerFlaw(p.cpu) }

func (s *state) registerFlaw(cpu *arch.Arch) flaws {
	// Pushes on a stack that was realigned are not tracked.
	if _, known := s.depth(cpu); !known || s.isOutermost(cpu) {
		return 0
	}
	for reg := range (cpu.Preserved&^cpu.PreservedFloats | arch.SetOf(returnAddress(cpu))).All {
		if !s.keeps(cpu, reg) {
			return lostRegister
		}
	}
	return 0
}

// isBare reports whether the frame is gone, and whether that is known.
func (s *state) isBare(cpu *arch.Arch) (bare, known bool) {
	if s.windows != 0 {
		return false, true
	}
	depth, known := s.depth(cpu)
	return depth == 0, known
}

func (p *pass) leave(s *state) {
	switch bare, known := s.isBare(p.cpu); {
	case known && !bare:
		p.flaws |= badReturn
	case known:
		p.confirmed = p.confirmed || s.keeps(p.cpu, returnAddress(p.cpu))
		p.checkRegisters(s)
	}
}

func (p *pass) tailCall(inst *arch.Inst, s *state) {
	if p.leave(s); inst.Direct {
		p.tailCalls = append(p.tailCalls, inst.Target)
	} else {
		p.leavesIndirectly = true
	}
}

func (p *pass) jump(pc uint64, inst *arch.Inst, s *state) {
	// A jump with the frame still built is no tail call, whatever is at its target.
	switch bare, _ := s.isBare(p.cpu); {
	case p.home.Contains(inst.Target):
		p.reach(inst.Target, s)
	case bare && p.isOtherFunction(inst.Target, p.home):
		p.tailCall(inst, s)
	case p.program.Extent(inst.Target).Kind == core.NoFile:
		p.flaws |= badInstruction
	default:
		if !bare && p.home.Contains(pc) && p.before[inst.Target] == nil {
			p.coldEntries = append(p.coldEntries, inst.Target)
		}
		p.reach(inst.Target, s)
	}
}

func (p *pass) jumpIndirectly(pc uint64, inst *arch.Inst, s *state) {
	if inst.Cases != nil && !slices.Contains(p.switches, pc) {
		p.switches = append(p.switches, pc)
	}
	for _, target := range inst.Cases {
		p.reach(target, s)
	}
	via := inst.Via.First()
	switch bare, known := s.isBare(p.cpu); {
	case inst.Cases != nil:
	case via != arch.NoReg && s.regs[via] == value{base: returnAddress(p.cpu)}:
		if p.cpu.Link != arch.NoReg { // a return address that was popped leaves the stack pointer a word higher
			p.leave(s)
		}
	default:
		if depth, known := s.depth(p.cpu); known && p.cpu.Window == nil {
			p.overshoot = max(p.overshoot, depth)
		}
		p.atJump[pc] = s
		p.leavesIndirectly = p.leavesIndirectly || bare && known
		// What was pushed and then dropped was an argument, not a save.
		if bare && known && p.cpu.Link == arch.NoReg {
			p.checkRegisters(s.afterCall(p.cpu))
		}
	}
}
