package mips

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// Position-independent code calls through t9, which it has loaded from the GOT. The load can lie far before the call, and
// paths with different loads can share one call. So every path is followed back from the call, and all must agree.

const (
	// gpOffset is how far into the GOT the register gp points.
	gpOffset = 0x7ff0
	// maxSteps bounds the instructions that one search visits.
	maxSteps = 256
)

// step is an instruction on the way to the call, and what is added to t9 from there on.
type step struct {
	addr   uint64
	addend int64
}

// targetSearch goes backwards through the code around a call.
type targetSearch struct {
	abi
	code memory.Block
	// branchesTo has, by target, the addresses of the branches and jumps in the code.
	branchesTo map[uint64][]uint64
	visited    map[step]bool
	found      []arch.GOTEntry
}

func (a abi) gotReader(code memory.Block) arch.GOTReader {
	branchesTo := a.listBranches(code)
	return func(pc uint64) (arch.GOTEntry, bool) {
		s := targetSearch{abi: a, code: code, branchesTo: branchesTo, visited: map[step]bool{}}
		if w, _ := s.at(pc); !w.jumpsToRegister() || w.rs() != t9 {
			return arch.GOTEntry{}, false
		}
		if !s.before(pc, 0) || len(slices.Compact(s.found)) != 1 {
			return arch.GOTEntry{}, false
		}
		return s.found[0], true
	}
}

func (s *targetSearch) at(addr uint64) (word, bool) { return s.fetch(s.code.From(addr), 0) }

// listBranches returns, by target, the addresses of the branches and jumps in some code.
func (a abi) listBranches(code memory.Block) map[uint64][]uint64 {
	branches := map[uint64][]uint64{}
	for offset := 0; offset+instSize <= len(code.Data); offset += instSize {
		addr := code.Start + uint64(offset)
		w, _ := a.fetch(code.Data[offset:], 0)
		if t, _ := directTransfer(w, addr); t.flow == arch.Branch || t.flow == arch.Jump {
			branches[t.target] = append(branches[t.target], addr)
		}
	}
	return branches
}

// before finds what t9 holds as the instruction at addr starts, which is no delay slot. addend
// is what is added to t9 from there on. It returns false if some path does not show that.
func (s *targetSearch) before(addr uint64, addend int64) bool {
	here := step{addr: addr, addend: addend}
	if s.visited[here] {
		return true
	}
	s.visited[here] = true
	if len(s.visited) > maxSteps {
		return false
	}
	for _, branch := range s.branchesTo[addr] {
		if !s.after(branch+instSize, branch, addend) {
			return false
		}
	}

	previous := addr - instSize
	branch := previous - instSize
	inst, _ := s.decode(s.code.From(branch), branch)
	switch {
	case inst.Delay == arch.NoDelay:
		return s.after(previous, previous, addend)
	case inst.Flow != arch.Branch:
		// Only a branch can lead here. A call would overwrite t9, so the compiler knew that it does not return.
		return len(s.branchesTo[addr]) > 0
	case inst.Delay == arch.DelayIfTaken:
		return s.before(branch, addend)
	}
	return s.after(previous, branch, addend)
}

// after is before, for the moment when the instruction at addr has run. start is addr, or the branch in whose delay slot that lies.
func (s *targetSearch) after(addr, start uint64, addend int64) bool {
	inst, ok := s.decode(s.code.From(addr), addr)
	if !ok {
		return false
	}
	if inst.Flow == arch.Halt {
		return true
	}
	w, _ := s.at(addr)
	switch {
	case !inst.Writes().Has(t9):
		return s.before(start, addend)
	case s.addsImmediate(w) && w.rs() == t9:
		return s.before(start, addend+w.signed())
	case s.loadsWord(w) && w.rs() == gp:
		s.found = append(s.found, arch.GOTEntry{Offset: uint64(gpOffset + w.signed()), Addend: addend})
		return true
	}
	return false
}
