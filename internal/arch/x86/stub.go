package x86

import (
	"bytes"
	"encoding/binary"

	"corestack/internal/arch"
)

// decodeStub recognizes a jump through a slot, after what some linkers put before it.
func (m mode) decodeStub(code []byte, pc uint64, bases arch.StubBases) (arch.Stub, bool) {
	const shortSize, longSize, jumpSize, push = 8, 16, 6, 0x68
	at := stubPrefixSize(code)
	if pc%shortSize != 0 || len(code) < at+jumpSize {
		return arch.Stub{}, false
	}
	jump, rest := code[at:], code[at+jumpSize:]
	displacement := uint64(int32(binary.LittleEndian.Uint32(jump[2:])))

	stub := arch.Stub{Size: shortSize}
	bindsLazily := len(rest) > 0 && rest[0] == push
	if bindsLazily || at+jumpSize > shortSize {
		stub.Size = longSize
	}
	const throughAddress, throughEBX = 0xff25, 0xffa3
	switch opcode := binary.BigEndian.Uint16(jump); {
	case opcode == throughAddress && m.bits == 64:
		stub.Slot = pc + uint64(at+jumpSize) + displacement
	case opcode == throughAddress:
		stub.Slot = uint64(uint32(displacement))
	case opcode == throughEBX && m.bits == 32:
		stub.Slot = uint64(uint32(bases.PLTGOT + displacement))
	default:
		return arch.Stub{}, false
	}
	return stub, true
}

// stubPrefixSize returns how many bytes come before a stub's jump.
func stubPrefixSize(code []byte) (size int) {
	optional := []struct {
		start []byte
		size  int
	}{
		{start: []byte{0xf3, 0x0f, 0x1e}, size: 4}, // endbr64 or endbr32
		{start: []byte{0x41, 0xbb}, size: 6},       // mold's mov $index,%r11d
		{start: []byte{0xb9}, size: 5},             // mold's mov $offset,%ecx
		{start: []byte{0xf2}, size: 1},             // bnd
	}
	for _, inst := range optional {
		if size < len(code) && bytes.HasPrefix(code[size:], inst.start) {
			size += inst.size
		}
	}
	return size
}
