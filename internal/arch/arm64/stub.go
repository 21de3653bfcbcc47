package arm64

import "corestack/internal/arch"

// decodeWholeStub recognizes a stub from its landing pad, if it has one, to its jump, before which it may authenticate x17.
func decodeWholeStub(code []byte, pc uint64, _ arch.StubBases) (arch.Stub, bool) {
	const btiC, adrpX16, ldrX17, brX17 = 0xd503245f, 0x90000010, 0xf9400211, 0xd61f0220
	const plainSize, guardedSize = 16, 24
	if len(code) < plainSize {
		return arch.Stub{}, false
	}
	at := func(offset uint64) word { return word(layout.Order.Uint32(code[offset:])) }
	var start uint64
	if at(0) == btiC {
		start = 4
	}
	page, load := at(start), at(start+4)
	if page&0x9f00001f != adrpX16 || load&0xffc003ff != ldrX17 {
		return arch.Stub{}, false
	}
	stub := arch.Stub{Slot: page.page(pc+start) + uint64(8*load.field(10, 12)), Size: guardedSize}
	if at(12) == brX17 {
		stub.Size = plainSize
	}
	return stub, true
}
