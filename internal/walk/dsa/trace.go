package dsa

import (
	"errors"
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/memory"
	"corestack/internal/report"
)

var errOutermost = &report.StopError{Stop: report.Outermost}

// unreadable returns the error for a part of a frame that could not be read.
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
	// linkageStack has the entries that the walk has not used yet, newest first.
	linkageStack []mvs.State
	// visited has the DSAs of the frames so far.
	visited map[uint64]bool
	// mayResume lets a walk that breaks go on from the next pending fault.
	mayResume bool
}

func newTrace(w *Walker, task *core.Task, state *core.TaskState) *trace {
	t := &trace{Walker: w, task: task, linkageStack: task.Stacked, visited: map[uint64]bool{}, mayResume: true}
	t.findConditions(&state.State)
	return t
}

// run walks from a frame until the stack ends or breaks.
func (t *trace) run(current position) Stack {
	var stack Stack
	limit := max(t.framesLeft, reservedFrames)
	for {
		next, err := t.step(&current)
		stack.Frames = append(stack.Frames, current.Frame)

		isBroken := err != nil && !errors.Is(err, errOutermost)
		if isBroken {
			t.markUnconfirmedAsGuessed(stack.Frames)
			trust := stack.Frames[len(stack.Frames)-1].Trust
			if resumed, ok := t.resumeAtFault(trust); ok {
				next = resumed
				err = nil
			}
		}
		if err == nil && len(stack.Frames) >= limit {
			err = report.TooManyFrames(limit)
		}
		if reason, ended := errors.AsType[*report.StopError](err); ended {
			stack.Stop = reason.Stop
			stack.Detail = reason.Detail
			return stack
		}
		current = next
	}
}

// step finds the callee's routine, and returns its caller. Its errors are all of type *report.StopError.
func (t *trace) step(callee *position) (position, error) {
	t.visited[callee.DSA] = true
	link, err := t.unwind(callee)
	if err != nil {
		return position{}, err
	}
	if t.isDummyDSA(link.dsa) {
		return position{}, errOutermost
	}
	if err := t.checkDSA(callee, link); err != nil {
		return position{}, err
	}

	caller := position{Frame: Frame{
		PC:           link.returnTo.Address,
		HasPC:        true,
		Mode:         link.returnTo.Mode,
		DSA:          link.dsa,
		Format:       link.format,
		Method:       link.method,
		Trust:        callee.Trust.Weakest(link.trust),
		MayFollowGap: link.mayFollowGap,
	}}
	wasInterrupted := t.applyCondition(&caller, link)
	if wasInterrupted {
		return caller, nil
	}
	if link.isReturnStale {
		caller.PC = 0
		caller.HasPC = false
		caller.MayFollowGap = true
		return caller, nil
	}
	err = t.checkReturnAddress(&caller)
	return caller, err
}

// unwind finds a frame's routine, and what the frame says of its caller.
func (t *trace) unwind(p *position) (callerLink, error) {
	if p.Format == report.Down {
		return t.unwindDown(p)
	}
	return t.unwindUp(p)
}

// isDummyDSA reports whether dsa is the one that LE puts beyond a thread's oldest frame.
func (t *trace) isDummyDSA(dsa uint64) bool {
	if dsa == 0 {
		return false
	}
	return slices.ContainsFunc(t.task.Environments, func(env le.Environment) bool { return env.DummyDSA == dsa })
}

// environment returns the task's CAA for programs of this mode, or nil. The 31-bit one serves 24-bit programs too.
func (t *trace) environment(mode mvs.Mode) *le.Environment {
	for i, env := range t.task.Environments {
		if env.Mode.WordSize() == mode.WordSize() {
			return &t.task.Environments[i]
		}
	}
	return nil
}

// mayHold reports whether a routine whose length is not stated could reach from entry to addr.
func (t *trace) mayHold(entry, addr uint64) bool {
	if entry == 0 || addr-entry >= le.MaxRoutineSize {
		return false
	}
	return t.modules.At(entry) == t.modules.At(addr)
}
