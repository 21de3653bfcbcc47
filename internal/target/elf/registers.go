package elf

import (
	"slices"

	"corestack/internal/report"
)

// HasRegister reports whether the core's threads have one of this name. It is much cheaper than Registers.
func (c *Core) HasRegister(name string) bool {
	return slices.ContainsFunc(registersOf(c.Dump, &c.Dump.Threads[0]), func(r report.Register) bool { return r.Name == name })
}

// Registers returns those of the first thread that a report would show. Only an analysis can tell which one that is.
func (c *Core) Registers() report.Registers {
	brief := *c
	brief.options.Brief = c.options.Thread == ""
	brief.options.NoLines = true
	brief.options.Details.Registers = true
	findings, err := brief.Analyze()
	if err != nil {
		return nil
	}
	// A goroutine that is blamed comes first, and has none.
	for _, thread := range findings.Threads {
		if thread.Registers != nil {
			return thread.Registers
		}
	}
	return nil
}
