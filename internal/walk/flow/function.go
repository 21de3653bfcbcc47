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
		if p.allowance--; p.allowance < 0 || len(p.before) > maxInstructions {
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
