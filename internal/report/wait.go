package report

// Wait is what a blocked thread waits for.
type Wait struct {
	What WaitKind `json:"what"`
	// Address is that of the lock or other object, and Symbol the variable that holds it.
	Address *Address `json:"address,omitempty"`
	Symbol  string   `json:"symbol,omitempty"`
	// Owner is the thread that must act for the wait to end: the lock's holder, or the one that is being joined.
	Owner ThreadID `json:"owner,omitempty"`
	// Timed says that the wait has a timeout, and so ends by itself.
	Timed bool `json:"timed,omitempty"`
}

// WaitKind is the class of a Wait.
type WaitKind string

// The values of WaitKind.
const (
	Mutex     WaitKind = "mutex"
	RWLock    WaitKind = "rwlock"
	Condition WaitKind = "condition"
	Semaphore WaitKind = "semaphore"
	Join      WaitKind = "join"
	Futex     WaitKind = "futex"
	Child     WaitKind = "child"
	IO        WaitKind = "io"
	Sleep     WaitKind = "sleep"
)
