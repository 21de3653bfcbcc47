package s390

import (
	"encoding/binary"

	"corestack/internal/arch"
)

// decodeStub recognizes the ways in which a stub loads its slot into r1.
func decodeStub(code []byte, pc uint64, bases arch.StubBases) (arch.Stub, bool) {
	const (
		size = 32
		// A stub with no half that binds lazily is shorter.
		shortSize = 16
		// literalAt is where a 31-bit stub keeps its slot's address or offset.
		literalAt = 24

		larl         = 0xc010     // larl %r1,slot
		loadFromR1   = 0xe3101000 // lg %r1,0(%r1)
		loadFromGOT  = 0x5810c    // l %r1,offset(%r12)
		loadOffset   = 0xa718     // lhi %r1,offset
		loadLiteral  = 0x0d105810 // basr %r1,0 and l %r1,22(%r1)
		loadAbsolute = 0x58101000 // l %r1,0(%r1)
		loadIndexed  = 0x5811c000 // l %r1,0(%r1,%r12)
	)
	if len(code) < shortSize {
		return arch.Stub{}, false
	}
	word := func(at int) uint32 { return binary.BigEndian.Uint32(code[at:]) }
	hasLiteral := word(0) == loadLiteral && len(code) >= size

	stub := arch.Stub{Size: size}
	switch {
	case word(0)>>16 == larl && word(6) == loadFromR1:
		stub.Slot = pc + 2*uint64(int32(word(2)))
		const basr = 0x0d10 // starts the half that binds lazily
		if word(12)&0xffff != basr {
			stub.Size = shortSize
		}
	case word(0)>>12 == loadFromGOT:
		stub.Slot = bases.PLTGOT + uint64(word(0)&0xfff)
	case word(0)>>16 == loadOffset && word(4) == loadIndexed:
		stub.Slot = bases.PLTGOT + uint64(int16(word(0)))
	case hasLiteral && word(6) == loadAbsolute:
		stub.Slot = uint64(word(literalAt))
	case hasLiteral && word(6) == loadIndexed:
		stub.Slot = bases.PLTGOT + uint64(int32(word(literalAt)))
	default:
		return arch.Stub{}, false
	}
	return stub, true
}
