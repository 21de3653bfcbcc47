package flow

import "corestack/internal/arch"

// A decoder joins instructions that run under a condition into one with Parts. Their paths
// are kept apart until its end, so that a pop which only a return follows is not seen on the other.

// afterParts returns the state once these parts have had their turn, with flags that none of them changes.
func (s *state) afterParts(cpu *arch.Arch, parts []arch.Part, flags arch.Flags) *state {
	for _, part := range parts {
		if part.Condition.Holds(flags) {
			s = s.after(cpu, part.Effects, part.Clobbers)
		}
	}
	return s
}

// transferInParts is transfer for an instruction with parts, of which only the last can be a transfer.
func (s *state) transferInParts(cpu *arch.Arch, inst *arch.Inst) (taken, notTaken *state) {
	holding, failing := inst.Parts[len(inst.Parts)-1].Condition.Examples()
	taken = s.afterParts(cpu, inst.Parts, holding)
	notTaken = s.afterParts(cpu, inst.Parts, failing)
	if inst.Flow == arch.Next {
		either := taken.join(notTaken)
		return either, either
	}
	return taken, notTaken
}

// partPlace is where an instruction lies within the one that it is a part of.
type partPlace struct {
	// whole is the address of that one, and earlier are the parts before this.
	whole   uint64
	earlier []arch.Part
}

// noteParts records the places of an instruction's parts after the first.
func (f *function) noteParts(pc uint64, inst *arch.Inst) {
	at := pc
	for i, part := range inst.Parts {
		if i > 0 {
			f.parts[at] = partPlace{whole: pc, earlier: inst.Parts[:i]}
		}
		at += part.Len
	}
}

// stateInPart returns the state of a function that was stopped at a part after the first, or nil if none lies at pc.
func (f *function) stateInPart(cpu *arch.Arch, pc uint64, flags arch.Flags) *state {
	place, isPart := f.parts[pc]
	if !isPart {
		return nil
	}
	return f.before[place.whole].afterParts(cpu, place.earlier, flags)
}

// startOfWhole returns the address of an instruction that may have a part at pc, or else pc.
func (a *Analyzer) startOfWhole(pc uint64) uint64 {
	const maxIfThenBlock = 2 + 4*4 // bytes
	if !a.cpu.IsThumb(pc) {
		return pc // the part alone shows its condition
	}
	for start := pc - a.cpu.CodeAlign; pc-start < maxIfThenBlock; start -= a.cpu.CodeAlign {
		if inst := a.decode(start); inst != nil && inst.Parts != nil && pc < start+inst.Len {
			return start
		}
	}
	return pc
}
