// Package arm describes little-endian 32-bit Arm, in both instruction sets. It
// decodes only calls and prologues: an address does not say which set its code is in.
package arm

import (
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

const (
	r0 arch.Reg = 0
	fp arch.Reg = 11
	sp arch.Reg = 13
	lr arch.Reg = 14
)

var layout = memory.Layout{Order: memory.LittleEndian, WordSize: 4}

var state = arch.Record{Regs: arch.Sequence(r0, lr), PC: 15, Thumb: 16}

// ARM has the EABI.
var ARM = &arch.Arch{
	Name:     "arm",
	Layout:   layout,
	Machines: []elf.Machine{elf.EM_ARM},
	// The lowest bit of a return address selects Thumb.
	AddressMask: layout.WordMask() &^ 1,

	SP:        sp,
	FP:        fp,
	Link:      lr,
	Preserved: arch.Span(4, fp),
	Arguments: arch.Sequence(0, 3),

	StackAlign:    4,
	CodeAlign:     2,
	ReturnSlot:    -4,
	CallDistances: []uint64{4, 2},

	Chain:       chain,
	Decode:      decodeCall,
	DecodeStub:  decodeStub,
	IsFiberExit: isFiberExit,
	Prologue:    prologue,
	Describe:    describe,
	Names:       arch.Named("pc", "r0-12 sp lr"),
	MaxAlign:    8,

	Ports: map[arch.OS]arch.Port{arch.Linux: {
		Thread:      state,
		Calls:       linuxCalls,
		Trampolines: append(trampolines("\x77", 32), trampolines("\xad", 128+32)...),
		LinuxQuirks: arch.LinuxQuirks{
			Roots:  []string{"/usr/arm-linux-gnueabihf", "/usr/arm-linux-gnueabi", "/etc/qemu-binfmt/arm"},
			Status: []arch.Status{{Name: "cpsr", Word: 16}},
		},
		// svc #0, in A32 and in Thumb
		QEMU: arch.Emulation{StatusSize: 148, IsSystemCall: arch.OneOf("\x00\x00\x00\xef", "\x00\xdf")},
	}},
}

// trampolines put a system call's number in r7 and make the call: in A32, and in Thumb with either move.
func trampolines(number string, registersAt int64) []arch.Trampoline {
	interrupted := state.At(sp, registersAt)
	return []arch.Trampoline{
		{Code: []string{number + "\x70\xa0\xe3", "\x00\x00\x00\xef"}, Interrupted: interrupted},
		// The kernel's own, for a handler that names none, repeats the number in the old ABI's way.
		{Code: []string{number + "\x70\xa0\xe3", number + "\x00\x90\xef"}, Interrupted: interrupted},
		{Code: []string{"\x4f\xf0" + number + "\x07", "\x00\xdf"}, Interrupted: interrupted},
		{Code: []string{number + "\x27", "\x00\xdf"}, Interrupted: interrupted},
	}
}

// chain follows r11, which gcc points at the return address and clang at the word before it.
func chain(cpu *arch.Arch, callee *arch.Regs, stack *memory.Words, caller *arch.Context) error {
	const maxFrame = 1 << 20
	record := arch.FrameRecord{SavedFP: -4, End: 4, Floats: true}
	if word, err := stack.At(callee.Value[fp], 0); err == nil && (word == 0 || word-callee.Value[fp] < maxFrame) {
		record = arch.FrameRecord{Return: 4, End: 8, Floats: true}
	}
	return record.Follow(cpu, callee, stack, caller)
}

// decodeCall knows bl and blx. Thumb is tried first, since its calls are the less likely to be matched by chance.
func decodeCall(code []byte, pc uint64) (arch.Inst, bool) {
	c := layout.Cursor(code)
	first := c.Uint(2)
	if first&0xff87 == 0x4780 {
		return arch.Inst{Len: 2, Flow: arch.Call, Via: arch.SetOf(arch.Reg(first >> 3 & 15))}, true
	}
	second, inst := c.Uint(2), arch.Inst{Len: 4}
	switch word := second<<16 | first; {
	case c.Err() != nil:
		return arch.Inst{}, false
	case first>>11 == 0x1e && second>>14 == 3:
		sign := first >> 10 & 1
		offset := sign<<24 | (second>>13^sign^1)&1<<23 | (second>>11^sign^1)&1<<22 | first&0x3ff<<12 | second&0x7ff<<1
		if toA32 := second>>12&1 == 0; toA32 {
			pc &^= 3
		}
		inst.Transfer(arch.Call, pc+4+uint64(memory.SignExtend(offset, 25)))
	case pc%4 != 0:
		return arch.Inst{}, false
	case word>>25 == 0x7d: // to Thumb
		inst.Transfer(arch.Call, pc+8+uint64(memory.SignExtend(word<<2|word>>24&1<<1, 26)))
	case word>>24&15 == 0xb:
		inst.Transfer(arch.Call, pc+8+uint64(memory.SignExtend(word<<2, 26)))
	case word&0x0ffffff0 == 0x012fff30:
		inst.Flow, inst.Via = arch.Call, arch.SetOf(arch.Reg(word&15))
	default:
		return arch.Inst{}, false
	}
	return inst, true
}
