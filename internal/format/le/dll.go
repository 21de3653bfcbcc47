package le

import "corestack/internal/format/mvs"

// edbFirstDLL is the field of the 64-bit enclave data block (EDB) that starts the chain of DLL control blocks.
const edbFirstDLL = 0x608

// Fields of a 64-bit DLL control block.
const (
	dllNext       = 0x00
	dllAddress    = 0x10
	dllNameLength = 0x58
	dllName       = 0x60
)

// DLL is a library that a 64-bit enclave has loaded.
type DLL struct {
	// Name is a UNIX path or a member's name.
	Name string
	// Address is somewhere in the library.
	Address uint64
}

// DLLs lists the enclave's libraries. It returns none for a 31-bit one, whose list does not say where they lie.
func (e Environment) DLLs(s *mvs.Storage) []DLL {
	const maxDLLs = 4096
	if e.Mode != mvs.Mode64 {
		return nil
	}
	var found []DLL
	edb := s.Field(e.CAA, caa64EDB, 8)
	block := s.Field(edb, edbFirstDLL, 8)
	for count := 0; block != 0 && count < maxDLLs; count++ {
		nameAddress := s.Field(block, dllName, 8)
		nameLength := s.Field(block, dllNameLength, 2)
		if name := s.Name(nameAddress, nameLength); name != "" {
			found = append(found, DLL{Name: name, Address: s.Field(block, dllAddress, 8)})
		}
		block = s.Field(block, dllNext, 8)
	}
	return found
}
