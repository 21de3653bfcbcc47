package module

import (
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/format/object"
)

// CPU returns the one that the modules' code is for.
func (s *Set) CPU() *arch.Arch { return s.dump.Arch }

// Stub is a PLT stub, at the process's addresses.
type Stub struct {
	arch.Stub
	Start uint64
}

// StubAt returns the stub that starts at addr, which must be the target of a call or a jump.
func (s *Set) StubAt(addr uint64) (Stub, bool) {
	m := s.withFile(addr)
	if m == nil || !m.mayHaveStubAt(addr-m.bias) {
		return Stub{}, false
	}
	return m.decodeStub(addr)
}

// StubAround returns the stub that holds addr, and the name of the function that it leads to; or no name.
func (s *Set) StubAround(addr uint64) (Stub, string) {
	m := s.withFile(addr)
	if m == nil || !m.mayHaveStubAt(addr-m.bias) {
		return Stub{}, ""
	}
	align := s.dump.Arch.CodeAlign
	// The earliest start comes first, since the end of a stub can look like a whole one.
	for start := addr - addr%align - arch.MaxStubSize + align; start <= addr; start += align {
		stub, ok := m.decodeStub(start)
		if !ok || addr-start >= stub.Size {
			continue
		}
		if name := s.SlotName(stub.Slot); name != "" {
			return stub, name
		}
	}
	return Stub{}, ""
}

func (m *Module) mayHaveStubAt(addr uint64) bool {
	if m.set.dump.Arch.StubsAmongFunctions {
		return m.file.IsCode(addr)
	}
	return m.file.InPLT(addr)
}

func (m *Module) decodeStub(addr uint64) (Stub, bool) {
	decode := m.set.dump.Arch.DecodeStub
	if decode == nil {
		return Stub{}, false
	}
	if m.stubBases == nil {
		m.stubBases = new(stubBasesOf(m.file))
	}
	stub, ok := decode(m.file.BytesAt(addr-m.bias), addr-m.bias, *m.stubBases)
	stub.Slot += m.bias
	return Stub{Stub: stub, Start: addr}, ok
}

func stubBasesOf(file *object.File) arch.StubBases {
	bases := arch.StubBases{GOT: file.Section(".got").Addr, SymbolSlots: file.OrderedGOT().SymbolSlots}
	for _, entry := range file.DynamicEntries() {
		if entry.Tag == elf.DT_PLTGOT {
			bases.PLTGOT = entry.Value
		}
	}
	return bases
}

// SlotName returns the name of the function that the dynamic linker binds a slot to, or nothing.
func (s *Set) SlotName(slot uint64) string {
	m := s.withFile(slot)
	if m == nil {
		return ""
	}
	if m.imports == nil {
		m.imports = m.file.Imports()
	}
	if name := m.imports.Slot(slot - m.bias); name != "" {
		return name
	}
	// The symbol of a function that has a version for each kind of CPU is that of its resolver.
	if resolver, ok := m.file.Resolver(slot - m.bias); ok {
		if symbol, ok := m.Symbols().At(resolver); ok && symbol.Start == resolver {
			return symbol.Name
		}
	}
	return ""
}

// SlotTarget returns the address that the dynamic linker has put in a slot. It is false if the dump lacks
// that, if the slot is not bound yet, or if it is a variable of the program's, which may have changed since it was used.
func (s *Set) SlotTarget(slot uint64) (uint64, bool) {
	m := s.withFile(slot)
	if m == nil || !m.file.InGOT(slot-m.bias) {
		return 0, false
	}
	cpu := s.dump.Arch
	stored := make([]byte, cpu.WordSize)
	if s.dump.Memory.Read(stored, slot) != nil {
		return 0, false
	}
	target := cpu.Word(stored, 0) & cpu.AddressMask
	isUnbound := s.At(target) == m && m.file.InPLT(target-m.bias)
	return target, !isUnbound
}
