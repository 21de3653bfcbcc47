package libc

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/report"
)

// tracer recovers the number or an argument of a system call, where the result has overwritten it. It follows the code backwards, along
// every path, to a register or a stack slot that still holds the value that it was made from. Unlike
// lang.Process.Argument, it needs no symbol for the function, and goes on past the loop that a sleep is usually in.
type tracer struct {
	*lang.Process
	calls *arch.SystemCalls
	// listings are by the address that each was made around.
	listings map[uint64]*listing
}

func newTracer(process *lang.Process) *tracer {
	return &tracer{Process: process, calls: process.Dump.Port().Calls, listings: map[uint64]*listing{}}
}

// listing is the decoded code around an address.
type listing struct {
	// entry is the start of the function, if a table gives it.
	entry uint64
	// before has, by address, the instructions from which control can go there.
	before map[uint64][]instruction
}

type instruction struct {
	arch.Inst
	at uint64
}

// listingAround returns the code of the function that holds addr, as far as it lies near.
func (t *tracer) listingAround(addr uint64, inThumb bool) *listing {
	const reach, maxListings = 1 << 10, 256
	if known := t.listings[addr]; known != nil {
		return known
	}
	list := &listing{before: map[uint64][]instruction{}}
	if len(t.listings) == maxListings {
		return list
	}
	t.listings[addr] = list
	extent := t.Modules.Extent(addr)
	if extent.Kind == core.Function {
		list.entry = extent.Start
	}
	end := min(extent.End, addr+reach)
	pools := arch.Pools{}
	for at := max(extent.Start, addr-min(addr, reach)); at < end; {
		inst, ok := t.CPU.DecodeAt(arch.CodePointer(at, inThumb), t.Modules.Code)
		if !ok || pools.Contains(at) {
			at += t.CPU.CodeAlign
			continue
		}
		pools.Add(&inst)
		t.link(list, instruction{Inst: inst, at: at})
		at += inst.LenWithSlot()
	}
	return list
}

// link notes where control can go from an instruction. The one in its delay slot is joined to it, on the paths where it runs.
func (t *tracer) link(list *listing, inst instruction) {
	taken := inst
	if inst.Delay != arch.NoDelay {
		slotAt := inst.at + inst.Len
		slot, ok := t.CPU.Decode(t.Modules.Code(slotAt), slotAt)
		if !ok {
			return
		}
		taken.Effects = slices.Concat(inst.Effects, slot.Effects)
		taken.Clobbers |= slot.Clobbers
	}
	notTaken := taken
	if inst.Delay == arch.DelayIfTaken {
		notTaken = inst
	}
	if next := inst.at + inst.LenWithSlot(); inst.FallsThrough() {
		list.before[next] = append(list.before[next], notTaken)
	}
	if inst.Direct && inst.Flow != arch.Call {
		list.before[inst.Target] = append(list.before[inst.Target], taken)
	}
}

// sum is a register plus a constant.
type sum struct {
	reg    arch.Reg
	offset uint64
}

// trace is the search through one frame.
type trace struct {
	*tracer
	*listing
	// entered is where the frame's caller called, if that is known.
	entered uint64
	visited map[uint64]bool
	// values are what the paths gave, and inherited what they led to at the function's entry.
	values    []uint64
	inherited []sum
	// hasLostPath says that some path gave neither.
	hasLostPath bool
}

// number returns that of a system call, if its own function shows it.
func (t *tracer) number(call blocked) (uint64, bool) {
	return only(t.search(instruction{at: call.At}, call.inThumb, 0, sum{reg: t.calls.Number}, t.regsAt(call)).values)
}

// regsAt returns the registers that are as they were when a call was made.
func (t *tracer) regsAt(call blocked) arch.Regs {
	regs := *call.regs
	regs.Forget(arch.SetOf(t.calls.Result) | t.calls.Clobbers)
	return regs
}

// recover fills in a timeout if it is lost. Every path must show it, since a function may pass one only on some.
func (t *tracer) recover(call *blocked, index int) {
	if !call.Lost[index] {
		return
	}
	if value, isKnown := t.argument(*call, index, (*trace).isComplete); isKnown {
		call.Arguments[index] = value
		call.Lost[index] = false
	}
}

// firstArgument is the address that a thread waits on. Any path that shows it will do, since each has it from the same place.
func (t *tracer) firstArgument(call blocked) (uint64, bool) {
	return t.argument(call, 0, func(*trace) bool { return true })
}

// isComplete reports whether all paths gave a value, or all led to the function's entry.
func (t *trace) isComplete() bool {
	return !t.hasLostPath && (len(t.values) == 0 || len(t.inherited) == 0)
}

