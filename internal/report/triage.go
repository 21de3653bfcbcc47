package report

import (
	"slices"

	"corestack/internal/arch"
)

// Triage is many dumps, grouped by bug.
type Triage struct {
	SchemaVersion int     `json:"schema_version"`
	Groups        []Group `json:"groups"`
	Leftovers
}

// Leftovers is the part of a Triage that follows the groups.
type Leftovers struct {
	Skipped []Skipped `json:"skipped"`
	// Failed is all that may hide a crash: a dump that gave no report, a core that was lost, a run that could not have seen one.
	Failed []FailedDump `json:"failed"`
	// NotSeen is nil unless there is a list of known bugs.
	NotSeen  []UnseenBug `json:"not_seen,omitzero"`
	Run      *CommandRun `json:"run,omitempty"`
	Warnings []Warning   `json:"warnings"`
	Gate     Gate        `json:"gate,omitzero"`
	// Digest is a hash of what the gate judges, by which a merge tells that a saved batch is whole.
	Digest string `json:"digest,omitempty"`
}

// These warnings are a batch's own.
const (
	UnfinishedRun WarningCode = "unfinished-run"
	NotPruned     WarningCode = "not-pruned"
)

// UnseenBug is a line of the known list that no dump matches.
type UnseenBug struct {
	ID    SignatureID `json:"id"`
	Place Place       `json:"place,omitzero"`
	// Text is the rest of the line: the signature, and whatever its keepers have added.
	Text string `json:"text,omitempty"`
	// Doubt, if set, says why the bug may have occurred all the same. It is then never pruned.
	Doubt  string `json:"doubt,omitempty"`
	Pruned bool   `json:"pruned,omitempty"`
}

// Skip notes a file that is passed over.
func (l *Leftovers) Skip(path, reason string) {
	l.Skipped = append(l.Skipped, Skipped{Path: path, Reason: reason})
}

// Gate is the verdict on a batch.
type Gate struct {
	FailOn FailOn `json:"fail_on"`
	Passed bool   `json:"passed"`
}

// FailOn says which bugs trip the gate.
type FailOn string

// The values of FailOn.
const (
	FailNever FailOn = "never"
	FailOnNew FailOn = "new"
	FailOnAny FailOn = "any"
)

// Group is the dumps that show one bug.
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
	Known bool `json:"known"`
	// Accepted says that the bug is no failure: it is known, and the gate is not set to fail on any.
	Accepted bool          `json:"accepted"`
	CPUs     []arch.Name   `json:"cpus"`
	Related  []SignatureID `json:"related,omitempty"`
	Example  string        `json:"example"`
	Dumps    []string      `json:"dumps"`
	// Members go with Dumps, and hold what it takes to merge groups.
	Members []Member `json:"members"`
}

// IsStrong reports whether the signature is strong in every dump.
func (g *GroupHead) IsStrong() bool {
	return !slices.ContainsFunc(g.Members, func(m Member) bool { return m.Quality != Strong })
}

// Member is what a group keeps of each dump.
type Member struct {
	Path       string    `json:"path"`
	Arch       arch.Name `json:"arch,omitempty"`
	Executable string    `json:"executable,omitempty"`
	Command    string    `json:"command,omitempty"`
	PID        uint64    `json:"pid,omitempty"`
	Status     Status    `json:"status"`
	Quality    Quality   `json:"quality"`
	Place      Place     `json:"place,omitzero"`
	Family
}

// Skipped is a file that is no dump, or one that does not count.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// ParentPID is set for a process that only waited, so that a merge can excuse its parent too.
	ParentPID uint64 `json:"parent_pid,omitempty"`
}

// FailedDump is one that gave no report. For a core that was never written, Path is the command.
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
