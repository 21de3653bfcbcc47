package module

import (
	"errors"

	"corestack/internal/format/object"
	"corestack/internal/memory"
)

// Read implements memory.Reader: the dump's memory, and from the files what the process could not change.
func (s *Set) Read(p []byte, addr uint64) error {
	err := s.dump.Memory.Read(p, addr)
	if err == nil || errors.Is(err, memory.ErrUnmapped) && s.At(addr) == nil {
		return err
	}
	if m := s.withFile(addr); m != nil && !m.forced && !m.file.IsWritable(addr-m.bias) {
		if stored := m.file.BytesAt(addr - m.bias); len(stored) >= len(p) {
			copy(p, stored)
			return nil
		}
	}
	return err
}

// IsConstant reports whether addr lies in a part of a file that neither the loader nor the program changes.
func (s *Set) IsConstant(addr uint64) bool {
	m := s.withFile(addr)
	return m != nil && !m.file.IsWritable(addr-m.bias)
}

// fileWithVariables returns the one at hand that has the fullest table of them, or nil.
func (m *Module) fileWithVariables() *object.File {
	file := m.File()
	// An alias has only code.
	if file == nil || m.original != nil {
		return nil
	}
	if m.debug != nil && !file.HasSymbolTable() && m.debug.HasSymbolTable() {
		return m.debug
	}
	return file
}

// Variable returns the address of the one with this name.
func (m *Module) Variable(name string) (uint64, bool) {
	file := m.fileWithVariables()
	if file == nil {
		return 0, false
	}
	for v := range file.Variables {
		if v.Is(name) {
			return v.Start + m.bias, true
		}
	}
	return 0, false
}

// Data returns the writable memory at the module's end, with the zeroed part that follows its file.
func (m *Module) Data() (start, end uint64) {
	run, _ := m.set.dump.Mappings.WritableRun(m.End - 1)
	if run.Start, run.End = max(run.Start, m.Start), min(run.End, m.End+maxUnstatedData); m.File() != nil && len(m.file.Loads) > 0 {
		last := m.file.Loads[len(m.file.Loads)-1]
		run.Start, run.End = m.bias+last.Vaddr&^7, m.bias+last.Vaddr+last.Memsz
	}
	return run.Start, max(run.Start, run.End)
}

// maxUnstatedData is more than the C library has.
const maxUnstatedData = 128 << 10
