package core

// Extent is a run of code, as far as a file's tables delimit it.
type Extent struct {
	Start, End uint64
	Kind       ExtentKind
}

// ExtentKind is what the tables say of an Extent.
type ExtentKind uint8

// The kinds of Extent.
const (
	// NoFile is code that no file at hand describes. The extent is empty.
	NoFile ExtentKind = iota
	// Gap lies between known functions, and may hold any number of others.
	Gap
	// Part belongs to one function, but calls may not enter it, as with a cold part.
	Part
	// Function is entered at its start.
	Function
)

// Contains reports whether addr lies in the extent.
func (e Extent) Contains(addr uint64) bool { return addr >= e.Start && addr < e.End }
