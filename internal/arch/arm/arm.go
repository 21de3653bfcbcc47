// Package arm describes little-endian 32-bit Arm, in both instruction sets: A32 and Thumb.
// armasm reads A32, and tables read what it lacks. Both give an instruction, from which the rest is worked out.
package arm

import (
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

const (
	r0 arch.Reg = 0
	// thumbFP is the frame pointer of Thumb code.
	thumbFP arch.Reg = 7
	fp      arch.Reg = 11
	sp      arch.Reg = 13
	lr      arch.Reg = 14
	pc      arch.Reg = 15
)

const wordSize = 4

var layout = memory.Layout{Order: memory.LittleEndian, WordSize: wordSize}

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
	CallDistances: []uint64{4, 2, 8},

	LooseFramePointers: arch.SetOf(thumbFP, fp),
	NoReturnSkipsSaves: true,
	StaleEpilogueCFI:   true,

	Chain:         chain,
	Decode:        decode,
	FarTransfer:   farTransfer,
	DecodeStub:    decodeStub,
	Describe:      describeA32,
	DescribeThumb: describeThumb,
	Names:         arch.Named("pc", "r0-12 sp lr"),
	MaxAlign:      8,

	Ports: map[arch.OS]arch.Port{arch.Linux: {
		Thread:      state,
		Calls:       linuxCalls,
		Trampolines: append(trampolines("\x77", 32), trampolines("\xad", 128+32)...),
		LinuxQuirks: arch.LinuxQuirks{
			Roots:  []string{"/usr/arm-linux-gnueabihf", "/usr/arm-linux-gnueabi", "/etc/qemu-binfmt/arm"},
			Status: []arch.Status{{Name: "cpsr", Word: 16}},
			// It moves the pc on before it finds that it cannot emulate ldrex or vldr.
			MisalignmentOvershoot: 4,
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
