package ppc

import "corestack/internal/arch"

// decodeStub recognizes a load of the slot, from the TOC or from a fixed address, and a jump through ctr. A
// position-independent 32-bit stub counts from r30, which differs between functions, so only its symbol names it.
func (d decoder) decodeStub(code []byte, _ uint64, bases arch.StubBases) (arch.Stub, bool) {
	const (
		tocBias = 0x8000

		saveTOC     = 0xf841 // std r2,24(r1)
		addToTOC    = 0x3d82 // addis r12,r2,high
		loadFromTOC = 0xe982 // ld r12,low(r2)
		loadFromR12 = 0xe98c // ld r12,low(r12)
		setR11      = 0x3d60 // lis r11,high
		loadFromR11 = 0x816b // lwz r11,low(r11)

		mtctrR11, mtctrR12, bctr = 0x7d6903a6, 0x7d8903a6, 0x4e800420
	)
	var slot uint64
	for at := 0; at+4 <= min(len(code), arch.MaxStubSize); at += 4 {
		inst := d.Order.Uint32(code[at:])
		immediate := uint64(int16(inst))
		switch operation := inst >> 16; {
		case at == 0 && operation == saveTOC:
		case operation == addToTOC:
			slot = bases.GOT + tocBias + immediate<<16
		case operation == loadFromTOC:
			slot = bases.GOT + tocBias + immediate
		case operation == setR11:
			slot = immediate << 16
		case slot != 0 && (operation == loadFromR12 || operation == loadFromR11):
			slot += immediate
		case slot != 0 && (inst == mtctrR11 || inst == mtctrR12):
		case slot != 0 && inst == bctr:
			return arch.Stub{Slot: slot & d.WordMask(), Size: uint64(at + 4)}, true
		default:
			return arch.Stub{}, false
		}
	}
	return arch.Stub{}, false
}
