// Package report holds a crash report as its JSON shows it. Scripts rely on
// these names and values: add to them, but never rename or remove one.
package report

import (
	"strconv"
	"strings"

	"corestack/internal/arch"
)

// SchemaVersion is the version of the JSON format.
const SchemaVersion = 1

// Report is what is known about one dump.
type Report struct {
	Summary
	Threads []Thread `json:"threads"`
	// Goroutines are those of a Go program, if all its threads are shown.
	Goroutines Goroutines `json:"goroutines,omitempty"`
	// OtherFailures follow the first in a z/OS text.
	OtherFailures []OtherFailure `json:"other_failures,omitempty"`
	Appendix
}

// OtherFailure is what a Summary says of the first.
type OtherFailure struct {
	Status Status `json:"status"`
	Job    string `json:"job,omitempty"`
	Occasion
	Crash     *Crash     `json:"crash"`
	Signature *Signature `json:"signature"`
	// ThreadIndex is that of its thread among the report's. It is nil if only some of them are shown.
	ThreadIndex *int `json:"thread_index,omitempty"`
}

// Summary is the part of a Report that precedes the threads.
type Summary struct {
	SchemaVersion int    `json:"schema_version"`
	Status        Status `json:"status"`
	Dump          Dump   `json:"dump"`
	// Crash is nil for a dump of a process in which nothing failed.
	Crash *Crash `json:"crash,omitempty"`
	// Signature is left out by `info`, which does not walk the stacks of a core.
	Signature *Signature `json:"signature,omitempty"`
}

// Appendix is the part of a Report that follows the threads.
type Appendix struct {
	Modules  []Module  `json:"modules"`
	Warnings []Warning `json:"warnings"`
}

// Status says how far the crashed thread's stack can be relied on.
type Status string

// The values of Status.
const (
	Complete Status = "complete"
	Partial  Status = "partial"
	Failed   Status = "failed"
)

// Format is a kind of dump file.
type Format string

// The values of Format.
const (
	ELF Format = "elf"
	// ZOSRecords is a z/OS system dump, and ZOSText a CEEDUMP or a job log.
	ZOSRecords Format = "zos"
	ZOSText    Format = "zos-text"
)

// Dump describes the file and the process.
type Dump struct {
	Format     Format    `json:"format"`
	OS         arch.OS   `json:"os"`
	Arch       arch.Name `json:"arch,omitempty"`
	PID        uint64    `json:"pid,omitempty"`
	Executable string    `json:"executable,omitempty"`
	// Command is the command line, with its secrets blanked unless they were asked for.
	Command      string `json:"command,omitempty"`
	Truncated    bool   `json:"truncated"`
	MissingBytes uint64 `json:"missing_bytes,omitempty"`
	ZOSDump
}

// Module is an executable or library of the process.
type Module struct {
	Name    string  `json:"name"`
	Path    string  `json:"path,omitempty"`
	BuildID BuildID `json:"build_id,omitempty"`
	// FileBuildID is that of the file which was used, where the dump holds none.
	FileBuildID BuildID  `json:"file_build_id,omitempty"`
	Package     *Package `json:"package,omitempty"`
	Match       Match    `json:"match"`
	// File is the file that was used for it, and DebugFile the separate one, if that was looked for.
	File      string `json:"file,omitempty"`
	DebugFile string `json:"debug_file,omitempty"`
	// Rejected says why the likeliest file was not taken.
	Rejected string  `json:"rejected,omitempty"`
	Address  Address `json:"address,omitempty"`
	Size     uint64  `json:"size,omitempty"`
	// Tried lists on request each path that was looked at.
	Tried []Attempt `json:"tried,omitempty"`
}

// Package is a distribution's package. .note.package has the same keys.
type Package struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

func (p *Package) String() string {
	if p == nil {
		return ""
	}
	return strings.TrimSpace(p.Name + " " + p.Version)
}

// BuildID is in lower-case hex.
type BuildID string

// Attempt is a path, and why it was taken or not.
type Attempt struct {
	Path    string `json:"path"`
	Outcome string `json:"outcome"`
}

// Match is how a file on this machine compares with a module in the dump.
type Match string

// The values of Match.
const (
	Verified   Match = "verified"
	Unverified Match = "unverified"
	Mismatch   Match = "mismatch"
	Missing    Match = "missing"
)

// Address is an address or a code, spelled in hex.
type Address uint64

func (a Address) String() string { return string(a.Append(nil)) }

// Append appends the address's text to b.
func (a Address) Append(b []byte) []byte {
	return strconv.AppendUint(append(b, "0x"...), uint64(a), 16)
}

// MarshalText implements encoding.TextMarshaler.
func (a Address) MarshalText() ([]byte, error) { return a.Append(nil), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Address) UnmarshalText(text []byte) error {
	value, err := strconv.ParseUint(string(text), 0, 64)
	*a = Address(value)
	return err
}

// Offset is a distance from an entry point, spelled in hex. On z/OS it can be negative.
type Offset int64

func (o Offset) String() string {
	if o < 0 {
		return "-" + Address(-o).String()
	}
	return Address(o).String()
}

// MarshalText implements encoding.TextMarshaler.
func (o Offset) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (o *Offset) UnmarshalText(text []byte) error {
	value, err := strconv.ParseInt(string(text), 0, 64)
	*o = Offset(value)
	return err
}
