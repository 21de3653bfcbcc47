package module

import (
	"cmp"
	"slices"
	"sort"

	"corestack/internal/format/object"
)

// VariableIndex finds the variables that hold many addresses, where SymbolAt would read a whole table for each.
type VariableIndex struct {
	set    *Set
	sorted map[*Module][]object.Variable
}

// IndexVariables returns an index that takes in each module when it is first asked about.
func (s *Set) IndexVariables() *VariableIndex {
	return &VariableIndex{set: s, sorted: map[*Module][]object.Variable{}}
}

// At returns the variable that holds addr, with the process's addresses.
func (x *VariableIndex) At(addr uint64) (object.Variable, bool) {
	m := x.set.owner(addr)
	if m == nil {
		return object.Variable{}, false
	}
	variables, isSorted := x.sorted[m]
	if !isSorted {
		variables = slices.Collect(m.variables)
		slices.SortStableFunc(variables, func(a, b object.Variable) int {
			return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Size, b.Size))
		})
		x.sorted[m] = variables
	}
	i := sort.Search(len(variables), func(i int) bool { return variables[i].Start > addr }) - 1
	if i < 0 || addr-variables[i].Start >= variables[i].Size {
		return object.Variable{}, false
	}
	return variables[i], true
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