// argument returns false unless the paths that give a value agree on it, and each search suffices. A value that the
// function was called with is looked for in its caller.
func (t *tracer) argument(call blocked, index int, suffices func(*trace) bool) (uint64, bool) {
	const maxCallers = 4
	wanted := sum{reg: t.calls.Arguments[index]}
	regs := t.regsAt(call)
	// Most calls are settled in their own frame, with no need to walk the thread again.
	if search := t.search(instruction{at: call.At}, call.inThumb, 0, wanted, regs); len(search.values) > 0 && suffices(search) {
		return only(search.values)
	}

	from := instruction{at: call.At}
	inThumb := call.inThumb
	frames := t.Thread(call.thread).Frames
	for i := call.frame + 1; i < min(len(frames), call.frame+1+maxCallers); i++ {
		caller := frames[i]
		search := t.search(from, inThumb, caller.Call.Target, wanted, regs)
		if !suffices(search) {
			break
		}
		if len(search.values) > 0 {
			return only(search.values)
		}
		inherited, isInherited := only(search.inherited)
		if !isInherited || !isTraceable(caller) {
			break
		}
		from = t.callOf(caller)
		inThumb = caller.InThumb
		wanted = inherited
		regs = caller.Regs
	}
	return 0, false
}

func isTraceable(caller lang.Frame) bool {
	isCertain := caller.Trust != report.Guessed && !caller.MayFollowGap
	return isCertain && caller.Call.Flow == arch.Call
}

// callOf returns what runs between the start of a frame's call and its callee, which is the delay slot or nothing.
func (t *tracer) callOf(caller lang.Frame) instruction {
	call := instruction{at: caller.PC - caller.Call.LenWithSlot()}
	if caller.Call.Delay == arch.NoDelay {
		return call
	}
	slotAt := call.at + caller.Call.Len
	slot, ok := t.CPU.Decode(t.Modules.Code(slotAt), slotAt)
	if !ok {
		slot.Clobbers = ^arch.RegSet(0)
	}
	call.Inst = slot
	return call
}

// only returns the value of which a list holds nothing but copies.
func only[T comparable](list []T) (value T, ok bool) {
	if distinct := slices.Compact(list); len(distinct) == 1 {
		return distinct[0], true
	}
	return value, false
}

// search starts where last has run.
func (t *tracer) search(last instruction, inThumb bool, entered uint64, wanted sum, regs arch.Regs) *trace {
	search := &trace{tracer: t, listing: t.listingAround(last.at, inThumb), entered: entered, visited: map[uint64]bool{}}
	search.undo(&last, wanted, regs)
	return search
}

// follow looks for the value that wanted has just before the instruction at an address, where the registers are regs.
func (t *trace) follow(at uint64, wanted sum, regs arch.Regs) {
	if value, isKnown := regs.Get(wanted.reg); isKnown {
		t.found(value + wanted.offset)
		return
	}
	if t.visited[at] {
		return
	}
	t.visited[at] = true
	if at == t.entry || at == t.entered {
		t.inherited = append(t.inherited, wanted)
		return
	}
	if len(t.before[at]) == 0 {
		t.hasLostPath = true
	}
	for _, previous := range t.before[at] {
		t.undo(&previous, wanted, regs)
	}
}

func (t *trace) found(value uint64) { t.values = append(t.values, value&t.CPU.WordMask()) }

// undo follows a path back through one instruction. It gives the path up where it cannot tell what wanted was made from.
func (t *trace) undo(inst *instruction, wanted sum, regs arch.Regs) {
	if inst.HasConstant && inst.ConstantIn == wanted.reg {
		t.found(inst.Constant + wanted.offset)
		return
	}
	lost := inst.Clobbers
	if inst.Flow == arch.Call {
		lost |= ^(t.CPU.Preserved | arch.SetOf(t.CPU.SP))
	}
	if lost.Has(wanted.reg) {
		t.hasLostPath = true
		return
	}
	regs.Forget(lost)
	for _, effect := range slices.Backward(inst.Effects) {
		if effect.Op == arch.Store {
			continue
		}
		if effect.Op == arch.SaveWindow || effect.Op == arch.RestoreWindow {
			t.hasLostPath = true
			return
		}
		result, hasResult := regs.Get(effect.Dst)
		regs.Forget(arch.SetOf(effect.Dst))
		source, isCopy := copiedBy(effect)
		if isCopy && hasResult {
			regs.Set(source, result-uint64(effect.Imm))
		}
		switch {
		case effect.Dst != wanted.reg:
		case isCopy:
			wanted = sum{reg: source, offset: wanted.offset + uint64(effect.Imm)}
		case effect.Op == arch.Add && effect.Src == arch.NoReg && effect.Other == arch.NoReg:
			t.found(uint64(effect.Imm) + wanted.offset)
			return
		case effect.Op == arch.Load && effect.Src == t.CPU.SP:
			t.load(effect, wanted, &regs)
			return
		default:
			t.hasLostPath = true
			return
		}
	}
	t.follow(inst.at, wanted, regs)
}

// copiedBy returns the register to which an effect only adds a constant. SPARC moves by an or with nothing.
func copiedBy(effect arch.Effect) (arch.Reg, bool) {
	addsConstant := effect.Op == arch.Add || effect.Op == arch.Or && effect.Imm == 0
	switch {
	case !addsConstant:
		return arch.NoReg, false
	case effect.Src == arch.NoReg:
		return effect.Other, effect.Other != arch.NoReg
	}
	return effect.Src, effect.Other == arch.NoReg
}

// load takes wanted from the stack slot that an effect read.
func (t *trace) load(effect arch.Effect, wanted sum, regs *arch.Regs) {
	base, isKnown := regs.Get(effect.Src)
	value, err := t.Words.At(base, effect.Imm)
	if !isKnown || err != nil {
		t.hasLostPath = true
		return
	}
	t.found(value + wanted.offset)
}
