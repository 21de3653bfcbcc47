package inspect

import (
	"slices"

	"corestack/internal/report"
)

// position is where a frame stands, or an address that was asked for.
type position struct {
	// frame is nil for such an address, and for a frame that has none.
	frame *report.CurrentFrame
	pc    uint64
	// inside is an address within the instruction. In a call it is not the pc, which is where the call returns to.
	inside uint64
	// boundary is an address near it at which an instruction is known to start.
	boundary uint64
}

// positionsIn has one for each frame of a report's first thread. The report may be nil.
func positionsIn(r *report.Report, p program) []position {
	if r == nil || len(r.Threads) == 0 {
		return nil
	}
	thread := r.Threads[0]
	positions := make([]position, len(thread.Frames))
	for i, frame := range thread.Frames {
		if frame.PC != nil || frame.CallInstruction != nil {
			positions[i] = positionOf(frame, p)
			positions[i].frame.Thread = thread.ID
			positions[i].frame.Frame = i
		}
	}
	at, hasFault := faultIndex(r)
	if !hasFault || positions[at].frame == nil || r.Crash.Instruction == nil || hasWildFrame(r, at) {
		return positions
	}
	// Some CPUs stop past the instruction that failed. The frames that are inlined there share it.
	failed := uint64(r.Crash.Instruction.Address)
	for i := at; i < len(positions) && positions[i].frame != nil; i++ {
		positions[i].inside = failed
		positions[i].boundary = failed
		positions[i].frame.State = report.Faulted
		if !thread.Frames[i].Inlined {
			break
		}
	}
	return positions
}

// faultIndex returns that of the frame where the first thread first failed.
func faultIndex(r *report.Report) (int, bool) {
	if r.Crash == nil || r.Crash.Thread != r.Threads[0].ID {
		return 0, false
	}
	_, at := r.Crash.First()
	return at, at < len(r.Threads[0].Frames)
}

func positionOf(frame *report.Frame, p program) position {
	at := position{frame: &report.CurrentFrame{State: report.InCall, Trust: frame.Trust}}
	if frame.PC != nil {
		at.pc = uint64(*frame.PC)
	}
	at.inside = at.pc
	at.boundary = at.pc
	if frame.Method.FindsStopped() || frame.Role == report.Trampoline {
		at.frame.State = report.Stopped
	}
	switch {
	case frame.CallInstruction != nil:
		at.inside = uint64(*frame.CallInstruction)
		at.boundary = at.inside
	case at.frame.State == report.InCall:
		at.inside = p.cpuAt(at.pc).InsideCall(at.pc)
	}
	return at
}

// positionAt takes a frame's pc for that frame. Its call may be the last instruction of its function.
func positionAt(found location, positions []position) position {
	i := slices.IndexFunc(positions, func(other position) bool { return other.frame != nil && other.pc == found.pc })
	if i >= 0 && !found.isNamed {
		return positions[i]
	}
	return position{pc: found.pc, inside: found.lookup, boundary: found.pc}
}

// chosenFrame returns the frame that was asked for; or else that of the instruction which failed; or else the one to blame.
func (d *disassembler) chosenFrame(r *report.Report, positions []position) (position, error) {
	if r == nil {
		return position{}, report.Usage.Fail("a program has no frames; name a function or an address in it, or name its dump")
	}
	if len(positions) == 0 {
		return position{}, report.Unreadable.Fail("the thread has no frame; name a function or an address")
	}
	index := defaultFrame(r)
	if d.Frame != nil {
		index = *d.Frame
	}
	if index < 0 || index >= len(positions) {
		return position{}, report.Usage.Fail("thread %s has no frame %d; its frames are 0 to %d", r.Threads[0].ID, index, len(positions)-1)
	}
	chosen := positions[index]
	if chosen.frame == nil {
		return position{}, report.Unreadable.Fail("frame %d has no address; choose another with --frame, or name an address", index)
	}
	at, hasFault := faultIndex(r)
	if isBadCall := hasFault && hasWildFrame(r, at) && index == at+1; isBadCall {
		chosen.frame.BadTarget = r.Threads[0].Frames[at].PC
	}
	return chosen, nil
}

// hasWildFrame reports whether the frame at the fault stands at a bad call's target. Some CPUs fault before they go there.
func hasWildFrame(r *report.Report, at int) bool {
	failed, pc := r.Crash.Instruction, r.Threads[0].Frames[at].PC
	stoppedAtCall := failed != nil && pc != nil && failed.Address == *pc
	return r.Crash.Kind == report.BadCall && !stoppedAtCall
}

func defaultFrame(r *report.Report) int {
	at, hasFault := faultIndex(r)
	switch {
	case !hasFault:
		return 0
	case hasWildFrame(r, at) && at+1 < len(r.Threads[0].Frames):
		return at + 1
	case r.Crash.Instruction != nil || r.Crash.Address != nil || r.Crash.Frame == nil:
		return at
	}
	// In an abort or a hang, the innermost frames are only the C library's.
	return *r.Crash.Frame
}
