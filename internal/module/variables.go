package module

import "corestack/internal/format/object"

// VariableAt returns the variable that holds addr, with the process's addresses.
func (s *Set) VariableAt(addr uint64) (object.Variable, bool) {
	m := s.owner(addr)
	if m == nil {
		return object.Variable{}, false
	}
	file := m.fileWithVariables()
	if file == nil {
		return object.Variable{}, false
	}
	variable, ok := file.VariableAt(addr - m.bias)
	variable.Start += m.bias
	return variable, ok
}

// IsPrivate reports whether addr is known to lie in memory that no other process can write. Linux lists all shared memory as a file's.
func (s *Set) IsPrivate(addr uint64) bool {
	if m := s.owner(addr); m != nil && m.File() != nil && m.file.IsWritable(addr-m.bias) {
		return true
	}
	files := s.dump.Files
	isInFile := fileAt(files, addr).End != 0
	return len(files) > 0 && !isInFile
}
