// Package bundle reads and writes the zip that holds a dump, cut down, with the files that its report needs.
// Users store bundles: every version that was released must stay readable.
package bundle

import (
	"corestack/internal/ebcdic"
	"corestack/internal/report"
)

// Version is that of the format.
const Version = 1

// The members that every bundle has. The manifest is the first.
const (
	manifestName = "manifest.json"
	dumpName     = "core"
)

// Manifest lists a bundle's files, and the choices that its dump was read with.
type Manifest struct {
	Version       int             `json:"bundle_version"`
	ASID          uint16          `json:"asid,omitempty"`
	CodePage      ebcdic.CodePage `json:"codepage,omitempty"`
	RecordLength  int             `json:"record_length,omitempty"`
	AllowMismatch bool            `json:"allow_mismatch,omitempty"`
	// Newer lists the modules whose files could not be proved, and were newer than the dump.
	Newer []string `json:"newer,omitempty"`
	// Packages has those that the modules came in, by their recorded paths.
	Packages map[string]*report.Package `json:"packages,omitempty"`
	Files    []File                     `json:"files"`
}

// File is a member that serves the module which the dump records at the path Module.
type File struct {
	Member string `json:"member"`
	Role   Role   `json:"role"`
	Module string `json:"module,omitempty"`
}

// Role is what a File is to its module.
type Role string

// The values of Role. The last two have no module.
const (
	Code  Role = "code"
	Debug Role = "debug"
	// Companion holds DWARF that other DWARF refers to.
	Companion Role = "companion"
	// Named is the file that was given as the executable.
	Named Role = "executable"
)
