package arm

import (
	"math/bits"

	"corestack/internal/arch"
)

// decodeStub recognizes additions that bring ip near the slot, and a load of the pc from there. A switch from Thumb may come first.
func decodeStub(code []byte, pc uint64, _ arch.StubBases) (arch.Stub, bool) {
	const (
		leaveThumb = 0x4778  // bx pc, and a halfword that is passed over
		addToPC    = 0xe28fc // add ip, pc, #constant
		addToIP    = 0xe28cc // add ip, ip, #constant
		loadPC     = 0xe5bcf // ldr pc, [ip, #offset]!
		pcLead     = 8
	)
	var ip uint32
	for at := 0; at+4 <= min(len(code), arch.MaxStubSize); at += 4 {
		inst := layout.Order.Uint32(code[at:])
		constant := bits.RotateLeft32(inst&0xff, -2*int(inst>>8&0xf))
		switch operation := inst >> 12; {
		case at == 0 && inst&0xffff == leaveThumb:
		case ip == 0 && operation == addToPC:
			ip = uint32(pc) + uint32(at) + pcLead + constant
		case ip != 0 && operation == addToIP:
			ip += constant
		case ip != 0 && operation == loadPC:
			return arch.Stub{Slot: uint64(ip + inst&0xfff), Size: uint64(at + 4)}, true
		default:
			return arch.Stub{}, false
		}
	}
	return arch.Stub{}, false
}
