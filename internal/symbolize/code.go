package symbolize

import (
	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/walk/flow"
)

// code reads functions for their calls and jumps. It implements flow.Program.
type code struct {
	*module.Set
	// analyzer has a budget of its own, so that naming cannot change a walk.
	analyzer *flow.Analyzer
	// transfers has what it has found, by a function's entry.
	transfers map[uint64]*flow.Transfers
}

// transfersFrom returns the calls and the tail calls of the function that is entered at entry, or nil.
func (c *code) transfersFrom(entry uint64) *flow.Transfers {
	if c.analyzer == nil {
		const instructions = 200_000
		c.analyzer = flow.New(c.CPU(), c)
		c.analyzer.Budget = instructions
		c.transfers = map[uint64]*flow.Transfers{}
	}
	if _, isRead := c.transfers[entry]; !isRead {
		c.transfers[entry] = c.analyzer.TransfersFrom(arch.CodePointer(entry, c.isThumb(entry)))
	}
	return c.transfers[entry]
}

// isThumb goes by the symbol of the function at entry.
func (c *code) isThumb(entry uint64) bool {
	m := c.At(entry)
	if !c.CPU().HasThumb() || m == nil || m.File() == nil {
		return false
	}
	symbol, _ := m.Symbols().At(entry - m.Bias())
	return symbol.IsThumb
}

// Extent takes a PLT stub for a function, so that a jump to it is a tail call.
func (c *code) Extent(addr uint64) core.Extent {
	if stub, isStub := c.StubAt(addr); isStub {
		return core.Extent{Start: addr, End: addr + stub.Size, Kind: core.Function}
	}
	return c.Set.Extent(addr)
}

// Text returns none. The analysis would search it all for the starts of nameless functions, which have no call sites.
func (c *code) Text(uint64) memory.Block { return memory.Block{} }
