package module

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"corestack/internal/report"
)

// A file with no build ID may have been built again since the crash, and then names the wrong functions.

// IsUnverified reports whether the module's file fits the dump, but cannot be proved to be the one that ran.
func (m *Module) IsUnverified() bool { return m.File() != nil && m.match == report.Unverified }

// IsDoubted reports whether there is also a reason to think that it is another build.
func (m *Module) IsDoubted() bool { return m.IsUnverified() && m.doubt != "" }

// Doubt notes evidence against an unverified file, and reports whether that was news. A second reason disproves the file.
func (m *Module) Doubt(evidence string) bool {
	switch m.doubt {
	case evidence:
		return false
	case "":
		m.doubt = evidence
	default:
		m.Disprove(m.doubt + ", and " + evidence)
	}
	return true
}

// Disprove gives up an unverified file, so that another is looked for. Whatever was read from it is void.
func (m *Module) Disprove(evidence string) {
	disproved := map[string]error{m.file.Path: errors.New(evidence)}
	maps.Copy(disproved, m.disproved)
	*m = Module{
		Path: m.Path, Name: m.Name, Start: m.Start, End: m.End, IsMain: m.IsMain,
		set: m.set, mappings: m.mappings, unlisted: m.unlisted, dynamic: m.dynamic, offset: m.offset, copies: m.copies,
		original: m.original, disproved: disproved,
	}
}

func (m *Module) isNewerThanDump() bool {
	if b := m.set.options.Bundle; b != nil && slices.Contains(b.Newer, m.key()) {
		return true
	}
	written := m.set.dump.Written
	return !written.IsZero() && m.modified().After(written)
}

// Newer lists the modules whose files are unverified and newer than the dump. A bundle keeps no dates, and so keeps this.
func (s *Set) Newer() (recorded []string) {
	for _, m := range s.All {
		if m.resolved && m.IsUnverified() && m.isNewerThanDump() {
			recorded = append(recorded, m.key())
		}
	}
	return recorded
}

func (m *Module) doubtWarning() report.Warning {
	return report.UnverifiedModule.Warn(
		"the dump holds no build ID for %s, and %s may be a later build, since %s; its names may be wrong, so they give no strong signature; "+
			"supply the build that crashed, and copy files with their dates", m.Name, m.file.Path, m.doubt)
}

// Build identifies the build of a verified file. It is empty for any other.
func (m *Module) Build() string {
	const digits = 16
	if m.File() == nil || m.match != report.Verified {
		return ""
	}
	if id := m.file.BuildID; id != "" {
		return fmt.Sprintf("%.*s", digits, id)
	}
	if code := m.file.Text(m.file.CodeStart()).Data; len(code) > 0 && m.codeHash == "" {
		m.codeHash = fmt.Sprintf("%.*x", digits/2, sha256.Sum256(code))
	}
	return m.codeHash
}
