package module

import (
	"cmp"
	"debug/elf"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
)

// The methods in this file answer a walk's questions, in the process's addresses.

// withFile returns the module at addr if its file is at hand.
func (s *Set) withFile(addr uint64) *Module {
	if m := s.At(addr); m != nil && m.File() != nil {
		return m
	}
	return nil
}

// NotCode reports whether addr is known to hold no instruction.
func (s *Set) NotCode(addr uint64) bool {
	if m := s.withFile(addr); m != nil {
		return !m.file.IsCode(addr - m.bias)
	}
	if mapping, ok := s.dump.Mappings.At(addr); ok {
		return mapping.Permissions&elf.PF_X == 0
	}
	return s.At(addr) == nil
}

// Code returns the bytes from addr on: a whole instruction, if they can be had.
func (s *Set) Code(addr uint64) []byte {
	if m := s.withFile(addr); m != nil {
		return m.file.BytesAt(addr - m.bias)
	}
	for code := make([]byte, arch.MaxInstLen); len(code) > 0; code = code[:len(code)-1] {
		if s.dump.Memory.Read(code, addr) == nil {
			return code
		}
	}
	return nil
}

// UnwindRow returns the call frame information for addr, or nil, and the bias of its file.
func (s *Set) UnwindRow(addr uint64) (*cfi.Row, uint64) {
	m := s.withFile(addr)
	if m == nil {
		return nil, 0
	}
	for table := range m.unwindTables {
		row, err := table.Row(addr - m.bias)
		if row != nil {
			return row, m.bias
		}
		m.badUnwindTable = cmp.Or(m.badUnwindTable, err)
	}
	return nil, 0
}

// Function returns the extent of the function that holds addr, if calls enter it at its start.
func (s *Set) Function(addr uint64) (start, end uint64, ok bool) {
	m := s.withFile(addr)
	if m == nil {
		return 0, 0, false
	}
	if symbol, found := m.Symbols().At(addr - m.bias); found {
		// A cold part is jumped to, from a frame that is already built.
		return symbol.Start + m.bias, symbol.End + m.bias, symbol.IsFunction && !strings.Contains(symbol.Name, ".cold")
	}
	for table := range m.unwindTables {
		if start, end, found := table.Function(addr - m.bias); found {
			return start + m.bias, end + m.bias, true
		}
	}
	return 0, 0, false
}

// EntryPoint returns where the kernel started addr's module, if that is the program or its loader.
func (s *Set) EntryPoint(addr uint64) (uint64, bool) {
	switch m := s.At(addr); {
	case m == nil:
	case m.IsMain:
		return s.entry, true
	case m.Start == s.dump.Process.Loader && m.File() != nil:
		return m.file.Entry + m.bias, true
	}
	return 0, false
}
