package module

import "corestack/internal/arch"

// CPUAt returns the CPU as it spells the code at addr.
func (s *Set) CPUAt(addr uint64) *arch.Arch {
	if m := s.withFile(addr); m != nil {
		return s.CPU().Dialect(m.file.Machine)
	}
	return s.CPU()
}
