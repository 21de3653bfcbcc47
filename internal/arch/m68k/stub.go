package m68k

import "corestack/internal/arch"

// decodeStub recognizes jmp ([slot,%pc]), which the code that binds lazily follows.
func decodeStub(code []byte, pc uint64, _ arch.StubBases) (arch.Stub, bool) {
	const jumpThroughSlot, jumpSize, size = 0x4efb0171, 8, 20
	if len(code) < jumpSize || layout.Order.Uint32(code) != jumpThroughSlot {
		return arch.Stub{}, false
	}
	extension := uint32(pc) + 2 // which the displacement counts from
	return arch.Stub{Slot: uint64(extension + layout.Order.Uint32(code[4:])), Size: size}, true
}
