package arch

// MaxStubSize is the size of the longest PLT stub of any CPU.
const MaxStubSize = 40

// Stub is an entry of a procedure linkage table (PLT): a few instructions that lead to a function in another file.
type Stub struct {
	// Slot is the address that the dynamic linker patches, and whose relocation names the function.
	Slot uint64
	Size uint64
}

// StubBases are what the code of a file keeps in a register, and a stub may count from.
type StubBases struct {
	// PLTGOT is the value of DT_PLTGOT, and GOT the address of the section .got.
	PLTGOT, GOT uint64
	// SymbolSlots is where the slot of the first dynamic symbol would lie, in a GOT whose slots are in the symbols' order.
	SymbolSlots uint64
}

// GOTEntry is where a transfer takes its target from: the word at Offset in the GOT, plus Addend.
type GOTEntry struct {
	Offset uint64
	Addend int64
}

// GOTReader returns the entry that the call or jump at pc goes through, if its code shows that.
type GOTReader func(pc uint64) (GOTEntry, bool)

// StubDecoder recognizes a stub at the start of code, which lies at pc.
type StubDecoder func(code []byte, pc uint64, bases StubBases) (Stub, bool)
