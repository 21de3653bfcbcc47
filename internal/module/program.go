package module

import (
	"cmp"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
	"corestack/internal/format/object"
	"corestack/internal/memory"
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
		return !mapping.IsExecutable()
	}
	const lowestCode = 64 << 10
	return s.At(addr) == nil && (!s.dump.OmitsCode || addr < lowestCode)
}

// Code returns the bytes from addr on: a whole instruction, if they can be had. None come from another build.
func (s *Set) Code(addr uint64) []byte {
	if s.UnsupportedVariant(addr) != "" {
		return nil
	}
	var stored []byte
	if m := s.withFile(addr); m != nil && !m.forced {
		// The dynamic linker rewrites SPARC's PLT.
		if stored = m.file.BytesAt(addr - m.bias); !m.file.IsWritable(addr-m.bias) && len(stored) > 0 {
			return stored
		}
	}
	for code := make([]byte, arch.MaxInstLen); len(code) > 0; code = code[:len(code)-1] {
		if s.dump.Memory.Read(code, addr) == nil {
			return code
		}
	}
	return stored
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
	return cfi.ARMRow(m.file, addr-m.bias), m.bias
}

// Extent returns what the symbols and unwind tables say of the code around addr.
func (s *Set) Extent(addr uint64) core.Extent {
	m := s.withFile(addr)
	if m == nil {
		return core.Extent{}
	}
	// Stubs that overwrite the link register must not be taken for parts of one function.
	if s.CPU().ResolverLink != 0 {
		if stub, name := s.StubAround(addr); name != "" {
			return core.Extent{Start: stub.Start, End: stub.Start + stub.Size, Kind: core.Function}
		}
	}
	extent := m.extent(addr - m.bias)
	extent.Start, extent.End = extent.Start+m.bias, extent.End+m.bias
	return extent
}

func (m *Module) extent(addr uint64) core.Extent {
	start, end, ok := m.file.CodeAround(addr)
	if !ok {
		return core.Extent{}
	}
	symbol, named := m.Symbols().At(addr)
	switch {
	case named && strings.Contains(symbol.Name, ".cold"):
		return core.Extent{Start: symbol.Start, End: symbol.End, Kind: core.Part}
	case named && symbol.IsFunction && symbol.End > symbol.Start+1:
		return core.Extent{Start: symbol.Start, End: symbol.End, Kind: core.Function}
	case named && symbol.End > symbol.Start+1: // a label
		start, end = symbol.Start, symbol.End
	case named:
		_, next := m.Symbols().Gap(addr)
		start, end = symbol.Start, min(end, next)
	default:
		previous, next := m.Symbols().Gap(addr)
		// A symbol without a size covers one byte, and may well be this function.
		if before, ok := m.Symbols().At(previous - 1); ok && before.End == before.Start+1 {
			previous--
		}
		start, end = max(start, previous), min(end, next)
	}
	for table := range m.unwindTables {
		first, limit, covered := table.Extent(addr)
		if covered {
			return core.Extent{Start: first, End: limit, Kind: core.Part}
		}
		start, end = max(start, first), min(end, limit)
	}
	if !m.file.HasCode() {
		return core.Extent{} // the dump has only some of it, and what it lacks may jump in anywhere
	}
	return core.Extent{Start: start, End: end, Kind: core.Gap}
}

// Text returns the code of the file that holds addr; none if it is not at hand, or is another build.
func (s *Set) Text(addr uint64) memory.Block {
	m := s.withFile(addr)
	if m == nil || m.forced {
		return memory.Block{}
	}
	text := m.file.Text(addr - m.bias)
	text.Start += m.bias
	return text
}

// Callee returns the name of the function that starts at addr, or that a descriptor, a PLT stub or a GOT slot there leads to.
func (s *Set) Callee(addr uint64) string {
	m := s.withFile(addr)
	if m == nil {
		return ""
	}
	code := m.file.CodeOf(addr - m.bias)
	if symbol, ok := m.Symbols().At(code); ok && symbol.Start == code && !isStubLabel(symbol) {
		return symbol.Name
	}
	if m.imports == nil {
		m.imports = m.file.Imports()
	}
	if name := m.imports.At(addr - m.bias); name != "" || !m.mayHaveStubAt(addr-m.bias) {
		return name
	}
	if stub, isStub := m.decodeStub(addr); isStub {
		return m.imports.Slot(stub.Slot - m.bias)
	}
	return ""
}

// isStubLabel tells a linker's label for a stub, such as 000000e5.plt_call.strstr on POWER. No function has
// that name, and the stub may lead to any that an ifunc chose.
func isStubLabel(symbol object.Symbol) bool {
	return !symbol.IsFunction && strings.Contains(symbol.Name, ".")
}

// InModule reports whether addr lies in a program or a library, whether or not its file is at hand.
func (s *Set) InModule(addr uint64) bool { return s.At(addr) != nil }

// IsForced reports whether addr lies in a file that is used although it is another build.
func (s *Set) IsForced(addr uint64) bool {
	m := s.At(addr)
	return m != nil && m.IsForced()
}

// EntryPoint returns where the kernel started addr's module, if that is the program or its loader.
func (s *Set) EntryPoint(addr uint64) (uint64, bool) {
	switch m := s.At(addr); {
	case m == nil:
	case m.IsMain && !m.IsForced():
		return s.EntryCode(), true
	case (m.IsMain || m == s.named || m.Start == s.loader) && m.File() != nil:
		return m.file.EntryCode() + m.bias, true
	}
	return 0, false
}
