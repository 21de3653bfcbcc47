package module

import (
	"corestack/internal/arch"
	"corestack/internal/format/elfraw"
)

// CPUAt returns the CPU as it spells the code at addr.
func (s *Set) CPUAt(addr uint64) *arch.Arch {
	if m := s.withFile(addr); m != nil {
		return s.CPU().Dialect(m.file.Machine)
	}
	return s.CPU()
}

// UnsupportedVariant names the variant of the CPU that the module at addr is built for, if its code cannot be read.
func (s *Set) UnsupportedVariant(addr uint64) string {
	if s.CPU().UnsupportedVariant == nil {
		return ""
	}
	if m := s.At(addr); m != nil {
		return m.unsupportedVariant()
	}
	return ""
}

func (m *Module) unsupportedVariant() string {
	variantOf := m.set.CPU().UnsupportedVariant
	if variantOf == nil {
		return ""
	}
	if file := m.File(); file != nil {
		return variantOf(file.Flags)
	}
	header, _ := elfraw.ParseHeader(m.head) // without one, no flag is set
	return variantOf(header.Flags)
}
