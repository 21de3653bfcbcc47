package arch

// Build is what a program records of how it was compiled.
type Build struct {
	// Flags are the words of DW_AT_producer, among which gcc lists its own.
	Flags []string
	// Attribute returns a number in .gnu.attributes, or zero.
	Attribute func(tag uint64) uint64
}
