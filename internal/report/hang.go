package report

// IsStall reports whether the process made no progress, and so did not fail by a fault.
func (k Kind) IsStall() bool { return k == Deadlock || k == Hang }

// Event is the WaitKind of a z/OS task that waits for an event control block (ECB) to be posted.
const Event WaitKind = "event"

// MaxInvolved bounds Crash.Involved.
const MaxInvolved = 32

// Involved is a thread's part in a hang or a deadlock. It is there even if the thread's stack is not shown.
type Involved struct {
	Thread   ThreadID `json:"thread"`
	WaitsFor *Wait    `json:"waits_for,omitempty"`
	// Frame is where it is stuck. It is nil if its stack shows no such frame.
	Frame *Frame `json:"frame,omitempty"`
}

// Family relates a stuck process to the others that were dumped with it.
type Family struct {
	ParentPID uint64 `json:"parent_pid,omitempty"`
	// OnlyWaited says that the process waited for another one, and is not at fault itself.
	OnlyWaited bool `json:"only_waited,omitempty"`
	// StuckPID is the process that held it up, where `run` has said so. Otherwise that is one of its children.
	StuckPID uint64 `json:"stuck_pid,omitempty"`
}
