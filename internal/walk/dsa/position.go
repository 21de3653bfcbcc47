package dsa

import (
	"corestack/internal/arch"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// The registers of XPLINK.
const (
	r4 arch.Reg = 4 // the stack pointer
	r6 arch.Reg = 6 // the entry point, in a call through a register
	r7 arch.Reg = 7 // the return address
)

// The registers of the standard and plain linkages.
const (
	r13 arch.Reg = 13 // the save area
	r14 arch.Reg = 14 // the return address
	r15 arch.Reg = 15 // the entry point
)

// position is a frame, with all that is needed to unwind it.
type position struct {
	Frame
	// regs are those of a frame that was stopped. A caller has none.
	regs *arch.Regs
}

// stoppedAt returns the position of a program that was interrupted, without its DSA.
func stoppedAt(state *mvs.State, method report.Method, trust report.Trust) position {
	frame := Frame{
		PC:             state.Address,
		HasPC:          true,
		Instruction:    state.FailingInstruction(),
		HasInstruction: true,
		Mode:           state.Mode,
		Method:         method,
		Trust:          trust,
	}
	return position{Frame: frame, regs: &state.Regs}
}

// isStopped reports whether the routine was interrupted, so that its frame may not be built.
func (p *position) isStopped() bool { return p.regs != nil }

// setStack takes the frame's DSA from the stack pointer of this format.
func (p *position) setStack(format report.DSAFormat, regs *arch.Regs) {
	stackPointer := r13
	if format == report.Down {
		stackPointer = r4
	}
	value, _ := regs.Get(stackPointer)
	p.Format = format
	p.DSA = p.Mode.Address(value)
}

// setInstruction records the call that a caller is in.
func (p *position) setInstruction(addr uint64) {
	p.Instruction = addr
	p.HasInstruction = true
}

// callerLink is what a frame says of its caller, before that is checked.
type callerLink struct {
	dsa    uint64
	format report.DSAFormat
	// returnTo is in the caller's mode.
	returnTo mvs.PSW
	// calleeEntry is the entry point that the call went to. Only a frame in R13 gives one; zero if unknown.
	calleeEntry uint64

	method       report.Method
	trust        report.Trust
	mayFollowGap bool

	// sharesDSA says that the callee had no frame of its own, so that its DSA is the caller's.
	sharesDSA bool
	// crossesStacks says that the caller's frame may lie on another stack, as it does beyond a transition.
	crossesStacks bool
	// isReturnStale says that returnTo was left by some earlier call.
	isReturnStale bool
}

// chainLink starts a link that follows the linkage's own chain of frames.
func chainLink(format report.DSAFormat) callerLink {
	return callerLink{format: format, method: report.ByChain, trust: report.Exact}
}

// framelessLink is the link out of a routine that has no frame, so that the current one is its caller's.
func framelessLink(p *position, returnTo mvs.PSW, trust report.Trust) callerLink {
	return callerLink{
		dsa:       p.DSA,
		format:    p.Format,
		returnTo:  returnTo,
		method:    report.ByPrologue,
		trust:     trust,
		sharesDSA: true,
	}
}
