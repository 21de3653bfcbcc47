// Package module finds the executable, libraries and debug files behind a
// dump's mappings, and proves that they are the ones that ran. A file is looked
// for only when something asks about its addresses.
package module

import (
	"path"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/format/debuginfo"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/gotable"
	"corestack/internal/format/object"
	"corestack/internal/report"
)

// Module is one executable or library as the process had it mapped.
type Module struct {
	// Path is as the dump records it; empty for the vDSO.
	Path, Name string
	Start, End uint64
	IsMain     bool

	set      *Set
	mappings []core.FileMapping
	isVDSO   bool
	// unlisted says that the dump gives no file offsets for it. Its dynamic segment's address may be known instead.
	unlisted bool
	dynamic  uint64
	// offset is where its file starts in the archive at Path. It is 0 if the file is not in one.
	offset uint64
	// copies are the parts of its code that the process moved to other memory.
	copies []codeCopy
	// original is the module whose code this one maps a second time, if it does.
	original *Module

	// What the dump holds of the file's beginning.
	head    []byte
	buildID elfraw.BuildID

	resolved bool
	match    report.Match
	file     *object.File
	bias     uint64
	// inDump says that file is put together from the dump's memory.
	inDump bool
	// forced says that file is used although it is another build.
	forced bool
	// rejected says why the first file that could have been this one is not.
	rejected string
	tried    []report.Attempt
	// doubt says why an unverified file may have been built again. disproved has the paths of those that were, with the evidence.
	doubt     string
	disproved map[string]error
	// codeHash stands in for a build ID, once it is needed.
	codeHash string

	debugResolved bool
	debug         *object.File
	debugRejected string

	symbols                    *object.Symbols
	imports                    *object.Imports
	got                        *gotCalls
	stubBases                  *arch.StubBases
	ehFrame, debugFrame        *cfi.Table
	badUnwindTable, badSymbols error
	goTable                    *gotable.Table
	badGoTable                 error
	goTableRead                bool
	// debugInfo is the one that was last given out, if the set keeps them.
	debugInfo *debuginfo.Data
}

func newModule(set *Set, mappings []core.FileMapping) *Module {
	m := &Module{
		Start: mappings[0].Start, End: mappings[len(mappings)-1].End,
		set: set, mappings: mappings, unlisted: set.dump.OffsetsUnknown,
	}
	m.setPath(mappings[0].Path)
	return m
}

func (m *Module) setPath(recorded string) {
	m.Path = strings.TrimSuffix(recorded, " (deleted)")
	m.Name = path.Base(m.Path)
}

// File returns the file that was accepted for the module, or nil.
func (m *Module) File() *object.File {
	if !m.resolved {
		m.resolved = true
		m.resolve()
	}
	return m.file
}

// IsWanted reports whether the module's file is missing, or is another build.
func (m *Module) IsWanted() bool {
	m.File()
	return m.match == report.Missing || m.match == report.Mismatch
}

// IsForced reports whether a file of another build is in use, by the user's wish.
func (m *Module) IsForced() bool { return m.File() != nil && m.forced }

// Bias is what must be added to an address in File to get one in the process.
func (m *Module) Bias() uint64 {
	m.File()
	return m.bias
}

// Symbols returns the fullest symbol table that there is, which may be empty.
func (m *Module) Symbols() *object.Symbols {
	if m.symbols != nil {
		return m.symbols
	}
	switch file := m.File(); {
	case file == nil:
		m.symbols = &object.Symbols{}
	case file.HasSymbolTable():
		m.symbols = file.Symbols()
	case m.readDumpedSymbols():
	case m.debugFile() != nil && m.debug.HasSymbolTable():
		m.symbols = m.debug.SymbolsFor(file)
	case m.GoTable() != nil:
		m.symbols = file.Symbols().With(m.goTable.Symbols())
	default:
		var stripped []object.Symbol
		m.symbols = file.Symbols()
		if stripped, m.badSymbols = file.MiniDebugInfo(); len(stripped) > 0 {
			m.symbols = m.symbols.With(stripped)
		}
	}
	return m.symbols
}

func (m *Module) readDumpedSymbols() bool {
	if read := m.set.dump.SymbolTables[m.Start]; read != nil {
		if symbols, names := read(); symbols != nil && names != nil {
			m.symbols = m.file.SymbolsIn(symbols, names, true)
		}
	}
	return m.symbols != nil
}

// unwindTables yields .eh_frame and then .debug_frame, opening each only when it is reached.
func (m *Module) unwindTables(yield func(*cfi.Table) bool) {
	file := m.File()
	if file == nil {
		return
	}
	if m.ehFrame == nil {
		m.ehFrame = cfi.EHFrame(file)
	}
	if !yield(m.ehFrame) {
		return
	}
	if m.debugFrame == nil {
		if file.Section(".debug_frame").Size == 0 && m.debugFile() != nil {
			file = m.debug
		}
		m.debugFrame = cfi.DebugFrame(file.Section(".debug_frame"), file.Layout, file.CodeStart())
	}
	yield(m.debugFrame)
}

// Describe returns the module's row in a report.
func (m *Module) Describe() report.Module {
	file := m.File()
	row := report.Module{Name: m.Name, Path: m.Path, BuildID: report.BuildID(m.buildID), Match: m.match, Rejected: m.rejected, Address: report.Address(m.Start), Size: m.End - m.Start, Tried: m.tried}
	row.Package = m.Package()
	if file != nil {
		row.File = file.Path
	}
	if file != nil && m.buildID == "" && !m.forced {
		row.FileBuildID = report.BuildID(file.BuildID)
	}
	if m.debug != nil {
		row.DebugFile = m.debug.Path
	}
	return row
}

// DescribeUnwinding returns the row for an address in the module's file, and where it comes from; or nil.
func (m *Module) DescribeUnwinding(addr uint64) *report.Unwind {
	for table := range m.unwindTables {
		if row, _ := table.Row(addr); row != nil {
			section, offset := table.Locate(addr)
			start, end, _ := table.Extent(addr)
			return &report.Unwind{Section: section, Offset: new(report.Address(offset)), Start: new(report.Address(start)), End: new(report.Address(end)), Row: row.String()}
		}
	}
	if row := cfi.ARMRow(m.file, addr); row != nil {
		return &report.Unwind{Section: ".ARM.exidx", Row: row.String()}
	}
	return nil
}
