package mips

import "corestack/internal/arch"

const stubSize = 4 * instSize

func (a abi) decodeStub(code []byte, _ uint64, bases arch.StubBases) (arch.Stub, bool) {
	var stub [stubSize / instSize]word
	if len(code) < stubSize {
		return arch.Stub{}, false
	}
	for i := range stub {
		stub[i], _ = a.fetch(code, i)
	}
	slot, isStub := a.slotOfPLTEntry(stub[:])
	if !isStub {
		slot, isStub = a.slotOfLazyStub(stub[:], bases)
	}
	return arch.Stub{Slot: slot & a.WordMask(), Size: stubSize}, isStub
}

// slotOfLazyStub recognizes the code that a slot of the GOT points to until its first use. It calls
// the dynamic linker, whose address is in the first slot, with the number of its symbol in t8.
func (a abi) slotOfLazyStub(stub []word, bases arch.StubBases) (uint64, bool) {
	load, call, number := stub[0], stub[2], stub[3]
	loadsLinker := a.loadsWord(load) && load.rs() == gp && load.signed() == -gpOffset
	passesNumber := number.rt() == t8 && number.rs() == arch.NoReg
	slot := bases.SymbolSlots + uint64(number.unsigned())*uint64(a.WordSize)
	return slot, loadsLinker && call.jumpsToRegister() && passesNumber
}

// slotOfPLTEntry recognizes an entry of the PLT, which only a program at a fixed address has. It loads t9 by lui and lw or
// ld. Then it jumps there and leaves the slot's address in t8, in either order.
func (a abi) slotOfPLTEntry(stub []word) (uint64, bool) {
	upper, load := stub[0], stub[1]
	loadsTarget := upper.opcode() == opLUI && a.loadsWord(load) && load.rs() == upper.rt() && load.rt() == t9
	jumps := stub[2].isTailCall() || stub[3].isTailCall()
	return uint64(upper.upper() + load.signed()), loadsTarget && jumps
}

// isTailCall recognizes jr t9.
func (w word) isTailCall() bool { return w.jumpsToRegister() && w.rs() == t9 && w.rd() == arch.NoReg }
