package triage

import (
	"cmp"
	"fmt"

	"corestack/internal/report"
)

// A process that only waited for a stuck one is no bug, but only if that one is accounted for. Otherwise it stays
// a bug with a weak signature, so that a hang whose own core is lost, ignored or in another shard cannot pass the gate.

// waiter is the dump of such a process, with the group that it came in.
type waiter struct {
	member report.Member
	group  *report.Group
}

// accountForWaiters runs once all the dumps are in.
func (b *batch) accountForWaiters() {
	isBug := map[uint64]bool{}
	// hasStuckChild has the pid of each process with a child that is a bug, or is excused.
	hasStuckChild := map[uint64]bool{}
	for _, bug := range b.bugs {
		for _, member := range bug.Members {
			isBug[member.PID] = true
			hasStuckChild[member.ParentPID] = true
		}
	}
	// A shard may have excused the middle one of three.
	for _, skipped := range b.Skipped {
		hasStuckChild[skipped.ParentPID] = true
	}
	isExcused := func(m report.Member) bool {
		if m.StuckPID != 0 {
			return isBug[m.StuckPID]
		}
		return m.PID != 0 && hasStuckChild[m.PID]
	}
	for hasExcused := true; hasExcused; {
		hasExcused = false
		var left []waiter
		for _, w := range b.waiters {
			if !isExcused(w.member) {
				left = append(left, w)
				continue
			}
			b.excuse(w.member)
			hasStuckChild[w.member.ParentPID] = true
			hasExcused = true
		}
		b.waiters = left
	}
	for _, w := range b.waiters {
		b.addMember(w.group, w.member)
	}
}

func (b *batch) excuse(m report.Member) {
	reason := fmt.Sprintf("its program, %s, only waited for a process that hung", cmp.Or(m.Executable, "which has no name"))
	b.Skipped = append(b.Skipped, report.Skipped{Path: m.Path, Reason: reason, ParentPID: m.ParentPID})
}
