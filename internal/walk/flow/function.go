package flow

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
)

// flaws are the rules of compiled code that an analysis found broken.
type flaws uint8

const (
	// badReturn is a return or a tail call with the frame still there, or a pop of more than was pushed.
	badReturn flaws = 1 << iota
	// badJoin is two paths that meet with different frames.
	badJoin
	badInstruction
	// lostRegister is the return address or a preserved register, overwritten and not saved.
	lostRegister
	misalignedCall

	// Compilers do break the last two, in code that never returns and in calls to local functions.
	contradictions = badReturn | badJoin | badInstruction
)

// function is the code that one start leads to, with the state at each instruction.
type function struct {
	// before holds the state as each instruction starts, and inSlot as it starts in a delay slot.
	before, inSlot map[uint64]*state
	// inCall holds the state while a call runs, by the pc that it will return to.
	inCall map[uint64]*state
	// atJump holds the state after each indirect jump whose targets are unknown.
	atJump map[uint64]*state

	flaws flaws
	// confirmed says that a path ended as it should, and saves that there is a prologue.
	confirmed, saves bool
	tailCalls        []uint64
	leavesIndirectly bool
	// doubtful says that a jump from elsewhere leads to the start, which may thus be no entry.
	doubtful bool
}

func (f *function) holds(addr uint64, cpu *arch.Arch) bool {
	return f.before[addr] != nil || f.inSlot[addr] != nil || f.inCall[addr+max(cpu.ReturnOffset, 1)] != nil
}

// isPlausible judges a hypothesis. One that nothing bears out must at least break no rule.
func (f *function) isPlausible() bool {
	return f.flaws&contradictions == 0 && (f.confirmed || f.flaws == 0)
}

// pass is a function while its states are propagated.
type pass struct {
	*Analyzer
	*function
	// home is the code around the start. Jumps may leave it, but nothing falls out of it.
	home    core.Extent
	pending []uint64
	// settled, in a trial, is the function that is only compared with and not entered.
	settled *function
	// fellFrom gives the call that an address follows, and noReturn the calls found not to return.
	fellFrom   map[uint64]uint64
	noReturn   map[uint64]bool
	savedEarly arch.RegSet
	// overshoot is how far above its start the stack pointer is at an indirect jump.
	overshoot int64
	// coldEntries are where the function jumps out of its home with its frame built.
	coldEntries []uint64
	// switches are the jumps whose tables follow them.
	switches []uint64
	// suspect is a call whose return would explain a contradiction; zero if none.
	suspect uint64
}

// maxInstructions bounds the work and memory spent on one function.
const maxInstructions = 100_000

func (a *Analyzer) newPass(home core.Extent) *pass {
	return &pass{
		Analyzer: a, home: home, fellFrom: map[uint64]uint64{}, noReturn: map[uint64]bool{},
		function: &function{before: map[uint64]*state{}, inSlot: map[uint64]*state{}, inCall: map[uint64]*state{}, atJump: map[uint64]*state{}},
	}
}

// follow analyses the function that is entered at start. A call that seemed
// to return, but whose next instruction is reached with another frame, does not.
func (a *Analyzer) follow(start uint64, home core.Extent) *pass {
	return a.followExcept(start, home, map[uint64]bool{})
}

func (a *Analyzer) followExcept(start uint64, home core.Extent, noReturn map[uint64]bool) *pass {
	const maxRetries = 32
	for {
		p := a.newPass(home)
		p.noReturn = noReturn
		p.run(start, a.entry)
		if p.trimTables() {
			continue
		}
		if p.suspect == 0 || len(noReturn) >= maxRetries || noReturn[p.suspect] {
			return p
		}
		noReturn[p.suspect] = true
	}
}

// trimTables shortens the switch tables that turn out to run into code, and reports whether any did.
func (p *pass) trimTables() (trimmed bool) {
	for _, pc := range p.switches {
		inst := p.decode(pc)
		trimmed = trimTable(inst, func(entry, _ uint64) bool { return p.before[pc+inst.Len+entry] != nil }) || trimmed
	}
	return trimmed
}

// trimTable ends a table at the first entry that cannot be one, given its offset and its target.
func trimTable(inst *arch.Inst, isPast func(offset, target uint64) bool) bool {
	for i, target := range inst.Cases {
		if offset := inst.TableSize / uint64(len(inst.Cases)) * uint64(i); i > 0 && isPast(offset, target) {
			inst.Cases, inst.TableSize = inst.Cases[:i], offset
			return true
		}
	}
	return false
}

func (p *pass) run(start uint64, s *state) {
	p.reach(start, s)
	for len(p.pending) > 0 {
		if p.Budget--; p.Budget < 0 || len(p.before) > maxInstructions {
			// States that have not settled may be wrong.
			*p.function, p.pending, p.suspect = *p.newPass(p.home).function, nil, 0
			p.flaws = badInstruction
			return
		}
		// The lowest address first: code is laid out so that this joins paths before following them.
		pc := p.pending[0]
		p.pending = p.pending[1:]
		if p.execute(pc); p.settled != nil && p.flaws&contradictions != 0 {
			return
		}
	}
}

