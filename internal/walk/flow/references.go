package flow

import (
	"cmp"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// references lists what looks like a call or a far jump in a file's code. Some
// are mere bytes of other instructions, so each is only a hypothesis.
type references struct {
	// callTargets is sorted, and has no duplicates.
	callTargets []uint64
	// jumps is sorted by target, and then by source.
	jumps []jump
}

type jump struct{ target, source uint64 }

// referencesAround returns the references in the code that holds addr.
func (a *Analyzer) referencesAround(addr uint64) *references {
	text := chunkAround(a.program.Text(addr), addr)
	refs := a.references[text.Start]
	if refs == nil {
		refs = findReferences(a.cpu, text)
		a.references[text.Start] = refs
	}
	return refs
}

// chunkAround returns the part of text that holds addr, so that a huge file is never scanned whole.
func chunkAround(text memory.Block, addr uint64) memory.Block {
	const chunkSize = 32 << 20
	size := uint64(len(text.Data))
	start := (addr - text.Start) / chunkSize * chunkSize
	if start >= size {
		return text
	}
	end := min(start+chunkSize, size)
	return memory.Block{Start: text.Start + start, Data: text.Data[start:end]}
}

// findReferences tries every address at which an instruction could start. That takes about 3 ms for each megabyte.
func findReferences(cpu *arch.Arch, text memory.Block) *references {
	refs := &references{}
	for offset := uint64(0); offset < uint64(len(text.Data)); offset += cpu.CodeAlign {
		source := text.Start + offset
		flow, target := cpu.FarTransfer(text.Data[offset:], source)
		if flow == arch.Next {
			continue
		}
		if target%cpu.CodeAlign != 0 || text.From(target) == nil {
			continue
		}
		if flow == arch.Jump {
			refs.jumps = append(refs.jumps, jump{target: target, source: source})
			continue
		}
		// A call of the instructions that follow it enters no function.
		onlyReadsPC := target-source <= 2*cpu.ReturnOffset
		if !onlyReadsPC {
			refs.callTargets = append(refs.callTargets, target)
		}
	}
	slices.Sort(refs.callTargets)
	refs.callTargets = slices.Compact(refs.callTargets)
	slices.SortFunc(refs.jumps, func(a, b jump) int {
		return cmp.Or(cmp.Compare(a.target, b.target), cmp.Compare(a.source, b.source))
	})
	return refs
}

// isCalled reports whether anything looks like a call to addr.
func (a *Analyzer) isCalled(addr uint64) bool {
	_, found := slices.BinarySearch(a.referencesAround(addr).callTargets, addr)
	return found
}

// jumpsTo returns all that looks like a far jump to addr.
func (a *Analyzer) jumpsTo(addr uint64) []jump {
	return a.referencesAround(addr).jumpsInto(addr, addr+1)
}

// callTargetsIn returns the call targets from start up to end.
func (r *references) callTargetsIn(start, end uint64) []uint64 {
	first, _ := slices.BinarySearch(r.callTargets, start)
	limit, _ := slices.BinarySearch(r.callTargets, end)
	return r.callTargets[first:max(first, limit)]
}

// jumpsInto returns the jumps whose targets lie from start up to end.
func (r *references) jumpsInto(start, end uint64) []jump {
	byTarget := func(j jump, addr uint64) int { return cmp.Compare(j.target, addr) }
	first, _ := slices.BinarySearchFunc(r.jumps, start, byTarget)
	limit, _ := slices.BinarySearchFunc(r.jumps, end, byTarget)
	return r.jumps[first:max(first, limit)]
}
