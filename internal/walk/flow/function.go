package flow

import "corestack/internal/arch"

// flaws are the rules of compiled code that an analysis found broken.
type flaws uint8

const (
	// badReturn is a return or a tail call with the frame still there, or a pop of more than was pushed.
	badReturn flaws = 1 << iota
	// badJoin is two paths that meet with different frames.
	badJoin
	// badInstruction is code that cannot be decoded, a jump out of every file, or an analysis that was cut short.
	badInstruction
	// lostRegister is the return address or a preserved register, overwritten and not saved.
	lostRegister
	// misalignedCall is a call with the stack pointer where the ABI does not allow it.
	misalignedCall

	// contradictions are the flaws that compiled code never has. It does have the other
	// two, in code that never returns and in calls to local functions.
	contradictions = badReturn | badJoin | badInstruction
)

// function is the code that one start leads to, with the state at each instruction.
type function struct {
	// before holds the state as each instruction starts.
	before map[uint64]*state
	// inDelaySlot holds the same for an instruction that runs in a delay slot.
	inDelaySlot map[uint64]*state
	// parts has the instructions that run as a part of an earlier one.
	parts map[uint64]partPlace
	// literals has the words of data among the instructions.
	literals arch.Pools
	// inCall holds the state while a call runs, by the pc that it will return to.
	inCall map[uint64]*state
	// atIndirectJump holds the state after each indirect jump whose targets are unknown.
	atIndirectJump map[uint64]*state

	flaws flaws
	// confirmed says that some path ended as it should, such as in a return with the frame gone.
	confirmed bool
	// hasPrologue says that the function saves a register and then uses it, or takes a register window.
	hasPrologue bool
	// savesLink says that its own code, and not code that it jumps to, stores the return address on the stack.
	savesLink bool
	// otherLink holds the register that it returns through, if that is not the CPU's Link.
	otherLink arch.RegSet
	// tailCalls are the targets of the direct tail calls.
	tailCalls           []uint64
	hasIndirectTailCall bool
	// isJumpTarget says that a jump from elsewhere leads to the start, so this may be part of another function.
	isJumpTarget bool
}

func newFunction() *function {
	return &function{
		before:         map[uint64]*state{},
		inDelaySlot:    map[uint64]*state{},
		parts:          map[uint64]partPlace{},
		literals:       arch.Pools{},
		inCall:         map[uint64]*state{},
		atIndirectJump: map[uint64]*state{},
	}
}

// hasInstructionAt reports whether an instruction of the function starts at addr.
func (f *function) hasInstructionAt(addr uint64) bool {
	_, isPart := f.parts[addr]
	return f.before[addr] != nil || f.inDelaySlot[addr] != nil || isPart
}

// contains reports whether addr is one of the function's instructions, or stands for one of its calls.
// It is a plain address, and may be in either instruction set.
func (f *function) contains(cpu *arch.Arch, addr uint64) bool {
	return f.containsPointer(cpu, addr) || cpu.HasThumb() && f.containsPointer(cpu, addr+1)
}

func (f *function) containsPointer(cpu *arch.Arch, addr uint64) bool {
	returnPC := addr + max(cpu.ReturnOffset, 1)
	return f.hasInstructionAt(addr) || f.inCall[returnPC] != nil
}

// isContradicted reports whether the function breaks a rule that compiled code always keeps.
func (f *function) isContradicted() bool {
	return f.flaws&contradictions != 0
}

// isPlausible judges a hypothesis. One that is not confirmed must have no flaw at all.
func (f *function) isPlausible() bool {
	// Such a routine may build or take down its caller's frame.
	if f.otherLink != 0 {
		return f.flaws&(badJoin|badInstruction) == 0
	}
	if f.confirmed {
		return !f.isContradicted()
	}
	return f.flaws == 0
}
