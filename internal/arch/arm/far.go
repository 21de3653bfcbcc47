package arm

import (
	"corestack/internal/arch"
	"corestack/internal/memory"
)

// farTransfer knows bl, blx, and the wide b. The bytes of one instruction set often look like a call in the other, so the code
// that follows must fit the set too. For the same reason it takes no A32 instruction that has a condition.
func farTransfer(code []byte, pointer uint64) (arch.Flow, uint64) {
	if len(code) < wordSize {
		return arch.Next, 0
	}
	addr := pointer &^ 1
	inThumb := pointer != addr
	var flow arch.Flow
	var target uint64
	if inThumb {
		flow, target = farTransferInThumb(code, addr)
	} else if addr%wordSize == 0 {
		flow, target = farTransferInA32(code, addr)
	}
	if flow == arch.Next || looksLikeA32(code[alignUp(addr+1)-addr:]) == inThumb {
		return arch.Next, 0
	}
	return flow, target
}

// looksLikeA32 goes by the top bits of some words. Most A32 instructions have "always" there, and about one word of Thumb in ten.
func looksLikeA32(code []byte) bool {
	const examined, enough = 12, 5
	count := 0
	for top := wordSize - 1; top < min(len(code), examined*wordSize); top += wordSize {
		if condition(code[top]>>4) == always {
			count++
		}
	}
	return count >= enough
}

func farTransferInA32(code []byte, addr uint64) (arch.Flow, uint64) {
	const b, bl, blx = 0xea, 0xeb, 0xfa
	word := uint64(layout.Order.Uint32(code))
	target := addr + 8 + uint64(memory.SignExtend(word<<2, 26))
	switch top := word >> 24; top {
	case b:
		return arch.Jump, target
	case bl:
		return arch.Call, target
	case blx, blx + 1: // the last bit counts a halfword
		return arch.Call, arch.CodePointer(target+2*(top-blx), true)
	}
	return arch.Next, 0
}

func farTransferInThumb(code []byte, addr uint64) (arch.Flow, uint64) {
	const links, staysInThumb = 1 << 14, 1 << 12
	first := uint32(layout.Order.Uint16(code))
	second := uint32(layout.Order.Uint16(code[2:]))
	isTransfer := first>>11 == 0x1e && second>>15 == 1 && second&(links|staysInThumb) != 0
	// That is far more often the upper half of a negative constant.
	if !isTransfer || second == 0xffff {
		return arch.Next, 0
	}
	halfwords := first>>10&1<<23 | second>>13&1<<22 | second>>11&1<<21 | first&0x3ff<<11 | second&0x7ff
	target := addr + 4 + uint64(farOffset(halfwords))
	switch {
	case second&links == 0:
		return arch.Jump, arch.CodePointer(target, true)
	case second&staysInThumb != 0:
		return arch.Call, arch.CodePointer(target, true)
	case second&1 == 0:
		return arch.Call, target &^ 3
	}
	return arch.Next, 0
}
