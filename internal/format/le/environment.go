package le

import "corestack/internal/format/mvs"

// Environment is a thread's CAA. A task can have a 31-bit one and a 64-bit one.
type Environment struct {
	Mode mvs.Mode
	CAA  uint64
	// DummyDSA lies beyond the oldest frame; zero if unknown.
	DummyDSA uint64
	// Down says that the thread last ran on its XPLINK stack.
	Down bool
	// SavedSP is R4 as a 64-bit thread left it to call the system; zero if unknown.
	SavedSP uint64
}

// Anchors are where a task leads to its environments.
type Anchors struct{ LAA, TCBAnchor, R12 uint64 }

// Environments returns those that the anchors lead to.
func Environments(s *mvs.Storage, anchors Anchors) []Environment {
	isCAA := func(mode mvs.Mode, caa, selfAt uint64) bool {
		return caa > 0x18 && s.Is(caa-0x18, 0, "CEECAA") && s.Address(mode, caa, selfAt) == caa
	}
	var found []Environment
	for _, caa := range [...]uint64{s.Pointer(s.Pointer(anchors.TCBAnchor, 0), 0x20), mvs.Mode31.Address(anchors.R12)} {
		if isCAA(mvs.Mode31, caa, 0x2fc) {
			const levelWithXPLINK = 13
			down := s.Field(caa, 0x2b0, 1) >= levelWithXPLINK && s.Field(caa, 0x39d, 1) == 1
			found = append(found, Environment{Mode: mvs.Mode31, CAA: caa, DummyDSA: s.Pointer(caa, 0x2e0), Down: down})
			break
		}
	}
	lca := s.Field(anchors.LAA, 0x58, 8)
	if caa := s.Field(lca, 8, 8); isCAA(mvs.Mode64, caa, 0x3a0) {
		found = append(found, Environment{Mode: mvs.Mode64, CAA: caa, DummyDSA: s.Field(caa, 0x380, 8), Down: true, SavedSP: s.Field(lca, 0x20, 8)})
	}
	return found
}

// DLL is a library that a 64-bit enclave has loaded.
type DLL struct {
	// Name is a UNIX path or a member's name.
	Name string
	// Address is somewhere in the library.
	Address uint64
}

// DLLs lists the enclave's libraries. Only the 64-bit list says where they lie.
func (e Environment) DLLs(s *mvs.Storage) []DLL {
	const maxDLLs = 4096
	if e.Mode != mvs.Mode64 {
		return nil
	}
	var found []DLL
	block := s.Field(s.Field(e.CAA, 0x388, 8), 0x608, 8)
	for count := 0; block != 0 && count < maxDLLs; block, count = s.Field(block, 0, 8), count+1 {
		if name := s.Name(s.Field(block, 0x60, 8), s.Field(block, 0x58, 2)); name != "" {
			found = append(found, DLL{Name: name, Address: s.Field(block, 0x10, 8)})
		}
	}
	return found
}
