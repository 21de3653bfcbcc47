package sparc

import "corestack/internal/arch"

// stubDecoder goes by position alone: the dynamic linker rewrites a stub's instructions, so the stub is its own slot.
func stubDecoder(wordSize int) arch.StubDecoder {
	size := uint64(12)
	if wordSize == 8 {
		size = 32
	}
	return func(_ []byte, pc uint64, _ arch.StubBases) (arch.Stub, bool) {
		return arch.Stub{Slot: pc, Size: size}, true
	}
}
