package values

import (
	"debug/dwarf"
	"errors"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/debuginfo"
	"corestack/internal/format/expr"
	"corestack/internal/memory"
	"corestack/internal/module"
)

// site is where a variable is declared: in a frame's function, or outside any. It implements expr.Function.
type site struct {
	*Reader
	thread *core.Thread
	module *module.Module
	// owner is the function's entry, or a global's own. It is absent for a value that no DWARF describes.
	owner debuginfo.Node
	// running is nil outside a function.
	running *frame
}

var (
	errOtherBuild   = errors.New("the file is another build")
	errDoubtedBuild = errors.New("the file may be another build")
)

func (s *site) machine() expr.Frame {
	machine := expr.Frame{Regs: &arch.Regs{}, Memory: s.words, Function: s}
	if s.module != nil {
		machine.Bias = s.module.Bias()
	}
	if s.running != nil {
		machine.Regs = &s.running.Regs
		machine.Memory = &memory.Words{Layout: s.words.Layout, Reader: s.running}
	}
	return machine
}

// evaluate runs a variable's location.
func (s *site) evaluate(program []byte) []expr.Piece {
	pieces := s.machine().Locate(program)
	for i := range pieces {
		piece := &pieces[i]
		switch {
		case piece.Err != nil, piece.Place != expr.InMemory:
		case s.module == nil:
			piece.Err = expr.ErrOptimizedOut
		case expr.IsStatic(program):
			piece.Number, piece.Err = s.bind(piece.Number)
		case s.running != nil && s.running.isBelow(piece.Number):
			piece.Err = errBelow
		}
	}
	return pieces
}

// bind returns where a static variable is, given where its own file has it.
func (s *site) bind(addr uint64) (uint64, error) {
	inFile := (addr - s.module.Bias()) & s.words.WordMask()
	// A linker leaves one of these for a variable that it has discarded.
	if inFile == 0 || inFile == s.words.WordMask() {
		return 0, expr.ErrOptimizedOut
	}
	if _, isKnown := s.bound[addr]; !isKnown {
		s.bound[addr] = s.module.BoundAddress(inFile) & s.words.WordMask()
	}
	return s.bound[addr], nil
}

// variable returns a global, or one that a type refers to, such as the one that holds an array's length.
func (s *site) variable(entry debuginfo.Node) Value {
	pieces := constantOf(entry)
	if pieces == nil {
		var at uint64
		if s.running != nil {
			at = s.running.address()
		}
		program, _ := entry.Location(dwarf.AttrLocation, at)
		pieces = s.evaluate(program)
	}
	return s.located(pieces, s.types.OfVariable(entry))
}

func (s *site) FrameBase() (uint64, error) {
	if s.running == nil || !s.mayDetour() {
		return 0, errNoBase
	}
	program, _ := s.owner.Location(dwarf.AttrFrameBase, s.running.address())
	base := s.machine().Locate(program)[0]
	if base.Err == nil && base.Place == expr.InRegister {
		return s.running.Regs.Need(arch.Column(base.Number))
	}
	return base.Number, base.Err
}

func (s *site) CFA() (uint64, error) {
	if s.running == nil || s.running.Activation.CFA == 0 {
		return 0, errNoBase
	}
	return s.running.Activation.CFA, nil
}

func (s *site) Address(index uint64) uint64 {
	if !s.owner.Exists() {
		return 0
	}
	return s.owner.AddressAt(index)
}

func (s *site) AtEntry(location []byte) (uint64, error) {
	if s.running == nil || !s.mayDetour() {
		return 0, expr.ErrOptimizedOut
	}
	return s.running.atEntry(location)
}

func (s *site) ThreadLocal(offset uint64) (uint64, error) {
	if s.module == nil {
		return 0, expr.ErrOptimizedOut
	}
	if offset == 0 && s.isDiscardedThreadLocal() {
		return 0, expr.ErrOptimizedOut
	}
	block, err := s.runtimes.ThreadLocalBlock(s.thread, s.module)
	return block + offset, err
}

// isDiscardedThreadLocal is for a global at offset zero, which a linker also leaves for one that it has discarded. The symbols there tell.
func (s *site) isDiscardedThreadLocal() bool {
	if s.owner.Tag() != dwarf.TagVariable {
		return false
	}
	hasOtherName := false
	for symbol := range s.module.DataSymbols {
		if !symbol.IsThreadLocal || symbol.Start != 0 || symbol.Size == 0 {
			continue
		}
		if strings.Contains(symbol.Name(), s.owner.Name()) {
			return false
		}
		hasOtherName = true
	}
	return hasOtherName
}
