package lang

import (
	"fmt"

	"corestack/internal/core"
)

// Region says in words what addr lies in.
func (p *Process) Region(runtimes *Runtimes, addr uint64) string {
	if thread := p.threadWithStackAt(runtimes, addr); thread != nil {
		return fmt.Sprint("the stack of thread ", thread.ID)
	}
	return p.Modules.Region(addr)
}

// threadWithStackAt returns nil unless it is known. A mapping need not be one stack:
// the kernel merges neighbours with no guard between them, and a program can put a stack into its heap.
func (p *Process) threadWithStackAt(runtimes *Runtimes, addr uint64) *core.Thread {
	mapping, isMapped := p.Dump.Mappings.At(addr)
	if !isMapped || mapping.Permissions == 0 {
		return nil
	}
	var inMapping, undescribed []*core.Thread
	for i := range p.Dump.Threads {
		thread := &p.Dump.Threads[i]
		sp, hasSP := thread.Regs.Get(p.CPU.SP)
		if hasSP && !mapping.Contains(p.CPU.StackAddress(sp)) {
			continue
		}
		stack, isDescribed := runtimes.StackOf(thread)
		if stack.Contains(addr) {
			return thread
		}
		overlaps := stack.Start < mapping.End && mapping.Start < stack.End
		if hasSP || overlaps {
			inMapping = append(inMapping, thread)
		}
		if hasSP && !isDescribed {
			undescribed = append(undescribed, thread)
		}
	}
	if len(inMapping) == 1 && len(undescribed) == 1 {
		return undescribed[0]
	}
	return nil
}
