package arch

import (
	"errors"

	"corestack/internal/memory"
)

// Step finds a frame's caller, or the frame that it interrupted. It sets the
// registers that it can prove, and the return address as saved.
type Step func(cpu *Arch, callee *Regs, stack *memory.Words, caller *Context) error

// Why a Step cannot be taken, besides memory that cannot be read.
var (
	ErrUnknownReg    = errors.New("a register that the step needs is unknown")
	ErrUnreadableReg = errors.New("the stack that holds the saved registers is not in the dump")
	ErrChainEnd      = errors.New("the frame chain ends in a null link")
	ErrNoChain       = errors.New("the frame holds no link to its caller")
)

// Guarantee says which frames the ABI puts on the chain.
type Guarantee uint8

// The kinds of Guarantee.
const (
	NoFrames Guarantee = iota
	// CallingFrames are those that have made a call.
	CallingFrames
	// AllFrames holds where the call instruction builds the frame.
	AllFrames
)

// FrameRecord says where a frame keeps its caller's frame pointer and its return address, from its own frame pointer.
type FrameRecord struct {
	SavedFP, Return int64
	// End is where the caller's stack pointer is; if the record Floats within the frame, the least that it can be.
	End    int64
	Floats bool
}

// Follow is the Chain of a CPU whose frames hold such records.
func (r FrameRecord) Follow(cpu *Arch, callee *Regs, stack *memory.Words, caller *Context) error {
	record, err := callee.Need(cpu.FP)
	if err != nil {
		return err
	}
	if record == 0 {
		return ErrChainEnd
	}
	callerSP, ok := stack.Offset(record, r.End)
	if !ok {
		return ErrNoChain
	}
	if caller.PC, err = stack.At(record, r.Return); err != nil {
		return err
	}
	caller.Regs.Set(cpu.SP, callerSP)
	caller.SPIsFloor = r.Floats
	caller.Regs.Load(stack, record, r.SavedFP, cpu.FP)
	return nil
}