func (p *pass) reach(pc uint64, s *state) {
	if p.settled != nil && p.settled.before[pc] != nil {
		if s.contradicts(p.cpu, p.settled.before[pc]) {
			p.contradictAt(pc)
		}
		p.confirmed = p.confirmed || s.isFramed(p.cpu)
		return
	}
	old := p.before[pc]
	if old != nil && old.contradicts(p.cpu, s) && !p.isProbeLoop(pc) {
		p.contradictAt(pc)
	}
	if p.before[pc] = old.join(s); p.before[pc] == old {
		return
	}
	if i, queued := slices.BinarySearch(p.pending, pc); !queued {
		p.pending = slices.Insert(p.pending, i, pc)
	}
}

func (p *pass) contradictAt(pc uint64) {
	if p.flaws |= badJoin; p.suspect == 0 {
		p.suspect = p.fellFrom[pc]
	}
}

// isProbeLoop reports whether pc starts a short loop that lowers the stack pointer until it meets another register.
func (p *pass) isProbeLoop(pc uint64) bool {
	for range 4 {
		inst := p.decode(pc)
		if inst == nil || inst.ComparesSP != 0 {
			return inst != nil
		}
		pc += inst.Len
	}
	return false
}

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
		if inst.Padding && p.fellFrom[pc] != 0 {
			p.fellFrom[next] = p.fellFrom[pc]
		}
		p.reach(next, p.afterProbes(pc, inst, notTaken))
	}
}

// noteSaves tells a save from the push of an argument: it precedes any call, and its register is then put to use.
func (p *pass) noteSaves(s *state) {
	if len(p.inCall) == 0 {
		p.savedEarly |= s.savedRegs() & allRegs
	}
	p.saves = p.saves || s.windows > 0
	for reg := range p.savedEarly.All {
		p.saves = p.saves || s.regs[reg] != value{base: reg}
	}
}

// transfer applies an instruction and its delay slot. It gives nil if the slot cannot be decoded.
func (a *Analyzer) transfer(pc uint64, inst *arch.Inst, before *state) (taken, notTaken *state, isTailCall bool) {
	taken = before.after(a.cpu, a.withConstants(inst.Effects, before), inst.Clobbers)
	if inst.Delay == arch.NoDelay {
		return taken, taken, false
	}
	delayed := a.decode(pc + inst.Len)
	if delayed == nil {
		return nil, nil, false
	}
	notTaken, taken = taken, taken.after(a.cpu, delayed.Effects, delayed.Clobbers)
	if inst.Delay == arch.DelayAlways {
		notTaken = taken
	}
	return taken, notTaken, a.isTailCall(pc, inst)
}

// withConstants looks up what an instruction adds from a literal pool.
func (a *Analyzer) withConstants(effects []arch.Effect, s *state) []arch.Effect {
	if len(effects) != 1 || effects[0].Op != arch.AddLiteral {
		return effects
	}
	e := effects[0]
	pool := s.get(e.Src)
	literal := a.cpu.Cursor(a.program.Code(uint64(pool.offset + e.Imm)))
	if amount := literal.Int(int(e.Size)); pool.base == zero && literal.Err() == nil {
		return []arch.Effect{{Op: arch.Add, Dst: e.Dst, Src: e.Dst, Other: arch.NoReg, Imm: amount}}
	}
	return effects
}

// isTailCall spots a call whose delay slot replaces the return address.
func (a *Analyzer) isTailCall(pc uint64, inst *arch.Inst) bool {
	if inst.Flow != arch.Call || inst.Delay == arch.NoDelay {
		return false
	}
	delayed := a.decode(pc + inst.Len)
	return delayed != nil && slices.ContainsFunc(delayed.Effects, func(e arch.Effect) bool {
		return e.Op == arch.RestoreWindow || e.Op != arch.Store && e.Dst == a.cpu.Link
	})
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
	p.inCall[next] = returned
	if isThunk {
		p.inCall[next] = s.afterCall(p.cpu).withReturnOf(p.cpu, s)
	} else {
		p.checkRegisters(returned)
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

// returnFrom returns the state after a call. A thunk that returns at once, such as
// SPARC's for reading the pc, spares the registers that a leaf keeps its return address in.
func (a *Analyzer) returnFrom(inst *arch.Inst, s *state) (_ *state, isThunk bool) {
	if inst.Direct && inst.Delay != arch.NoDelay {
		if first := a.decode(inst.Target); first != nil && first.Flow == arch.Return && len(first.Effects) == 0 {
			if returned, _, _ := a.transfer(inst.Target, first, s); returned != nil {
				return returned, true
			}
		}
	}
	return s.afterCall(a.cpu), false
}

// withReturnOf puts back the register in which other keeps the return address.
func (s *state) withReturnOf(cpu *arch.Arch, other *state) *state {
	next := *s
	if i := slices.Index(other.regs[:], value{base: cpu.Link}); i >= 0 {
		next.regs[i] = other.regs[i]
	}
	return s.sharedWith(next)
}

func (p *pass) checkRegisters(s *state) {
	// Pushes on a stack that was realigned are not tracked.
	if _, known := s.depth(p.cpu); !known || s.isOutermost(p.cpu) {
		return
	}
	for reg := range (p.cpu.Preserved&^p.cpu.PreservedFloats | arch.SetOf(returnAddress(p.cpu))).All {
		if !s.keeps(p.cpu, reg) {
			p.flaws |= lostRegister
		}
	}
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
		if depth, known := s.depth(p.cpu); known && p.cpu.Link == arch.NoReg {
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
