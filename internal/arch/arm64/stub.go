package arm64

import "corestack/internal/arch"

// brX17 ends a PLT stub.
const brX17 = 0xd61f0220

// stubSlot returns the address that a stub's first two instructions load x17 from.
func stubSlot(code []byte, pc uint64) (uint64, bool) {
	const adrpX16, ldrX17 = 0x90000010, 0xf9400211
	page, load := word(layout.Order.Uint32(code)), word(layout.Order.Uint32(code[4:]))
	if page&0x9f00001f != adrpX16 || load&0xffc003ff != ldrX17 {
		return 0, false
	}
	return page.page(pc) + uint64(8*load.field(10, 12)), true
}

// decodeWholeStub recognizes a stub from its landing pad, if it has one, to its jump, before which it may authenticate x17.
func decodeWholeStub(code []byte, pc uint64, _ arch.StubBases) (arch.Stub, bool) {
	const btiC = 0xd503245f
	const plainSize, guardedSize = 16, 24
	if len(code) < plainSize {
		return arch.Stub{}, false
	}
	at := func(offset uint64) word { return word(layout.Order.Uint32(code[offset:])) }
	var start uint64
	if at(0) == btiC {
		start = 4
	}
	slot, isStub := stubSlot(code[start:], pc+start)
	if !isStub {
		return arch.Stub{}, false
	}
	stub := arch.Stub{Slot: slot, Size: guardedSize}
	if at(12) == brX17 {
		stub.Size = plainSize
	}
	return stub, true
}
