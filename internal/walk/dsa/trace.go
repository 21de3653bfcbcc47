package dsa

import (
	"errors"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/memory"
	"corestack/internal/report"
)

const (
	// Once all tasks together have maxFrames, each further one gets reservedFrames.
	maxFrames      = 1_000_000
	reservedFrames = 256
)

// The registers of the linkages.
const (
	r4  arch.Reg = 4
	r6  arch.Reg = 6
	r7  arch.Reg = 7
	r13 arch.Reg = 13
	r14 arch.Reg = 14
	r15 arch.Reg = 15
)

// position is a frame with all that stepping out of it needs.
type position struct {
	Frame
	// regs are those of a frame that was stopped, which may not be built yet. A caller has none.
	regs *arch.Regs
}

func stoppedAt(state *mvs.State, method report.Method, trust report.Trust) position {
	return position{regs: &state.Regs, Frame: Frame{
		PC: state.Address, HasPC: true, Instruction: state.FailingInstruction(), HasInstruction: true,
		Mode: state.Mode, Method: method, Trust: trust,
	}}
}

func (p *position) setStack(format report.DSAFormat, regs *arch.Regs) {
	pointer, _ := regs.Get(r13)
	if format == report.Down {
		pointer, _ = regs.Get(r4)
	}
	p.Format, p.DSA = format, p.Mode.Address(pointer)
}

// link is what a frame says of its caller, before it is checked.
type link struct {
	dsa    uint64
	format report.DSAFormat
	// returnTo is in the caller's mode.
	returnTo mvs.PSW
	method   report.Method
	trust    report.Trust
	// shared says that the callee had no frame of its own. crossing says that it passed through a transition.
	shared, crossing bool
	mayFollowGap     bool
	// lostPC says that returnTo is stale.
	lostPC bool
}

var errOutermost = &report.StopError{Stop: report.Outermost}

// unreadable words a failure to read a part of a frame.
func unreadable(what string, addr uint64, err error) error {
	if !errors.Is(err, memory.ErrTruncated) {
		err = memory.ErrNotDumped
	}
	return report.UnreadableMemory.Because("%s, at %#x, is %v", what, addr, err)
}

// trace is one walk of one task.
type trace struct {
	*Walker
	task *core.Task
	// pending are the conditions whose frames have not been reached, newest first.
	pending []pendingCondition
	stacked []mvs.State
	visited map[uint64]bool
	// mayResume lets a broken walk go on at a fault.
	mayResume bool
}

func newTrace(w *Walker, task *core.Task, state *core.TaskState) *trace {
	t := &trace{Walker: w, task: task, stacked: task.Stacked, visited: map[uint64]bool{}, mayResume: true}
	t.findConditions(&state.State)
	return t
}

func (t *trace) run(current position) Stack {
	var stack Stack
	limit := max(t.budget, reservedFrames)
	for {
		next, err := t.step(&current)
		stack.Frames = append(stack.Frames, current.Frame)
		if err != nil && !errors.Is(err, errOutermost) {
			t.doubtUnconfirmed(stack.Frames)
			if resumed, ok := t.resumeAtFault(stack.Frames[len(stack.Frames)-1].Trust); ok && t.mayResume {
				next, err = resumed, nil
			}
		}
		if err == nil && len(stack.Frames) >= limit {
			err = report.TooManyFrames(limit)
		}
		if reason, ended := errors.AsType[*report.StopError](err); ended {
			stack.Stop, stack.Detail = reason.Stop, reason.Detail
			return stack
		}
		current = next
	}
}

// doubtUnconfirmed marks the last callers of a broken walk as guesses if their
// code is not dumped: nothing then tells their return addresses from garbage.
func (t *trace) doubtUnconfirmed(frames []Frame) {
	for i := len(frames) - 1; i > 0 && frames[i].HasPC && !frames[i].HasInstruction && frames[i].Routine == nil && t.modules.At(frames[i].PC) == nil; i-- {
		frames[i].Trust = report.Guessed
	}
}

