package elf

import "corestack/internal/report"

// Registers returns those of the thread that the options select, or else of the first. They are nil if there is no such thread.
func (c *Core) Registers() report.Registers {
	selected, err := c.selectThreads()
	if err != nil {
		return nil
	}
	return registersOf(c.Dump, &c.Dump.Threads[selected[0]])
}
