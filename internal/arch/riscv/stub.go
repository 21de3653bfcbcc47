package riscv

import "corestack/internal/arch"

// decodeStub recognizes auipc, ld and jalr through t3, and the no-op after them.
func decodeStub(code []byte, pc uint64, _ arch.StubBases) (arch.Stub, bool) {
	const size = 16
	slot := stubSlot(code, pc)
	return arch.Stub{Slot: slot, Size: size}, slot != 0
}
