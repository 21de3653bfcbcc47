package debuginfo

// Language is a unit's source language, whatever its version.
type Language uint8

// The values of Language.
const (
	// Unstated is that of the shared units that dwz makes.
	Unstated Language = iota
	Other
	C
	CXX
	Rust
	Ada
	Fortran
	Pascal
	Go
	Assembly
)

// Language is that of the entry's unit.
func (n Node) Language() Language {
	if !n.Exists() {
		return Unstated
	}
	return n.unit.language()
}

// language goes by the values of DW_AT_language.
func (u *unit) language() Language {
	switch u.root.language.number {
	case 0:
		return Unstated
	case 0x01, 0x02, 0x0c, 0x1d, 0x2c, 0x3e:
		return C
	case 0x04, 0x19, 0x1a, 0x21, 0x2a, 0x2b, 0x3a:
		return CXX
	case 0x1c:
		return Rust
	case 0x03, 0x0d, 0x2e, 0x2f:
		return Ada
	case 0x07, 0x08, 0x0e, 0x22, 0x23, 0x2d:
		return Fortran
	case 0x09:
		return Pascal
	case 0x16:
		return Go
	case 0x31, 0x8001:
		return Assembly
	}
	return Other
}
