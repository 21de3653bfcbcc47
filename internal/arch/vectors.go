package arch

// ScalableVectors describes vector registers whose size is chosen by the machine, and not by the compiler.
type ScalableVectors struct {
	// Column is the DWARF register by which CFI refers to that size. It counts in units of Unit bytes.
	Column, Unit uint64
	// The size is a multiple of SizeStep bytes, up to MaxSize.
	SizeStep, MaxSize uint16
}
