package ppc

import "corestack/internal/arch"

// decodeStub recognizes a load of the slot, from the TOC or from a fixed address, and a jump through ctr. A
// position-independent 32-bit stub counts from r30, which differs between functions, so only its symbol names it.
// In ELFv1 the slot is a descriptor, from which the stub also loads the callee's TOC and static chain.
func (d decoder) decodeStub(code []byte, _ uint64, bases arch.StubBases) (arch.Stub, bool) {
	const tocBias = 0x8000
	// These are the upper halves of instructions, whose lower halves are immediates.
	const (
		saveTOC        = 0xf841 // std r2,offset(r1)
		addToTOCInR11  = 0x3d62 // addis r11,r2,high
		addToTOCInR12  = 0x3d82 // addis r12,r2,high
		addToR12       = 0x398c // addi r12,r12,low
		setR11         = 0x3d60 // lis r11,high
		loadFromTOC    = 0xe982 // ld r12,low(r2)
		loadFromR11    = 0xe98b // ld r12,low(r11)
		loadFromR12    = 0xe98c // ld r12,low(r12)
		loadWordViaR11 = 0x816b // lwz r11,low(r11)
	)
	const mtctrR11, mtctrR12, bctr, bnectr = 0x7d6903a6, 0x7d8903a6, 0x4e800420, 0x4ce20420
	var slot uint64
	for at := uint64(0); at+4 <= uint64(min(len(code), arch.MaxStubSize)); at += 4 {
		inst := d.Order.Uint32(code[at:])
		immediate := uint64(int16(inst))
		switch operation := inst >> 16; {
		case at == 0 && operation == saveTOC:
		case operation == addToTOCInR11, operation == addToTOCInR12:
			slot = bases.GOT + tocBias + immediate<<16
		case operation == loadFromTOC:
			slot = bases.GOT + tocBias + immediate
		case operation == setR11:
			slot = immediate << 16
		case slot == 0:
			return arch.Stub{}, false
		case operation == addToR12, operation == loadFromR11, operation == loadFromR12, operation == loadWordViaR11:
			slot += immediate
		case inst == mtctrR11, inst == mtctrR12, readsRestOfDescriptor(inst):
		case inst == bctr:
			return arch.Stub{Slot: slot & d.WordMask(), Size: at + 4}, true
		case inst == bnectr: // a branch to the lazy resolver follows
			return arch.Stub{Slot: slot, Size: at + 8}, true
		default:
			return arch.Stub{}, false
		}
	}
	return arch.Stub{}, false
}

// readsRestOfDescriptor knows the instructions by which GNU ld's and mold's stubs load the other words, and guard against
// another thread that is binding the slot.
func readsRestOfDescriptor(inst uint32) bool {
	switch inst >> 16 {
	case 0xe842, 0xe84b, 0xe84c, // ld r2 from r2, r11 or r12
		0xe962, 0xe96b, // ld r11 from r2 or r11
		0x3842, 0x396b: // addi to r2 or r11
		return true
	}
	switch inst {
	case 0x28220000, // cmpldi r2,0
		0x7d826278, 0x7d6b1214, // xor r2,r12,r12; add r11,r11,r2
		0x7d8b6278, 0x7c425a14: // xor r11,r12,r12; add r2,r2,r11
		return true
	}
	return false
}
