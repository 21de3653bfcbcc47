package core

import "corestack/internal/arch"

// LaggingRegisters returns those that may hold older values at a fault.
func (d *Dump) LaggingRegisters() arch.RegSet {
	if !d.RegistersLag {
		return 0
	}
	return ^arch.SetOf(d.Arch.SP, d.Arch.FP, d.Arch.Link)
}
