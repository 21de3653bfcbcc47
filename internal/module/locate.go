package module

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/report"
)

// maxVDSOSize is far above any kernel's few pages.
const maxVDSOSize = 1 << 20

func (m *Module) resolve() {
	m.match = report.Missing
	m.readHead()
	if m.isVDSO {
		m.readVDSO()
		return
	}
	if m.original != nil {
		m.resolveAlias()
		return
	}
	rejected := m.firstAccepted(m.candidates(), m.accept)
	if m.file != nil {
		return
	}
	if m.rejected = rejected.reason; rejected.otherBuild != "" || m == m.set.named && !m.set.exe.DebugOnly() {
		m.match = report.Mismatch
	}
	if rejected.otherBuild != "" && m.set.options.AllowMismatch {
		m.firstAccepted(places{listed([]string{rejected.otherBuild})}, m.force)
	} else if m.head != nil {
		m.readFromDump()
	}
}

// readFromDump makes do with the headers, symbols, tables and code that the dump holds. The file is still
// wanted, unless the system dumps all that for the purpose and nothing was offered in its place.
func (m *Module) readFromDump() {
	file, err := object.Loaded(m.set.dump.Memory, m.Start, m.head)
	if err != nil || !m.set.dump.Arch.Runs(file.Machine, file.Layout) {
		return
	}
	base, _ := elfraw.Span(file.Progs)
	if m.file, m.bias, m.inDump = file, m.Start-base, true; m.match == report.Missing && len(m.set.dump.SymbolTables) > 0 && file.HasCode() {
		m.match = report.Verified
	}
}

// readVDSO takes the kernel's library from the dump, which holds all of it.
func (m *Module) readVDSO() {
	image := make([]byte, min(m.End-m.Start, maxVDSOSize))
	if m.set.dump.Memory.Read(image, m.Start) != nil {
		return
	}
	if file, err := object.Parse(image); err == nil && m.accept(file) == nil {
		m.match, m.inDump = report.Verified, true
	}
}

// rejection says why the most telling file was not taken. otherBuild is its path, if that is the reason.
type rejection struct{ reason, otherBuild string }

// firstAccepted offers files to accept until it takes one.
func (m *Module) firstAccepted(where places, accept func(*object.File) error) (rejected rejection) {
	for path := range where.paths {
		file, err := m.open(path)
		opened := err == nil
		if opened {
			if err = accept(file); err == nil {
				m.set.opened = append(m.set.opened, file)
				m.noteAttempt(path, "taken")
				return rejection{}
			}
			m.set.cache.release(file)
		}
		m.noteAttempt(path, err.Error())
		switch reason := fmt.Sprintf("%s was rejected: %v", path, err); {
		case rejected.otherBuild != "", errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, errNothingNew):
		case opened && !errors.Is(err, errOtherCPU) && !errors.Is(err, errDebugOnly):
			rejected = rejection{reason: reason, otherBuild: path}
		case rejected.reason == "":
			rejected.reason = reason
		}
	}
	return rejected
}

func (m *Module) noteAttempt(path, outcome string) {
	if attempt := (report.Attempt{Path: path, Outcome: outcome}); m.set.options.Explain && path != "" && !slices.Contains(m.tried, attempt) {
		m.tried = append(m.tried, attempt)
	}
}
