package module

import (
	"corestack/internal/format/gotable"
)

// GoTable returns the table of the module's Go functions, or nil.
func (m *Module) GoTable() *gotable.Table {
	if !m.goTableRead && m.File() != nil {
		m.goTableRead = true
		m.goTable, m.badGoTable = gotable.Read(m.file)
	}
	return m.goTable
}

// GoTableError says why the module's Go code cannot be fully named, if it has any and cannot.
func (m *Module) GoTableError() error {
	m.GoTable()
	return m.badGoTable
}

// GoFunction returns the Go function at an address in the module's file, if Go's table describes its frame there.
func (m *Module) GoFunction(addr uint64) (gotable.Func, bool) {
	function, ok := m.GoTable().At(addr)
	return function, ok && function.FrameSize(addr) >= 0
}
