package module

import (
	"debug/elf"
	"fmt"
	"sort"
)

// Region says in words what addr lies in. It knows nothing of threads, so a stack is only writable memory.
func (s *Set) Region(addr uint64) string {
	mapping, listed := s.dump.Mappings.At(addr)
	kind := "memory"
	switch flags := mapping.Permissions; {
	case !listed:
	case flags == 0:
		kind = "inaccessible memory"
	case flags&elf.PF_W != 0:
		kind = "writable memory"
	default:
		kind = "read-only memory"
	}
	if m := s.owner(addr); m != nil {
		if m.File() != nil && m.file.IsCode(addr-m.bias) {
			kind = "the code"
		}
		return kind + " of " + m.Name
	}
	for _, file := range s.dump.Files {
		if addr >= file.Start && addr < file.End {
			return fmt.Sprintf("%s that maps %s at offset %#x", kind, file.Path, file.Offset+addr-file.Start)
		}
	}
	if !listed {
		return "unmapped memory"
	}
	return kind
}

// owner is At, but with the zeroed data that follows a module's file.
func (s *Set) owner(addr uint64) *Module {
	if m := s.At(addr); m != nil {
		return m
	}
	i := sort.Search(len(s.All), func(i int) bool { return s.All[i].Start > addr }) - 1
	if i >= 0 && s.All[i].File() != nil && s.All[i].file.IsWritable(addr-s.All[i].bias) {
		return s.All[i]
	}
	return nil
}

// SymbolAt returns the function or variable that holds addr, and where it starts.
func (s *Set) SymbolAt(addr uint64) (name string, start uint64) {
	m := s.owner(addr)
	if m == nil {
		return "", 0
	}
	if symbol, ok := m.Symbols().At(addr - m.bias); ok {
		return symbol.Name, symbol.Start + m.bias
	}
	if variable, ok := s.VariableAt(addr); ok {
		return variable.Name(), variable.Start
	}
	if isDescriptor := s.CodeOf(addr) != addr; isDescriptor {
		return s.Callee(addr), addr
	}
	return "", 0
}