// step names the callee, and returns its caller. Its errors are all of type *report.StopError.
func (t *trace) step(callee *position) (position, error) {
	leave := t.leaveUp
	if callee.Format == report.Down {
		leave = t.leaveDown
	}
	t.visited[callee.DSA] = true
	l, err := leave(callee)
	if err != nil {
		return position{}, err
	}
	if t.isDummy(l.dsa) {
		return position{}, errOutermost
	}
	if err := t.checkFrame(callee, l); err != nil {
		return position{}, err
	}
	caller := position{Frame: Frame{
		PC: l.returnTo.Address, HasPC: true, Mode: l.returnTo.Mode, DSA: l.dsa, Format: l.format,
		Method: l.method, Trust: callee.Trust.Weakest(l.trust), MayFollowGap: l.mayFollowGap,
	}}
	if t.enterInterrupted(&caller, l) {
		return caller, nil
	}
	if l.lostPC {
		caller.PC, caller.HasPC, caller.MayFollowGap = 0, false, true
		return caller, nil
	}
	return caller, t.checkReturnAddress(&caller)
}

func (t *trace) isDummy(dsa uint64) bool {
	return dsa != 0 && slices.ContainsFunc(t.task.Environments, func(e le.Environment) bool { return e.DummyDSA == dsa })
}

func (t *trace) checkFrame(callee *position, l link) error {
	alignment := uint64(4)
	if l.format == report.Down {
		alignment = 16
	}
	switch {
	case l.dsa == 0 || l.dsa%alignment != 0:
		return report.BadFrame.Because("%#x cannot be the next frame's address", l.dsa)
	case l.shared:
	case t.visited[l.dsa]:
		return report.BadFrame.Because("the chain of frames loops back to %#x", l.dsa)
	case callee.Format == report.Down && l.format == report.Down && !l.crossing && l.dsa <= callee.DSA:
		return report.BadFrame.Because("the next frame, at %#x, does not lie above the last one", l.dsa)
	}
	return nil
}

func (t *trace) checkReturnAddress(caller *position) error {
	// No code is loaded in the PSA, or this far above the bar.
	const lowest, highest = 2 * mvs.PageSize, 1 << 48
	if caller.PC < lowest || caller.PC >= highest || caller.PC%2 != 0 {
		return report.BadFrame.Because("%#x cannot be a return address", caller.PC)
	}
	c, ok := t.callBefore(caller.Format, mvs.PSW{Address: caller.PC, Mode: caller.Mode})
	switch {
	case ok:
		caller.Instruction, caller.HasInstruction = c.at, true
	case !t.Dumped(caller.PC-2) || !t.Dumped(caller.PC+1):
		caller.Trust = caller.Trust.Weakest(report.Derived)
	case caller.Format == report.Up && t.isSystemCall(caller.PC-2):
		caller.Instruction, caller.HasInstruction = caller.PC-2, true
	default:
		return report.BadFrame.Because("the return address %#x does not follow a call", caller.PC)
	}
	return nil
}

// environment returns the task's CAA for programs of this mode, or nil.
func (t *trace) environment(mode mvs.Mode) *le.Environment {
	for i, env := range t.task.Environments {
		if (env.Mode == mvs.Mode64) == (mode == mvs.Mode64) {
			return &t.task.Environments[i]
		}
	}
	return nil
}

// formatOf decides which stack a stopped program is using.
func (t *trace) formatOf(p *position) report.DSAFormat {
	if p.regs == nil || t.code.Covering(p.Instruction) != nil {
		return report.Down
	}
	if t.nearestUp(p.Instruction) != nil {
		return report.Up
	}
	if env := t.environment(p.Mode); env != nil {
		if env.Down {
			return report.Down
		}
	} else if _, ok := t.liveCall(report.Down, p); ok && p.Mode == mvs.Mode64 {
		return report.Down
	}
	return report.Up
}

// mayHold reports whether a routine whose length is not stated could reach from entry to addr.
func (t *trace) mayHold(entry, addr uint64) bool {
	return entry != 0 && addr-entry < le.MaxRoutineSize && t.modules.At(entry) == t.modules.At(addr)
}
