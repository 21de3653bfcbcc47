package report

import "corestack/internal/arch"

// Signature stands for one bug, whichever dump shows it.
type Signature struct {
	ID      SignatureID `json:"id"`
	Text    string      `json:"text"`
	Quality Quality     `json:"quality"`
	// Frames are the names in Text.
	Frames []string `json:"frames,omitempty"`
	// Explanation says on request what became of each frame.
	Explanation []string `json:"explanation,omitempty"`
}

// SignatureID is the algorithm's version and a hash of the text, such as v1:3f9c1a7e52b0.
type SignatureID string

// Quality says whether a signature can tell its bug from others.
type Quality string

// The values of Quality.
const (
	Strong Quality = "strong"
	Weak   Quality = "weak"
)

// Triage is many dumps, grouped by bug.
type Triage struct {
	SchemaVersion int     `json:"schema_version"`
	Groups        []Group `json:"groups"`
	Leftovers
}

// Leftovers is the part of a Triage that follows the groups.
type Leftovers struct {
	Skipped  []Skipped    `json:"skipped"`
	Failed   []FailedDump `json:"failed"`
	Run      *CommandRun  `json:"run,omitempty"`
	Warnings []Warning    `json:"warnings"`
}

// Group is the dumps that have one signature.
type Group struct {
	GroupHead
	// Report is that of the dump called Example.
	Report *Report `json:"report"`
}

// GroupHead is a Group without its report.
type GroupHead struct {
	Signature Signature `json:"signature"`
	Count     int       `json:"count"`
	// Known says that the signature is on the list, and strong in every dump.
	Known   bool          `json:"known"`
	CPUs    []arch.Name   `json:"cpus"`
	Related []SignatureID `json:"related,omitempty"`
	Example string        `json:"example"`
	Dumps   []string      `json:"dumps"`
	// Members go with Dumps, and hold what it takes to merge groups.
	Members []Member `json:"members"`
}

// Member is what a group keeps of each dump.
type Member struct {
	Path       string    `json:"path"`
	Arch       arch.Name `json:"arch,omitempty"`
	Executable string    `json:"executable,omitempty"`
	PID        uint64    `json:"pid,omitempty"`
	Status     Status    `json:"status"`
	Quality    Quality   `json:"quality"`
}

// Skipped is a file that is no dump, or one that does not count.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// FailedDump is one that gave no report.
type FailedDump struct {
	Path  string  `json:"path"`
	Error Failure `json:"error"`
}

// CommandRun is how the command of `run` ended.
type CommandRun struct {
	Command []string `json:"command"`
	// ExitStatus is as a shell gives it.
	ExitStatus int         `json:"exit_status"`
	Signal     arch.Signal `json:"signal,omitempty"`
	TimedOut   bool        `json:"timed_out,omitempty"`
}

// Bundle says what a bundle that was written holds.
type Bundle struct {
	SchemaVersion int    `json:"schema_version"`
	Path          string `json:"path"`
	Size          uint64 `json:"size"`
	// DumpSize is that of the dump once unpacked, and KeptSize that of what is left of it.
	DumpSize uint64    `json:"dump_size"`
	KeptSize uint64    `json:"kept_size"`
	Files    []string  `json:"files"`
	Warnings []Warning `json:"warnings"`
}
