package arm

import (
	"math/bits"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// prologue returns what the code does to the stack before its first branch or call.
func prologue(code []byte) []arch.Effect {
	const always = 0xe
	read := readThumb
	// Nearly every A32 instruction is unconditional, which shows in its top four bits.
	if len(code) >= 8 && code[3]>>4 == always && code[7]>>4 == always {
		read = readA32
	}
	var all arch.Inst
	for c := layout.Cursor(code); c.Len() > 0; {
		if !read(&all, &c) {
			break
		}
	}
	return all.Effects
}

func readA32(all *arch.Inst, c *memory.Cursor) (goesOn bool) {
	switch word := c.Uint(4); {
	case word>>16 == 0xe92d:
		push(all, word&0xffff)
	case word&0xffff0fff == 0xe52d0004:
		push(all, 1<<(word>>12&15))
	case word&0xffbf0f00 == 0xed2d0b00:
		all.Do(arch.Add, sp, sp, -4*int64(word&0xff))
	case word>>12 == 0xe24dd:
		all.Do(arch.Add, sp, sp, -int64(bits.RotateLeft32(uint32(word&0xff), -2*int(word>>8&15))))
	case word>>8 == 0xe28db0:
		all.Do(arch.Add, fp, sp, int64(word&0xff))
	case word>>25&7 == 5, word&0x0fffff00 == 0x012fff00, word>>16&0xfff == 0x8bd: // branches, and pop
		return false
	}
	return true
}

func readThumb(all *arch.Inst, c *memory.Cursor) (goesOn bool) {
	word := c.Uint(2)
	if word >= 0xe800 {
		word = word<<16 | c.Uint(2)
	}
	switch constant := word>>26&1<<11 | word>>12&7<<8 | word&0xff; {
	case word>>9 == 0x5a:
		push(all, word&0xff|word>>8&1<<lr)
	case word>>16 == 0xe92d:
		push(all, word&0xffff)
	case word&0xffff0fff == 0xf84d0d04:
		push(all, 1<<(word>>12&15))
	case word&0xffbf0f00 == 0xed2d0b00:
		all.Do(arch.Add, sp, sp, -4*int64(word&0xff))
	case word>>7 == 0x161:
		all.Do(arch.Add, sp, sp, -4*int64(word&0x7f))
	case word&0xfbff8f00 == 0xf2ad0d00, word&0xffff7f00 == 0xf1ad0d00:
		all.Do(arch.Add, sp, sp, -int64(constant))
	case word&0xfbff8f00 == 0xf1ad0d00: // a rotated byte
		all.Do(arch.Add, sp, sp, -int64(bits.RotateLeft32(uint32(0x80|constant&0x7f), -int(constant>>7))))
	case word>>12 == 0xd, word>>11 == 0x1c, word>>8 == 0x47, word&^0xaff == 0xb100, word>>9 == 0x5e, word&0xf8008000 == 0xf0008000: // branches, and pop
		return false
	}
	return true
}

func push(all *arch.Inst, mask uint64) {
	for _, reg := range slices.Backward(slices.Collect(arch.RegSet(mask).All)) {
		all.Push(sp, reg, 4)
	}
}
