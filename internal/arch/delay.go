package arch

// RecordedReturns lists the addresses that DWARF may give as the end of the call which returns to pc.
// gcc for MIPS gives that of the delay slot.
func (a *Arch) RecordedReturns(pc uint64) []uint64 {
	if a.HasDelaySlots {
		return []uint64{pc, pc - a.CodeAlign}
	}
	return []uint64{pc}
}
