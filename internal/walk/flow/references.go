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
	sets := uint64(1)
	if cpu.HasThumb() {
		sets = 2
	}
	for offset := uint64(0); offset < uint64(len(text.Data)); offset += cpu.CodeAlign {
		for source := text.Start + offset; source < text.Start+offset+sets; source++ {
			flow, target := cpu.FarTransfer(text.Data[offset:], source)
			if flow != arch.Next && cpu.CanBeInstruction(target) && text.From(target) != nil && !isSecondHalf(cpu, text, source) {
				refs.add(cpu, flow, jump{target: target, source: source})
			}
		}
	}
	slices.Sort(refs.callTargets)
	refs.callTargets = slices.Compact(refs.callTargets)
	slices.SortFunc(refs.jumps, func(a, b jump) int {
		return cmp.Or(cmp.Compare(a.target, b.target), cmp.Compare(a.source, b.source))
	})
	return refs
}

// isSecondHalf reports whether a place in Thumb code seems to be the middle of a wide instruction. With the
// first half of the next, the second half of a shift or a multiplication often looks like a call.
func isSecondHalf(cpu *arch.Arch, text memory.Block, pointer uint64) bool {
	const half = 2
	startsWide := func(at uint64) bool {
		inst, _ := cpu.DecodeAt(at, text.From)
		return inst.Len == 2*half && inst.Parts == nil
	}
	return cpu.IsThumb(pointer) && startsWide(pointer-half) && !startsWide(pointer-2*half)
}

func (r *references) add(cpu *arch.Arch, flow arch.Flow, j jump) {
	if flow == arch.Jump {
		r.jumps = append(r.jumps, j)
		return
	}
	// A call of the instructions that follow it enters no function.
	if onlyReadsPC := j.target-j.source <= 2*cpu.ReturnOffset; !onlyReadsPC {
		r.callTargets = append(r.callTargets, j.target)
	}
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
