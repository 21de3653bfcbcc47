package module

import "corestack/internal/format/object"

// DataSymbols yields those in the fullest table that can be found, at the file's own addresses.
func (m *Module) DataSymbols(yield func(object.DataSymbol) bool) {
	file := m.fileWithVariables()
	if file == nil {
		return
	}
	// Unlike a backtrace, a question about a variable is worth the search for a debug file.
	if !file.HasSymbolTable() && m.debugFile() != nil {
		file = m.fileWithVariables()
	}
	file.DataSymbols(yield)
}

// BoundAddress returns where the variable is that the module's file has at addr. That is elsewhere if a library exports it, and the
// dynamic linker has bound the name to another file's variable, or has copied it into the program.
func (m *Module) BoundAddress(addr uint64) uint64 {
	if m.IsMain || m.File() == nil {
		return addr + m.bias
	}
	for export := range m.file.Exports {
		if export.Start != addr || export.IsThreadLocal {
			continue
		}
		if bound, isBound := m.addressInGOT(export); isBound {
			return bound
		}
		if copied, isCopied := m.set.copyOf(export.Name()); isCopied {
			return copied
		}
	}
	return addr + m.bias
}

func (m *Module) addressInGOT(export object.DataSymbol) (uint64, bool) {
	for _, slot := range m.file.Relocated(export) {
		bound, err := m.set.words().At(slot+m.bias, 0)
		if m.file.InGOT(slot) && err == nil && bound != 0 {
			return bound, true
		}
	}
	return 0, false
}

func (s *Set) copyOf(name string) (uint64, bool) {
	if s.Main == nil || s.Main.File() == nil {
		return 0, false
	}
	program := s.Main.file
	for export := range program.Exports {
		if export.Is(name) && program.IsCopy(export) {
			return export.Start + s.Main.bias, true
		}
	}
	return 0, false
}
